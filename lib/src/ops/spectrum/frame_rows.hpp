#pragma once

#include "dsp/frame_transform.hpp"
#include "phasor/spectrogram.hpp"

namespace phasor {

/// What every kind of spectrogram shares: the threads that transform the frames also reduce them to rows,
/// which come out in order after each batch.
class FrameRows : public SpectrogramStream {
 public:
  void process(const ArrayView& block, const Emit& emit) override;
  void flush(const Emit& emit) override;
  /// Throws ErrorKind::input if there was no frame.
  void finish(const Emit& emit) override;
  std::size_t latency() const override;

  void allow_merging(std::size_t) override {}
  std::size_t frames_per_row() const override { return frames_per_row_; }
  const SignalFormat& format() const override { return format_; }
  const SpectrogramOptions& options() const override { return options_; }
  std::uint64_t samples() const override { return transform_.samples(); }
  Axis times() const override;
  const std::vector<double>& frequencies() const override { return frequencies_; }

  FrameTransform& transform() { return transform_; }
  /// Makes the rows of whatever `transform` is given from now on go to `emit`, which must outlive that.
  void emit_to(const Emit& emit) { emit_ = &emit; }

 protected:
  FrameRows(Engine& engine, const SignalFormat& format, const SpectrogramOptions& options,
            const FrameOptions& frames);

  /// A subclass calls this as it is made.
  void set_rows(ElementType type, std::size_t width, std::vector<double> frequencies);
  /// Fills the rows of a tile. Several threads call it at once.
  virtual void reduce(const Tile& tile) = 0;

  /// Where the row that holds one of a tile's frames goes.
  template <class T>
  T* row_of(const Tile& tile, std::size_t frame) {
    const std::size_t row = (tile.first_in_batch + frame) / frames_per_row_;
    return reinterpret_cast<T*>(rows_.bytes()) +
           (row * format_.signals() + tile.first_channel) * rows_.shape()[2];
  }

  /// What frames_per_row() becomes for the next batch.
  std::size_t next_frames_per_row_ = 1;

 private:
  void emit_batch(std::size_t frames);

  SignalFormat format_;
  SpectrogramOptions options_;
  std::size_t margin_;
  FrameTransform transform_;
  std::vector<double> frequencies_;
  AnyArray rows_;
  std::size_t frames_per_row_ = 1;
  const Emit* emit_ = nullptr;
};

std::unique_ptr<FrameRows> make_bin_rows(Engine& engine, const SignalFormat& format,
                                         const SpectrogramOptions& options);
std::unique_ptr<FrameRows> make_mel_rows(Engine& engine, const SignalFormat& format,
                                         const SpectrogramOptions& options);
std::unique_ptr<FrameRows> make_tone_rows(Engine& engine, const SignalFormat& format,
                                          const SpectrogramOptions& options);

}  // namespace phasor

#pragma once

#include <complex>
#include <functional>
#include <memory>
#include <span>

#include "core/numeric.hpp"
#include "dsp/sample_queue.hpp"
#include "dsp/wide_vectors.hpp"
#include "phasor/rfft2d.hpp"
#include "phasor/signal.hpp"

namespace phasor {

struct FrameOptions {
  Framing framing = {};
  Taper window = Window::hann;
  Detrend detrend = Detrend::none;
  /// Makes weights to use instead of `window`.
  std::function<std::vector<double>()> own_window = {};
  /// Pads each frame with zeros to this length. 0 does not.
  std::size_t padded_length = 0;
  /// Zeros that are imagined before the stream and after it.
  std::size_t margin = 0;
  /// Puts every channel in each tile, for cross-spectra. Otherwise a tile has one.
  bool channels_together = false;
  /// Uses double precision whatever the samples are.
  bool is_precise = false;
  /// Fills in Tile::step_power.
  bool measures_steps = false;
};

/// The spectra of some consecutive frames, while they are in the cache of the thread that made them.
///
/// A bin times gain(channel) is the amplitude of a sine, or of a complex tone, at its frequency. The power of
/// the first and last bins of a real signal is halved, since they have no negative twin. A complex signal's
/// bins rise from minus half the rate.
struct Tile {
  /// Its place in the batch. Tiles that run at once differ in this or in their channel, and neither depends
  /// on the number of threads: so keep a sum for each lane, and add the sums up at the end.
  std::size_t lane;
  /// Of the stream, and of the batch.
  std::uint64_t first_frame;
  std::size_t first_in_batch;
  std::size_t frames;
  /// Channels in the calls below count from this one.
  std::size_t first_channel;
  std::size_t bins;
  std::span<const double> gains;
  /// [channels, frames, bins]; one of the two is null.
  const std::complex<float>* narrow = nullptr;
  const std::complex<double>* wide = nullptr;
  /// The variance of the steps from each sample to the next, before any window. It lacks the gain squared.
  double step_power = 0;

  double gain(std::size_t channel = 0) const { return gains[channel]; }

  /// Calls `use` with the first bin of a frame, in either precision.
  template <class Use>
  void with_bins(std::size_t frame, std::size_t channel, const Use& use) const {
    const std::size_t offset = (channel * frames + frame) * bins;
    with_wide_vectors([&] { narrow != nullptr ? use(narrow + offset) : use(wide + offset); });
  }

  /// Calls use(bin, power) for each bin of a frame. The power is a float that still lacks the gain squared.
  template <class Use>
  void each_power(std::size_t frame, const Use& use) const {
    with_bins(frame, 0, [&, count = bins](const auto* values) {
      for (std::size_t bin = 0; bin < count; ++bin) use(bin, static_cast<float>(power_of(values[bin])));
    });
  }
};

/// How a stream's frames are grouped into tiles and batches.
struct FrameLayout {
  FrameLayout(const SignalFormat& format, const FrameOptions& options);

  std::size_t frames_per_batch() const { return lanes * frames_per_tile; }

  /// Of a transform.
  std::size_t length;
  std::size_t bins;
  /// A power of two.
  std::size_t frames_per_tile;
  /// The tiles of one channel in a batch.
  std::size_t lanes;
};

/// A stream of unknown length is taken to be this long, which fills the batches of every usual frame.
inline constexpr std::uint64_t long_stream = 1 << 23;

/// Cuts a stream into frames and transforms them, in bounded memory. Frames wait until there is a batch of
/// them, whose tiles are converted, windowed, transformed and used by one thread each.
class FrameTransform {
 public:
  /// Called from several threads at once.
  using UseTile = std::function<void(const Tile& tile)>;
  /// Called on the caller's thread after each batch, with its number of frames.
  using EndBatch = std::function<void(std::size_t frames)>;

  FrameTransform(Engine& engine, const SignalFormat& format, const FrameOptions& options, UseTile use_tile,
                 EndBatch end_batch = {});
  ~FrameTransform();
  FrameTransform(const FrameTransform&) = delete;
  FrameTransform& operator=(const FrameTransform&) = delete;

  /// The most that it allocates for a stream of so many samples.
  static double bytes_for(const Engine& engine, const SignalFormat& format, const FrameOptions& options,
                          std::uint64_t samples);

  void add(const ArrayView& block);
  /// Transforms the whole frames that wait, without waiting for a full batch.
  void flush();
  /// Transforms the rest. No block may follow.
  void finish();

  /// Throws ErrorKind::too_large now if a frame would not fit later.
  void require_room() const;
  /// Throws ErrorKind::input if there was no sample, or if they were all too faint.
  void require_signal(double least = Faintness::least_in_squares) const;

  std::uint64_t samples() const { return queue_.end(); }
  /// Those transformed so far.
  std::uint64_t frames() const { return frames_; }
  std::size_t length() const { return layout_.length; }
  std::size_t bins() const { return layout_.bins; }
  std::size_t lanes() const { return layout_.lanes; }
  std::size_t frames_per_tile() const { return layout_.frames_per_tile; }
  std::size_t frames_per_batch() const { return layout_.frames_per_batch(); }
  bool is_precise() const { return options_.is_precise || queue_.is_wide(); }
  /// The samples from the start of the next frame on, as [frames, channels] at the scale they came in.
  Array<double> waiting() const;

 private:
  class Workers;
  template <class Sample>
  class WorkersOf;

  /// The place in the stream of a frame's first sample.
  std::int64_t start_of(std::uint64_t frame) const;
  void require_open() const;
  void transform(std::size_t count);
  void transform_up_to(std::uint64_t frames);

  Engine& engine_;
  SignalFormat format_;
  FrameOptions options_;
  UseTile use_tile_;
  EndBatch end_batch_;
  FrameLayout layout_;
  SampleQueue queue_;
  /// Made for the first frame, so that a short clip does not pay for a long frame.
  std::unique_ptr<Workers> workers_;
  bool workers_are_precise_ = false;
  std::uint64_t frames_ = 0;
  bool is_finished_ = false;
};

/// Throws ErrorKind::usage unless the format could be a signal's.
void require_valid(const SignalFormat& format);
/// Throws ErrorKind::input. `operation` is what a complex signal has none of.
void require_real(const SignalFormat& format, const std::string& operation);

}  // namespace phasor

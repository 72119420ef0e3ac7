#include "ops/spectrum/frame_rows.hpp"

#include "phasor/text.hpp"

namespace phasor {

FrameRows::FrameRows(Engine& engine, const SignalFormat& format, const SpectrogramOptions& options,
                     const FrameOptions& frames)
    : format_(format),
      options_(options),
      margin_(frames.margin),
      transform_(
          engine, format, frames, [this](const Tile& tile) { reduce(tile); },
          [this](std::size_t count) { emit_batch(count); }) {
  transform_.require_room();
}

void FrameRows::set_rows(ElementType type, std::size_t width, std::vector<double> frequencies) {
  rows_ = AnyArray(type, {transform_.frames_per_batch(), format_.signals(), width});
  frequencies_ = std::move(frequencies);
}

void FrameRows::process(const ArrayView& block, const Emit& emit) {
  emit_to(emit);
  transform_.add(block);
}

void FrameRows::flush(const Emit& emit) {
  emit_to(emit);
  transform_.flush();
}

void FrameRows::finish(const Emit& emit) {
  emit_to(emit);
  transform_.finish();
  transform_.require_signal(options_.values == RowValues::rms ? Faintness::least_in_single
                                                              : Faintness::least_in_squares);
  if (transform_.frames() > 0) return;
  throw Error(ErrorKind::input,
              options_.framing.whole_frames ? codes::shorter_than_frame : codes::frame_too_long,
              "has " + counted(samples(), "sample") + ", too few for a frame of " +
                  std::to_string(options_.framing.frame));
}

std::size_t FrameRows::latency() const {
  return options_.framing.frame + (transform_.frames_per_batch() - 1) * options_.framing.hop;
}

Axis FrameRows::times() const {
  const double first = static_cast<double>(format_.first_sample) +
                       static_cast<double>(options_.framing.frame) / 2 - static_cast<double>(margin_);
  return time_axis(transform_.frames(), format_.rate, first, static_cast<double>(options_.framing.hop));
}

void FrameRows::emit_batch(std::size_t frames) {
  ArrayView block = rows_;
  block.shape[0] = divide_up(frames, frames_per_row_);
  (*emit_)(block);
  frames_per_row_ = next_frames_per_row_;
}

std::unique_ptr<SpectrogramStream> make_spectrogram(Engine& engine, const SignalFormat& format,
                                                    const SpectrogramOptions& options) {
  if (options.count == 0) throw Error(ErrorKind::usage, "a row needs at least one band or tone");
  switch (options.values) {
    case RowValues::tones:
      return make_tone_rows(engine, format, options);
    case RowValues::librosa_mel:
    case RowValues::tensorflow_mel:
      return make_mel_rows(engine, format, options);
    default:
      return make_bin_rows(engine, format, options);
  }
}

}  // namespace phasor

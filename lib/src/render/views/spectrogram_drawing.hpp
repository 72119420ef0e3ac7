#pragma once

#include <memory>

#include "phasor/render/signal_legend.hpp"
#include "phasor/spectrogram.hpp"

namespace phasor::render {

/// Folds any number of a stream's rows into a figure, in bounded memory.
class SpectrogramDrawing {
 public:
  virtual ~SpectrogramDrawing() = default;

  /// Takes the block that the stream has just emitted.
  virtual void add(const ArrayView& rows) = 0;
  /// Says how many frames there will be, before the first.
  virtual void expect(std::uint64_t) {}
  /// The frames that it would merge anyway.
  virtual std::size_t frames_per_column() const { return 1; }
  /// Without its titles. There has been a row.
  virtual Figure figure() const = 0;
  /// A line for a terminal, about the loudest that it holds.
  virtual std::string summary() const = 0;
};

/// The stream and the legend must outlive these. With `last_frames`, older frames scroll out of the figure.
std::unique_ptr<SpectrogramDrawing> make_spectrogram_picture(const SpectrogramStream& stream,
                                                             const SignalLegend& legend, Size size,
                                                             std::size_t last_frames = 0);
std::unique_ptr<SpectrogramDrawing> make_tone_plot(const SpectrogramStream& stream,
                                                   const SignalLegend& legend, std::size_t last_frames = 0);

/// The style's limits within the stream's frequencies.
Scale spectrogram_frequency_scale(const SpectrogramStream& stream, const Style& style);

}  // namespace phasor::render

#pragma once

#include <memory>
#include <optional>

#include "phasor/io/audio.hpp"
#include "phasor/render/result.hpp"
#include "phasor/render/signal_legend.hpp"
#include "phasor/spectrogram.hpp"

namespace phasor::render {

/// What is wanted of a spectrogram. Only `numbers` makes the memory grow with the stream.
struct SpectrogramNeeds {
  /// The result's figure.
  bool figure = true;
  /// The result's array and table.
  bool numbers = false;
  /// A figure of the last seconds, from `recent`.
  bool waterfall = false;
  /// Hears the table a few rows at a time, as they are made. They are valid during the call.
  std::function<void(const io::Table& rows)> rows = {};
  /// Gives the array an axis of channels and the table a column of them, even if there is only one.
  bool channel_axis = false;
  /// The length of the stream, where it is certain. It saves time, and changes no result.
  std::optional<std::uint64_t> samples = {};
};

/// Gathers the rows of a SpectrogramStream. The table is time_s, frequency_hz and the level. The array is
/// [frames, width], or [channels, frames, width]; tones have none. A figure shows the highest level of all
/// channels.
class SpectrogramView {
 public:
  /// The legend's first scale is applied to the samples. If it has a unit, decibels become RMS values.
  SpectrogramView(Engine& engine, const SignalFormat& format, const SpectrogramOptions& options,
                  const SignalLegend& legend = {}, const SpectrogramNeeds& needs = {});
  ~SpectrogramView();

  void add(const ArrayView& block);
  /// Uses the whole frames that wait, for a live stream.
  void flush();
  /// Needs `waterfall`. It is empty before the first frame.
  std::optional<Result> recent() const;
  /// Call it once.
  Result finish();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// The most memory that a SpectrogramView allocates. Its `numbers` count only if `samples` is known.
double bytes_needed(const Engine& engine, const SpectrogramOptions& options, const SpectrogramNeeds& needs,
                    const SignalFormat& format, const Style& style = {});

/// Reads a signal to its end, for the figure of its spectrogram.
Result spectrogram_of(Engine& engine, io::AudioReader& reader, const SpectrogramOptions& options = {},
                      const SignalLegend& legend = {});

}  // namespace phasor::render

#pragma once

#include "phasor/io/table.hpp"
#include "phasor/render/signal_legend.hpp"
#include "phasor/spectrogram.hpp"

namespace phasor::render {

struct SpectrogramRows {
  /// [frames, channels, width], or if `by_channel` [channels, frames, width]. It must outlive the table.
  ArrayView values;
  std::uint64_t first_frame;
  bool by_channel;
  bool has_channel_column;
};

/// The table of some of a stream's rows, in the order that they are stored in.
io::Table spectrogram_table(const SpectrogramStream& stream, const SignalLegend& legend,
                            const SpectrogramRows& rows);

}  // namespace phasor::render

#pragma once

#include "phasor/audio_spectrum.hpp"
#include "phasor/bands.hpp"
#include "phasor/distortion.hpp"
#include "phasor/render/result.hpp"
#include "phasor/render/signal_legend.hpp"
#include "phasor/signal_stats.hpp"

namespace phasor::render {

struct SpectrumView {
  /// The table lists so many peaks of each channel. With 0 it holds every bin.
  std::size_t peaks = 0;
  bool density = false;
  /// Says what the spectrum is of, where that is not the signal itself.
  std::string of = {};
  /// Superseded by `notify`.
  Notify note = {};
  /// Hears what the peaks leave out, and if they are not steady tones.
  Notify notify = {};
};

/// The table is frequency_hz and a column for each channel, or else channel, frequency_hz and the level of
/// each peak. The figure has a line for each channel, with its tones marked.
Result view_of(AudioSpectrum spectrum, const SignalLegend& legend = {}, const SpectrumView& view = {});

/// A row for each channel and band, and a bar chart.
Result view_of(BandLevels levels, const SignalLegend& legend = {});

/// A row for each channel, and the spectrum with the tone, its harmonics and the worst spur marked.
Result view_of(DistortionReport report, const SignalLegend& legend = {});

/// A row for each channel.
Result view_of(const std::vector<ChannelStats>& stats, const SignalLegend& legend = {});

/// A row for each interval and channel, with time_s in front, and a figure of the level against time.
Result view_of(std::vector<IntervalStats> intervals, double seconds_each, const SignalLegend& legend = {});

}  // namespace phasor::render

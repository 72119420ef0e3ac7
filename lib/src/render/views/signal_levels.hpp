#pragma once

#include "phasor/audio_spectrum.hpp"
#include "phasor/io/table.hpp"
#include "phasor/render/signal_legend.hpp"

/// What the views of signals have in common.
namespace phasor::render {

/// A unit as part of a column's name: "m/s^2" gives "m_s2", and with an exponent of 2 "m2_s4".
std::string unit_in_name(const std::string& unit, int exponent = 1);
/// "dbfs" or "db_spl".
std::string decibels_in_name(const LevelScale& scale);
/// "level_dbfs", "level_db_spl" or "rms_g".
std::string level_name(const LevelScale& scale);
/// In single precision, unless that cannot hold them. NaN is an empty cell.
io::Column number_column(const std::string& name, std::vector<double> values);
/// A radio's frequencies get the digits that they need to tell a thousandth of a bin.
io::Column tone_frequency_column(std::vector<double> hertz, bool is_iq, double bin_hz);

/// To a tenth, for people.
std::string tenths(double value);
/// "-6 dBFS" or "0.354 g RMS".
std::string level_text(const SignalLegend& legend, std::size_t channel, double power);
/// With enough digits to tell it from a bin's neighbours.
std::string hertz_text(double hertz, double bin_hz);
/// ", smoothed over 1/6 octave", or nothing for 0.
std::string smoothing_text(double per_octave);
/// ", A-weighted", or nothing.
std::string weighting_text(Weighting weighting);
/// "2 s at 48000 Hz".
std::string duration_text(std::uint64_t samples, double rate);

/// "Level (dBFS)", "RMS (g)" or "Density (g^2/Hz)".
std::string level_label(const SignalLegend& legend, bool density = false);
/// A channel's name in a figure.
std::string series_name(const SignalLegend& legend, std::size_t channel);
/// The scale for these levels, of which there is at least one. Linear levels get a logarithmic scale.
Scale level_scale(std::vector<double> levels, const SignalLegend& legend, bool density = false);
/// The style's limits within the frequencies from `lowest` to `highest`.
Scale signal_frequency_scale(const Style& style, double lowest, double highest, double bin_hz, bool is_iq);

/// One channel's weighted level in each bin.
std::vector<double> bin_levels(const AudioSpectrum& spectrum, const SignalLegend& legend, std::size_t channel,
                               bool density);
/// A line for each channel, with no markers.
Figure spectrum_figure(const AudioSpectrum& spectrum, const SignalLegend& legend, bool density);
/// A mark on a channel's line in that figure.
Marker spectrum_marker(const Figure& figure, std::size_t channel, double hertz, std::string label);
std::string spectrum_facts(const AudioSpectrum& spectrum);

}  // namespace phasor::render

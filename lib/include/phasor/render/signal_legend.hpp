#pragma once

#include <string>
#include <vector>

#include "phasor/io.hpp"
#include "phasor/levels.hpp"
#include "phasor/render/style.hpp"
#include "phasor/units.hpp"

namespace phasor::render {

/// How the measurements of a signal are named and scaled in tables and figures.
struct SignalLegend {
  std::string title = {};
  /// Empty for channels that are numbered from 0 and have no names.
  std::vector<ChannelLabel> labels = {};
  /// One for each channel, or one for all, or none for dBFS.
  std::vector<LevelScale> scales = {};
  /// Spectra and their peaks are weighted as they are shown. All else comes weighted already.
  Weighting weighting = Weighting::none;
  Style style = {};

  std::size_t number(std::size_t channel) const;
  /// "ch2", or its own name if it has one and its levels are in a unit.
  std::string name(std::size_t channel) const;
  LevelScale scale(std::size_t channel) const;
  /// Throws ErrorKind::input unless the channels can share a column of levels.
  void require_one_unit() const;
};

}  // namespace phasor::render

namespace phasor::codes {
/// A logarithmic scale cannot show negative frequencies.
inline constexpr Code negative_frequencies{"negative_frequencies"};
}  // namespace phasor::codes

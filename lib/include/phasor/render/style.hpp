#pragma once

#include <limits>
#include <optional>

#include "phasor/render/figure.hpp"

namespace phasor::render {

/// The choices that a reader makes about any figure.
struct Style {
  /// Gives axes to what would otherwise be saved as one pixel for each value.
  bool as_figure = false;
  std::optional<Size> size = {};
  /// From the brightest to the darkest. By default the scale follows the data.
  std::optional<double> range_db = {};
  std::optional<Colormap> colormap = {};
  /// Only a two-sided spectrum has anything below 0.
  double min_frequency = -std::numeric_limits<double>::infinity();
  double max_frequency = std::numeric_limits<double>::infinity();
  bool log_frequency = false;
};

/// With the style's colour map.
Figure styled(Figure figure, const Style& style);

}  // namespace phasor::render

#pragma once

#include <optional>
#include <string>

#include "phasor/render/result.hpp"
#include "phasor/transform.hpp"

namespace phasor::render {

struct TransformView {
  std::string title = {};
  /// Empty for the complex bins.
  std::optional<Part> part = {};
  /// The table of a part is a bare grid.
  bool as_grid = false;
  Style style = {};
};

/// The table is row, col, fy, fx and the values. The picture is the whole plane of log magnitude, or of
/// phase.
Result view_of(Engine& engine, Transform transform, const TransformView& view = {});

}  // namespace phasor::render

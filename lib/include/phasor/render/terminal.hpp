#pragma once

#include <string>

#include "phasor/render/figure.hpp"

namespace phasor::render {

struct Terminal {
  enum class Colours { none, indexed, direct };

  std::size_t columns = 80;
  std::size_t rows = 24;
  Colours colours = Colours::none;
  bool unicode = false;
};

/// The plot and its axes in at most `rows` lines; nothing if they do not fit.
std::string draw_in_terminal(const Figure& figure, const Terminal& terminal, std::size_t rows);

}  // namespace phasor::render

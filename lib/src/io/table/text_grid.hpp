#pragma once

#include <functional>
#include <string>
#include <vector>

#include "phasor/io.hpp"

namespace phasor::io {

/// The numbers of a CSV file, and the names above them.
struct TextGrid {
  /// Lower case; empty if there is no header.
  std::vector<std::string> names;
  Array<double> values;
  /// "line 7" for a row, for a message.
  std::function<std::string(std::size_t row)> line_label;
};

/// Whether these are the columns of an array that phasor wrote as a table.
bool is_own_table(const std::vector<std::string>& names);

/// A plain grid, or the array that one of phasor's own tables came from.
Data interpret_grid(TextGrid grid);

}  // namespace phasor::io

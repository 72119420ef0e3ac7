#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "phasor/io.hpp"

namespace phasor::io {

/// The numbers of a CSV file, and the names above them.
struct TextGrid {
  /// Lower case; empty if there is no header.
  std::vector<std::string> names;
  Array<double> values;
  char delimiter = ',';
  /// The line number of each row that does not follow straight after the row before it.
  std::map<std::size_t, std::size_t> line_of_row;

  /// "line 7", for a message.
  std::string line_label(std::size_t row) const;
};

TextGrid parse_grid(std::string_view text, const ReadOptions& options);

/// A plain grid, a signal with a time column, or one of phasor's own tables.
Data interpret_grid(TextGrid grid, const ReadOptions& options);

}  // namespace phasor::io

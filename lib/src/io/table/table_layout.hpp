#pragma once

#include <string>
#include <vector>

#include "io/table/head_rows.hpp"
#include "io/table/preamble.hpp"
#include "io/text/text_dialect.hpp"

namespace phasor::io {

struct TableColumn {
  /// Its number counts all the table's columns.
  ChannelLabel label;
  /// The cells of the header and of the row of units, as they stand.
  std::string_view heading;
  std::string_view unit_cell;
  Holds holds = Holds::nothing;

  /// "'ax'" or "column 3", for a message.
  std::string title() const;
};

/// A table is a preamble, a header, perhaps a row of units, and columns. Views point into the file's head.
struct TableLayout {
  Dialect dialect;
  Preamble preamble;
  std::vector<TableColumn> columns;
  /// The first rows of data.
  std::vector<HeadRow> rows;
  /// The columns from `margin` up to `width` hold the table's numbers. Those before are empty, or are an
  /// unnamed index.
  std::size_t margin = 0;
  std::size_t width = 0;
  bool has_index = false;
  /// Nothing but numbers stands in the rows, so the table is an array too.
  bool is_plain = false;
  /// The preamble stands in columns of its own, beside the first rows.
  bool has_settings_beside = false;
  /// The line of the header, or 0.
  std::size_t header_line = 0;
  /// The header names more columns than have values.
  bool header_is_wider = false;
};

TableLayout find_layout(const TextFile& file, const ReadOptions& options);

}  // namespace phasor::io

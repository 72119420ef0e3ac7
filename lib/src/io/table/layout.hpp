#pragma once

#include <string>
#include <vector>

#include "io/table/head_rows.hpp"
#include "io/table/preamble.hpp"
#include "io/text/dialect.hpp"

namespace phasor::io {

struct TableColumn {
  /// Its number counts all the table's columns.
  ChannelLabel label;
  CellType type = CellType::empty;
  /// The cells of the header and of the row of units, as they stand.
  std::string heading = {};
  std::string unit_cell = {};

  /// "'ax'" or "column 3", for a message.
  std::string title() const;
  /// What TimeColumn::column can call it with no need for quotes: its name, or else its number.
  std::string handle() const;
};

/// A table is a preamble, a header, perhaps a row of units, and columns. Views point into the file's head.
struct TableLayout {
  Dialect dialect;
  Preamble preamble;
  std::vector<TableColumn> columns;
  /// Its `above` is empty.
  HeadRows head;
  /// The columns from `margin` up to `width` hold the table's numbers. Those before are empty, or are an
  /// unnamed index.
  std::size_t margin = 0;
  std::size_t width = 0;
  bool has_index = false;
  /// Nothing but numbers stands in the rows, so the table is an array too.
  bool is_numeric = false;
  /// The line of the header, or 0.
  std::size_t header_line = 0;
  /// The header names more columns than have values.
  bool header_is_wider = false;

  const std::vector<HeadRow>& rows() const { return head.data; }
  const HeadRow& model_row() const { return head.data[head.model]; }
};

TableLayout find_layout(const TextFile& file, const ReadOptions& options);

}  // namespace phasor::io

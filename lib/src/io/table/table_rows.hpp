#pragma once

#include <cmath>
#include <vector>

#include "core/thread_pool.hpp"
#include "io/table/row_parser.hpp"
#include "io/text/text_file.hpp"

namespace phasor::io {

/// A text that is known to be a table.
struct OpenedTable {
  OpenedTable(Source& source, const ReadOptions& options)
      : file(source), layout(find_layout(file, options)), pool(options.threads) {}

  TextFile file;
  TableLayout layout;
  ThreadPool pool;
};

/// One pass over the rows of a table. Several pieces are parsed at once, and handed over in order. The blocks
/// do not depend on the number of threads, and an error is that of the first bad line.
class TableRows {
 public:
  TableRows(OpenedTable& table, RowPlan plan);

  std::size_t width() const { return parser_.width(); }
  /// At least one row, valid until the next call. Null at the end.
  const ParsedRows* next();
  /// After the last block.
  std::size_t footer_lines() const { return footer_lines_; }

  /// For a message. It parses the table up to that row.
  std::size_t line_of(std::size_t row) const;

 private:
  struct Slot {
    Buffer text;
    ParsedRows rows;
    bool failed = false;
  };

  void parse(std::size_t piece, std::size_t lines_before, Slot& slot, std::size_t most = SIZE_MAX) const;
  void parse_ahead();
  void unwrap(ParsedRows& rows);

  OpenedTable& table_;
  double period_;
  RowParser parser_;
  std::vector<Slot> slots_;
  std::size_t piece_ = 0;
  std::size_t lines_;
  std::size_t footer_lines_ = 0;
  /// For a clock that starts again each day or hour.
  double last_time_ = -HUGE_VAL;
  double turns_ = 0;
};

}  // namespace phasor::io

#pragma once

#include <optional>
#include <vector>

#include "core/thread_pool.hpp"
#include "io/table/clock.hpp"
#include "io/text/text_file.hpp"
#include "phasor/array.hpp"

/// Parsing the rows of a table, in pieces and on several threads.
namespace phasor::io {

/// A text that is known to be a table.
struct OpenedTable {
  OpenedTable(Source& source, const ReadOptions& options)
      : file(source), layout(find_layout(file, options)), pool(options.threads) {}

  TextFile file;
  TableLayout layout;
  ThreadPool pool;
};

/// What is done with the cells of a column.
enum class Role : char {
  value,    ///< a number that is kept
  time,     ///< of the clock
  date,     ///< of a clock that follows its date
  checked,  ///< a number that is not kept
  ignored,  ///< anything
  vacant,   ///< no number: one here means that the row has slipped
};

struct RowPlan {
  std::vector<Role> roles;
  std::optional<Clock> clock = {};
  /// Of a signal, the columns that were measured; of an array, none. A signal may have missing samples, which
  /// are rows with none of these, and may end in a footer.
  std::vector<std::size_t> measured = {};
  /// Only the times are needed, so the rest of a row need not be looked at.
  bool skims = false;
};

/// Lines among the rows that give no row.
struct SkippedLines {
  /// Samples without values, and the line of the first.
  std::size_t missing = 0;
  std::size_t first_missing = 0;
  /// Empty lines with a row after them.
  std::size_t empty = 0;
  /// Closing words, or a last row that was cut off.
  std::size_t footer = 0;
};

/// The rows of one piece of a table.
struct ParsedRows {
  std::size_t count = 0;
  /// These two may be longer than `count`. Without a clock, a row's time is its number, missing ones
  /// included.
  Array<double> values;
  Array<double> times;
  /// The lines that were read.
  std::size_t lines = 0;
  SkippedLines skipped;
};

class RowParser {
 public:
  RowParser(const TableLayout& layout, RowPlan plan);

  /// The values in each row.
  std::size_t width() const { return width_; }
  /// `text` is whole lines, after `lines_before` others. Stops after `most` rows.
  void parse(std::string_view text, std::size_t lines_before, bool is_last, ParsedRows& rows,
             std::size_t most = SIZE_MAX) const;

 private:
  struct Row {
    double* values;
    double* time;
    ClockReader& clock;
  };

  /// The end of the last cell that is needed, or null if the line is anything but an everyday row.
  const char* parse_quickly(const char* text, Row row, bool skims) const;
  const char* skip_line_end(const char* text) const;
  bool is_missing_sample(std::string_view line, const Cells& cells) const;
  bool is_footer(std::string_view rest) const;
  void parse_cells(const Cells& cells, std::size_t line, Row row) const;
  [[noreturn]] void fail_ragged(std::size_t cells, std::size_t line) const;

  const TableLayout& layout_;
  RowPlan plan_;
  std::size_t width_ = 0;
  /// The columns that skimming looks at.
  std::size_t skimmed_ = 0;
};

/// One pass over the rows of a table. Several pieces are parsed at once, and handed over in order. The blocks
/// do not depend on the number of threads, and an error is that of the first bad line.
class TableRows {
 public:
  TableRows(OpenedTable& table, RowPlan plan);

  std::size_t width() const { return parser_.width(); }
  /// At least one row, valid until the next call. Null at the end.
  const ParsedRows* next();
  /// These two are of the blocks so far.
  const SkippedLines& skipped() const { return skipped_; }
  std::size_t daylight_saving_changes() const { return unwrapper_.daylight_saving_changes(); }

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
  /// Makes a piece's times and counts go on from those of the pieces before.
  void join(ParsedRows& rows);

  OpenedTable& table_;
  bool has_clock_;
  ClockUnwrapper unwrapper_;
  RowParser parser_;
  std::vector<Slot> slots_;
  std::size_t piece_ = 0;
  std::size_t lines_;
  std::size_t rows_ = 0;
  SkippedLines skipped_;
};

}  // namespace phasor::io

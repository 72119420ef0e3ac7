#include <charconv>
#include <cstring>

#include "core/hex.hpp"
#include "core/numeric.hpp"
#include "core/thread_pool.hpp"
#include "core/visit.hpp"
#include "io/float_text.hpp"
#include "phasor/error.hpp"
#include "phasor/io/table.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// The longest number, with its delimiter.
constexpr std::size_t longest_cell = 32;

char delimiter_of(TextFormat format) { return format == TextFormat::tsv ? '\t' : ','; }

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const char32_t c = pop_character(text);
    if (c < 0x20 || (c >= 0x7F && c < 0xA0)) {
      quoted += "\\u00" + in_hex(c);
      continue;
    }
    if (c == '"' || c == '\\') quoted += '\\';
    append_character(quoted, c);
  }
  return quoted + '"';
}

std::string quoted_text(const std::string& text, TextFormat format) {
  if (format == TextFormat::json) return json_string(text);
  if (text.find_first_of(std::string{'"', '\r', '\n', ';', '\t', delimiter_of(format)}) == std::string::npos)
    return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

/// Prints one column, with the punctuation before it.
class ColumnPrinter {
 public:
  ColumnPrinter(const Column& column, std::size_t rows, TextFormat format, std::string lead)
      : column_(column),
        lead_(std::move(lead)),
        delimiter_(delimiter_of(format)),
        blank_(format == TextFormat::json ? "null" : ""),
        blank_unless_finite_(format == TextFormat::json || column.optional) {
    print_ = visit_type(column.type, []<class T>(T) { return &ColumnPrinter::print_item<T>; });
    for (const std::string& text : column.texts) prepare(lead_ + quoted_text(text, format));
    // An item that comes up again and again is formatted once.
    if (column.texts.empty() && column.width > 0 && column.count * 4 <= rows && column.count <= 1 << 16) {
      std::string cell(longest(), '\0');
      for (Cursor cursor{0, 0, column.count}; cursor.item < column.count; ++cursor.item)
        prepare({cell.data(), (this->*print_)(cursor, cell.data())});
    }
    prepared_.append(longest_cell, '\0');
  }

  std::size_t longest() const {
    return column_.texts.empty() ? lead_.size() + column_.width * longest_cell
                                 : std::max(longest_prepared_, longest_cell);
  }

  /// Walks down the column without dividing.
  struct Cursor {
    std::size_t item;
    std::size_t repeated;
    /// That it will walk.
    std::size_t rows;
    /// In a column of single floats, those of the items from `first_ready` on.
    FloatTexts floats = {};
    std::size_t first_ready = 0;
    std::size_t ready = 0;
  };
  Cursor at(std::size_t row, std::size_t rows) const {
    return {row / column_.repeat % column_.count, row % column_.repeat, rows};
  }

  char* print(Cursor& cursor, char* out) const {
    out = starts_.size() == 1 ? (this->*print_)(cursor, out) : copy_prepared(cursor.item, out);
    if (++cursor.repeated < column_.repeat) return out;
    cursor.repeated = 0;
    cursor.item = cursor.item + 1 == column_.count ? 0 : cursor.item + 1;
    return out;
  }

 private:
  void prepare(std::string_view cell) {
    starts_.push_back((prepared_ += cell).size());
    longest_prepared_ = std::max(longest_prepared_, cell.size());
  }

  char* copy_prepared(std::size_t item, char* out) const {
    const std::size_t length = starts_[item + 1] - starts_[item];
    const char* cell = prepared_.data() + starts_[item];
    // A copy of a fixed size is one instruction, and the next cell overwrites what it copies too much.
    length <= longest_cell ? std::memcpy(out, cell, longest_cell) : std::memcpy(out, cell, length);
    return out + length;
  }

  /// Prints a float of the cursor's item, and prepares those that follow it: across the item, or else down
  /// the column.
  char* print_float(Cursor& cursor, const float* cells, std::size_t cell, char* out) const {
    constexpr std::size_t most = FloatTexts::capacity;
    if (column_.width > 1) {
      if (cell % most == 0) cursor.floats.prepare(cells + cell, 1, std::min(most, column_.width - cell));
      return cursor.floats.print(cell % most, out);
    }
    if (cursor.item - cursor.first_ready >= cursor.ready) {
      cursor.first_ready = cursor.item;
      cursor.ready = std::min({most, cursor.rows, column_.count - cursor.item});
      cursor.floats.prepare(cells, column_.stride, cursor.ready);
    }
    return cursor.floats.print(cursor.item - cursor.first_ready, out);
  }

  template <class T>
  char* print_item([[maybe_unused]] Cursor& cursor, char* out) const {
    for (const char c : lead_) *out++ = c;
    if constexpr (!is_complex_type<T>) {
      const T* cells = static_cast<const T*>(column_.data) + cursor.item * column_.stride;
      for (std::size_t i = 0; i < column_.width; ++i) {
        if (i > 0) *out++ = delimiter_;
        const auto value = static_cast<std::conditional_t<std::is_same_v<T, Half>, float, T>>(cells[i]);
        char* end = nullptr;
        if constexpr (std::is_same_v<T, float>) {
          end = print_float(cursor, cells, i, out);
        } else {
          end = std::to_chars(out, out + longest_cell, value).ptr;
        }
        const bool blank = blank_unless_finite_ && !std::isfinite(static_cast<double>(value));
        out = blank ? std::ranges::copy(blank_, out).out : end;
      }
    }
    return out;
  }

  const Column& column_;
  std::string lead_;
  char delimiter_;
  std::string_view blank_;
  bool blank_unless_finite_;
  char* (ColumnPrinter::*print_)(Cursor&, char*) const;
  /// Items that were formatted beforehand, one after another, and where each starts.
  std::string prepared_;
  std::vector<std::size_t> starts_{0};
  std::size_t longest_prepared_ = 0;
};

std::vector<ColumnPrinter> printers_for(const Table& table, TextFormat format) {
  std::vector<ColumnPrinter> printers;
  printers.reserve(table.columns.size());
  for (const Column& column : table.columns) {
    std::string lead = printers.empty() ? "" : std::string(1, delimiter_of(format));
    if (format == TextFormat::json) {
      lead =
          table.is_bare_grid() ? ",\n[" : (printers.empty() ? ",\n{" : lead) + json_string(column.name) + ":";
    }
    printers.emplace_back(column, table.rows, format, std::move(lead));
  }
  return printers;
}

std::string_view print_rows(const std::vector<ColumnPrinter>& printers, std::size_t begin, std::size_t end,
                            char row_end, char* start) {
  std::vector<ColumnPrinter::Cursor> cursors;
  cursors.reserve(printers.size());
  for (const ColumnPrinter& printer : printers) cursors.push_back(printer.at(begin, end - begin));
  char* out = start;
  for (std::size_t row = begin; row < end; ++row) {
    for (std::size_t i = 0; i < printers.size(); ++i) out = printers[i].print(cursors[i], out);
    *out++ = row_end;
  }
  return {start, out};
}

}  // namespace

void TableWriter::append(const Table& table, Engine& engine) {
  ThreadPool& pool = engine.pool();
  const bool json = format_ == TextFormat::json;
  if (!json && !table.is_bare_grid()) {
    std::vector<std::string> names;
    for (const Column& column : table.columns) names.push_back(quoted_text(column.name, format_));
    const std::string header = joined(names, std::string(1, delimiter_of(format_)));
    if (header_.empty()) sink_.write((header_ = header) + "\n");
    if (header != header_) {
      throw Error(ErrorKind::input, codes::columns_differ,
                  "gives the columns " + header + " where earlier inputs gave " + header_);
    }
  }
  if (table.rows == 0) return;

  const std::vector<ColumnPrinter> printers = printers_for(table, format_);
  std::size_t longest_row = 1;
  for (const ColumnPrinter& printer : printers) longest_row += printer.longest();
  const char row_end = !json ? '\n' : table.is_bare_grid() ? ']' : '}';
  const std::size_t block_rows = std::min(table.rows, divide_up(1 << 19, longest_row));
  const std::size_t blocks =
      table.rows == block_rows
          ? 1
          : std::min<std::size_t>(divide_up(table.rows, block_rows), std::size_t{4} * pool.size());
  // While one half of the text is printed, the other is written.
  const std::size_t halves = table.rows > blocks * block_rows ? 2 : 1;
  Array<char> text({halves * blocks, block_rows * longest_row});
  std::vector<std::string_view> printed;
  std::vector<std::string_view> waiting;
  const auto write_waiting = [&] {
    for (const std::string_view block : waiting) sink_.write(block);
  };

  for (std::size_t first = 0, half = 0; first < table.rows; first += blocks * block_rows, half = 1 - half) {
    printed.resize(divide_up(std::min(blocks * block_rows, table.rows - first), block_rows));
    const std::size_t writers = waiting.empty() ? 0 : 1;
    pool.for_ranges(writers + printed.size(), 1, [&](std::size_t task, std::size_t) {
      if (task < writers) return write_waiting();
      const std::size_t block = task - writers;
      const std::size_t begin = first + block * block_rows;
      printed[block] = print_rows(printers, begin, std::min(begin + block_rows, table.rows), row_end,
                                  text.row(half * blocks + block));
    });
    // The comma before the first row of all is the array's opening bracket.
    if (json && !std::exchange(has_rows_, true)) text[0] = '[';
    waiting = printed;
  }
  write_waiting();
}

void TableWriter::finish() {
  if (format_ == TextFormat::json) sink_.write(has_rows_ ? "\n]\n" : "[]\n");
}

}  // namespace phasor::io

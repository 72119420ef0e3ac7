#include "io/table/rows.hpp"

#include <algorithm>
#include <cstring>

#include "io/text/numbers.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// Enough to even out the threads' shares, and few enough to keep memory small.
constexpr std::size_t pieces_per_thread = 4;
constexpr std::size_t most_pieces_at_once = 64;
/// In bytes.
constexpr std::size_t longest_footer = 1024;
/// The cells that a piece's rows have room for at first.
constexpr std::size_t first_cells_of_piece = 4096;

/// The end of a cell, or null if it has quotes that are not simply around it.
const char* end_of_cell(const char* text, char delimiter, bool quoted) {
  const char stop = quoted ? '"' : delimiter;
  const char other_stop = stop == ' ' ? '\t' : stop;
  while (*text != stop && *text != other_stop && *text != '\n' && *text != '\r' && *text != '"') ++text;
  return quoted || *text != '"' ? text : nullptr;
}

/// Whether each line ends at the next line feed. A quote can hide one, and a lone carriage return can be one.
bool has_plain_lines(std::string_view text) {
  const std::size_t first_return = text.find('\r');
  return !has_char(text, '"') && (first_return == std::string_view::npos || text[first_return + 1] == '\n');
}

}  // namespace

RowParser::RowParser(const TableLayout& layout, RowPlan plan) : layout_(layout), plan_(std::move(plan)) {
  width_ = std::ranges::count(plan_.roles, Role::value);
  // The first measured cell shows that the sample is not missing.
  if (plan_.skims) skimmed_ = 1 + std::max(plan_.measured.front(), plan_.clock ? plan_.clock->column : 0);
}

const char* RowParser::parse_quickly(const char* text, Row row, bool skims) const {
  const char delimiter = layout_.dialect.delimiter;
  const char mark = layout_.dialect.decimal_mark;
  const char unquoted_mark = mark == delimiter ? '"' : mark;
  const char other_blank = delimiter == ' ' ? '\t' : ' ';
  const bool time_is_number = plan_.clock && !plan_.clock->has_stamps && plan_.clock->origin == 0;
  const Role* role = plan_.roles.data();
  const Role* const needed = role + (skims ? skimmed_ : layout_.width);
  const Role* const last = role + (skims ? skimmed_ : plan_.roles.size()) - 1;
  for (double unused = 0;; ++role) {
    while (*text == ' ' || *text == other_blank) ++text;
    const bool quoted = *text == '"';
    if (quoted) ++text;
    if (*role == Role::value) {
      text = quick_number(text, quoted ? mark : unquoted_mark, *row.values++);
    } else if (*role == Role::checked && skims && role == last) {
      return is_digit(text[static_cast<int>(*text == '-') | static_cast<int>(*text == '+')]) ? text : nullptr;
    } else if (*role == Role::checked || (*role == Role::time && time_is_number)) {
      text = quick_number(text, quoted ? mark : unquoted_mark, *role == Role::time ? *row.time : unused);
    } else {
      const char* const start = std::exchange(text, end_of_cell(text, delimiter, quoted));
      if (text == nullptr || (*role == Role::vacant && text != start)) return nullptr;
      if (*role == Role::date && !row.clock.read_date({start, text})) return nullptr;
      if (*role == Role::time) {
        const std::optional<double> time = row.clock.read({start, text});
        if (!time) return nullptr;
        *row.time = *time;
      }
    }
    if (text == nullptr || (quoted && *text++ != '"')) return nullptr;
    if (*text != delimiter && !(delimiter == ' ' && *text == '\t')) {
      while (*text == ' ') ++text;
      if (*text != delimiter) return role + 1 >= needed && (*text == '\n' || *text == '\r') ? text : nullptr;
    }
    if (role == last) return text;
    ++text;
  }
}

const char* RowParser::skip_line_end(const char* text) const {
  if (*text == '\n') return text + 1;
  while (*text == layout_.dialect.delimiter || *text == ' ') ++text;
  if (*text == '\r') return text[1] == '\n' ? text + 2 : text[1] == '\r' ? nullptr : text + 1;
  return *text == '\n' ? text + 1 : nullptr;
}

bool RowParser::is_missing_sample(std::string_view line, const Cells& cells) const {
  if (plan_.measured.empty()) return false;
  // A writer puts quotes around nothing to tell a missing value from an empty line.
  if (cells.empty()) return has_char(line, '"');
  // Blanks do not show which of a row's cells is left out.
  if (layout_.dialect.delimiter == ' ' && cells.size() < layout_.width) return false;
  const bool is_remark =
      cells.size() == 1 && plan_.measured.front() > 0 && !is_number(cells[0]) && !is_stamp(cells[0]);
  return !is_remark && std::ranges::all_of(plan_.measured, [&](std::size_t column) {
    return column >= cells.size() || cells[column].empty() || marks_missing_value(cells[column]);
  });
}

/// Whether all that is left of a signal is a few closing words such as "End of data", or a row that is cut
/// off.
bool RowParser::is_footer(std::string_view rest) const {
  if (plan_.measured.empty() || rest.size() > longest_footer) return false;
  const auto is_data = [](std::string_view cell) {
    return !cell.empty() && (is_digit(cell[0]) || is_number(cell) || marks_missing_value(cell));
  };
  Cells cells;
  LineReader lines(rest);
  for (std::string_view line; lines.next(line);) {
    split_cells(line, layout_.dialect.delimiter, cells);
    const bool is_cut_off = cells.size() < layout_.width && lines.rest().empty();
    if (!is_comment(line, layout_.dialect.delimiter) && !is_cut_off && std::ranges::any_of(cells, is_data))
      return false;
  }
  return true;
}

void RowParser::parse(std::string_view text, std::size_t lines_before, bool is_last, ParsedRows& rows,
                      std::size_t most) const {
  const char delimiter = layout_.dialect.delimiter;
  ClockReader clock(plan_.clock.value_or(Clock{}), layout_.dialect.decimal_mark);
  // A footer shows only in the whole of a row.
  const bool skims = plan_.skims && !is_last && has_plain_lines(text);
  Cells cells;
  std::size_t count = 0;
  std::size_t lines = 0;
  SkippedLines skipped;
  std::size_t empty_since_row = 0;
  for (const char *at = text.data(), *end = at + text.size(); at < end && count < most;) {
    if (count == rows.times.size()) {
      rows.times.resize({2 * count + 1 + first_cells_of_piece / (width_ + 1)});
      rows.values.resize({rows.times.size(), width_});
    }
    const Row row{rows.values.data() + count * width_, &rows.times[count], clock};
    if (!plan_.clock) *row.time = static_cast<double>(count + skipped.missing);
    const char* next = may_start_comment(*at) ? nullptr : parse_quickly(at, row, skims);
    if (next != nullptr)
      next = skims ? static_cast<const char*>(std::memchr(next, '\n', end - next)) + 1 : skip_line_end(next);
    if (next != nullptr) {
      at = next;
      ++lines;
      ++count;
      empty_since_row = 0;
      continue;
    }

    const std::string_view rest{at, end};
    LineReader reader(rest);
    std::string_view line;
    reader.next(line);
    at = end - reader.rest().size();
    const std::size_t first_line = lines + 1;
    lines += reader.taken();
    if (is_comment(line, delimiter)) continue;
    split_cells(line, delimiter, cells);
    if (is_missing_sample(line, cells)) {
      if (skipped.missing++ == 0) skipped.first_missing = first_line;
    } else if (cells.empty()) {
      ++skipped.empty;
      ++empty_since_row;
    } else if (is_last && is_footer(rest)) {
      ++skipped.footer;
    } else {
      parse_cells(cells, lines_before + first_line, row);
      ++count;
      empty_since_row = 0;
    }
  }
  if (is_last) skipped.empty -= empty_since_row;
  rows.count = count;
  rows.lines = lines;
  rows.skipped = skipped;
}

void RowParser::parse_cells(const Cells& cells, std::size_t line, Row row) const {
  if (cells.size() > plan_.roles.size()) fail_ragged(cells.size(), line);
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const Role role = plan_.roles[column];
    const std::string_view cell = cells[column];
    if (role == Role::time || role == Role::date) {
      const std::optional<double> time = role == Role::time ? row.clock.read(cell) : std::nullopt;
      if (time) *row.time = *time;
      if (time || (role == Role::date && row.clock.read_date(cell))) continue;
      if (cell.empty()) fail_at_cell(line, column, cell);
      throw Error(ErrorKind::input, place_of(line, column) + ": " + excerpt(cell) +
                                        " is not a time; correct it, or remove the row");
    }
    if (role == Role::ignored) continue;
    const std::optional<double> value = parse_number(cell, layout_.dialect.decimal_mark);
    if (role == Role::vacant) {
      // A signal may have remarks in its empty columns.
      if (!value && (cell.empty() || !plan_.measured.empty())) continue;
      column < layout_.width ? fail_at_cell(layout_.model_row().line, column, "")
                             : fail_ragged(cells.size(), line);
    }
    if (!value) fail_at_cell(line, column, cell);
    if (role == Role::value) *row.values++ = *value;
  }
  if (cells.size() < layout_.width) fail_ragged(cells.size(), line);
}

void RowParser::fail_ragged(std::size_t cells, std::size_t line) const {
  const std::size_t model_line = layout_.model_row().line;
  if (line == model_line) fail_at_cell(line, cells, "");
  const std::size_t found = cells - std::min(layout_.margin, cells);
  const std::size_t wanted = layout_.width - layout_.margin;
  const bool decimal_commas = layout_.dialect.delimiter == ',' && std::max(found, wanted) == 2;
  const Code code = decimal_commas                     ? codes::maybe_decimal_comma
                    : layout_.dialect.delimiter == ' ' ? codes::maybe_text_array
                                                       : Code{};
  throw Error(ErrorKind::input, code,
              place_of(line, std::min(cells, layout_.width)) + ": the row has " + counted(found, "value") +
                  " but line " + std::to_string(model_line) + " has " + std::to_string(wanted) +
                  (code == Code{} ? "; fill in what is empty, or give every row the same length" : ""));
}

TableRows::TableRows(OpenedTable& table, RowPlan plan)
    : table_(table),
      has_clock_(plan.clock.has_value()),
      unwrapper_(plan.clock.value_or(Clock{})),
      parser_(table.layout, std::move(plan)),
      slots_(table.file.pieces() == 1 ? 1
                                      : std::min(pieces_per_thread * table.pool.size(), most_pieces_at_once)),
      lines_(table.layout.rows().front().line - 1) {}

void TableRows::parse(std::size_t piece, std::size_t lines_before, Slot& slot, std::size_t most) const {
  std::string_view text = table_.file.piece(piece, slot.text);
  if (piece == 0) text.remove_prefix(table_.layout.rows().front().text.data() - text.data());
  parser_.parse(text, lines_before, piece + 1 == table_.file.pieces(), slot.rows, most);
}

void TableRows::parse_ahead() {
  table_.pool.for_ranges(std::min(slots_.size(), table_.file.pieces() - piece_), 1,
                         [&](std::size_t index, std::size_t) {
                           Slot& slot = slots_[index];
                           slot.failed = false;
                           try {
                             parse(piece_ + index, 0, slot);
                           } catch (const Error&) {
                             slot.failed = true;
                           }
                         });
}

void TableRows::join(ParsedRows& rows) {
  const std::span times(rows.times.data(), rows.count);
  if (!has_clock_) {
    for (double& time : times) time += static_cast<double>(rows_ + skipped_.missing);
  } else if (unwrapper_.is_needed()) {
    for (double& time : times) time = unwrapper_.unwrap(time);
  }
  if (skipped_.missing == 0) skipped_.first_missing = lines_ + rows.skipped.first_missing;
  skipped_.missing += rows.skipped.missing;
  skipped_.empty += rows.skipped.empty;
  skipped_.footer += rows.skipped.footer;
  lines_ += rows.lines;
  rows_ += rows.count;
}

const ParsedRows* TableRows::next() {
  while (piece_ < table_.file.pieces()) {
    if (piece_ % slots_.size() == 0) parse_ahead();
    Slot& slot = slots_[piece_ % slots_.size()];
    // Only now is it known on which line the piece starts, which its error must say.
    if (slot.failed) parse(piece_, lines_, slot);
    ++piece_;
    join(slot.rows);
    if (slot.rows.count > 0) return &slot.rows;
  }
  return nullptr;
}

std::size_t TableRows::line_of(std::size_t row) const {
  Slot slot;
  std::size_t line = table_.layout.rows().front().line - 1;
  for (std::size_t piece = 0, left = row + 1; left > 0 && piece < table_.file.pieces(); ++piece) {
    parse(piece, line, slot, left);
    line += slot.rows.lines;
    left -= slot.rows.count;
  }
  return line;
}

}  // namespace phasor::io

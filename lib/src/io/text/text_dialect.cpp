#include "io/text/text_dialect.hpp"

#include <algorithm>

#include "core/listener.hpp"
#include "io/table/head_rows.hpp"
#include "io/table/stamps.hpp"
#include "io/text/text_cells.hpp"
#include "phasor/error.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

using Cells = std::vector<std::string_view>;

/// Calls visit(line number, cells) until it returns false.
template <class Visit>
void for_each_row(std::string_view text, char delimiter, const Visit& visit) {
  LineReader lines(text);
  Cells cells;
  for (std::string_view line; lines.next(line);) {
    if (is_comment(line, delimiter)) continue;
    split_cells(line, delimiter, cells);
    if (!cells.empty() && !visit(lines.number(), cells)) return;
  }
}

/// The delimiter under which most of the first lines are numbers.
char best_delimiter(std::string_view text, char decimal_mark) {
  char best = ',';
  double best_score = 0;
  // Blanks come before tabs so that "1 234" is two numbers, unless a tab shows how cells are parted.
  const bool has_tabs = text.substr(0, 1 << 16).find('\t') != std::string_view::npos;
  for (const char delimiter : {has_tabs ? '\t' : ' ', ';', '|', ' '}) {
    for (const char tried : {',', delimiter}) {
      // These are not added, or a number in a title could tip the balance between equals.
      double whole_rows = 0;
      double part_rows = 0;
      std::size_t seen = 0;
      for_each_row(text, tried, [&](std::size_t, const Cells& cells) {
        // Under a decimal comma, a comma parts only cells that are quoted.
        if (tried == ',' && decimal_mark == ',' &&
            !(cells.size() > 1 && cells[0].data() > text.data() && cells[0].data()[-1] == '"'))
          return ++seen < 500;
        const auto filled = std::ranges::count_if(cells, [](std::string_view cell) { return !cell.empty(); });
        const auto numbers = std::ranges::count_if(cells, [&](std::string_view cell) {
          return (is_number(cell) && (cells.size() > 1 || cell.find(' ') == std::string_view::npos)) ||
                 (cells.size() > 1 && is_stamp(cell));
        });
        // Decimal commas between semicolons or tabs leave stray numbers when the line is cut at its commas.
        const auto is_uncut = [](std::string_view cell) {
          return cell.find_first_of(";\t") != std::string_view::npos && cell.data()[-1] != '"';
        };
        if (tried == ',' && cells.size() > 1 && std::any_of(cells.begin() + 1, cells.end(), is_uncut))
          return ++seen < 500;
        whole_rows += numbers == filled ? 1 : 0;
        part_rows += numbers == filled ? 0 : 0.5 * static_cast<double>(numbers) / static_cast<double>(filled);
        seen += cells.size() / 100;
        return ++seen < 500;
      });
      const double score = std::max(whole_rows, part_rows);
      if (score > best_score) std::tie(best, best_score) = std::pair(tried, score);
    }
  }
  return best;
}

/// "1,5" on every line is two columns of whole numbers, or one column with decimal commas.
bool is_column_of_decimal_commas(std::string_view text, const Notify& notify) {
  const auto is_whole = [](std::string_view cell) {
    return !cell.empty() && cell.find_first_not_of("0123456789") == std::string_view::npos;
  };
  bool possible = true;
  bool proven = false;
  bool started = false;
  std::size_t names = 0;
  for_each_row(text, ',', [&](std::size_t line, const Cells& cells) {
    if (!started && !is_number(cells[0])) {
      names = cells.size();
      return line < 500;
    }
    std::string_view whole = cells[0];
    if (whole.starts_with('-')) whole.remove_prefix(1);
    const bool touching = cells.size() == 2 && cells[1].data() == cells[0].data() + cells[0].size() + 1;
    possible =
        names < 2 && is_whole(whole) &&
        (cells.size() == 1 || (touching && is_whole(cells[1].substr(0, cells[1].find_first_of("eE")))));
    // Whole numbers are not written as -0 or 05.
    proven |=
        possible && cells.size() == 2 &&
        (cells[0] == "-0" || (cells[1].size() > 1 && cells[1][0] == '0' && is_whole(cells[1].substr(0, 2))));
    started = true;
    return possible;
  });
  if (!possible || !started || text.find(',') == std::string_view::npos) return false;
  bool pairs = false;
  for_each_row(text, ',', [&](std::size_t, const Cells& cells) {
    return !(pairs = cells.size() == 2 && is_number(cells[0]));
  });
  if (pairs && notify) {
    notify(proven ? Message(codes::assumed_decimal_comma, "read as one column with decimal commas")
                  : Message(codes::maybe_decimal_comma, "read as two columns"));
  }
  return pairs && proven;
}

}  // namespace

bool is_comment(std::string_view line, char delimiter) {
  line = trimmed(line);
  // A header may start with "%RH" or "%", so what follows a percent sign must be a blank or a word.
  if (line.starts_with('%'))
    return line.size() < 3 || line[1] == ' ' || line[1] == '%' || (line[2] >= 'a' && line[1] != delimiter) ||
           line.find(delimiter) == std::string_view::npos;
  if (line.starts_with(';')) return delimiter != ';';
  if (!line.starts_with('#')) return false;
  const std::string_view first_cell = line.substr(0, line.find_first_of(",;\t "));
  const bool overflowed = first_cell.size() > 2 && first_cell.size() < line.size() &&
                          line[first_cell.size()] != ' ' &&
                          first_cell.find_first_not_of('#') == std::string_view::npos;
  const bool error_value = first_cell.size() > 3 && first_cell[1] >= 'A' && first_cell[2] <= 'Z' &&
                           (first_cell == "#N/A" || first_cell.ends_with('!') || first_cell.ends_with('?'));
  return !overflowed && !error_value;
}

Dialect detect_delimiter(std::string_view head, const ReadOptions& options) {
  const char delimiter = best_delimiter(head, options.decimal_mark);
  if (options.decimal_mark != 0 || delimiter != ',') return {delimiter, options.decimal_mark};
  if (head.find('"') != std::string_view::npos) return {delimiter, 0};
  return is_column_of_decimal_commas(head, [l = Listener(options)](const Message& m) { l.note(m); })
             ? Dialect{';', ','}
             : Dialect{',', '.'};
}

char find_decimal_mark(const TextFile& file, std::size_t first_line, char delimiter,
                       const std::vector<bool>& numeric) {
  // A megabyte of marks that settle nothing is enough to go by.
  constexpr std::size_t most_marked_pieces = 4;
  char mark = 0;
  std::string doubt;
  char doubted_mark = 0;
  Buffer storage;
  for (std::size_t piece = 0, marked = 0; piece < file.pieces() && marked < most_marked_pieces && mark == 0;
       ++piece) {
    const std::string_view text = file.piece(piece, storage);
    const bool has_commas = delimiter == ',' ? text.find('"') != std::string_view::npos
                                             : text.find(',') != std::string_view::npos;
    if (!has_commas && text.find('.') == std::string_view::npos) continue;
    ++marked;
    for_each_row(text, delimiter, [&](std::size_t line, const Cells& cells) {
      if (piece == 0 && line < first_line) return true;
      for (std::size_t column = 0; column < std::min(cells.size(), numeric.size()) && mark == 0; ++column) {
        const std::string_view cell = cells[column];
        const std::size_t at = cell.find_first_of(".,");
        if (!numeric[column] || at == std::string_view::npos || !is_number(cell)) continue;
        if (!has_ambiguous_mark(cell)) {
          mark = parse_number(cell, '.') ? '.' : ',';
        } else if (doubt.empty() || cell[at] != doubted_mark) {
          doubted_mark = doubt.empty() ? cell[at] : '?';
          doubt = (piece == 0 ? place_of(line, column) : "column " + std::to_string(column + 1)) + ": '" +
                  std::string(cell) + "'";
        }
      }
      return mark == 0;
    });
  }
  // Semicolons are there because commas are decimal marks; everywhere else a point is.
  const char usual = delimiter == ';' ? ',' : '.';
  if (mark != 0 || doubt.empty() || doubted_mark == usual) return mark != 0 ? mark : usual;
  throw Error(ErrorKind::input, codes::ambiguous_decimal,
              doubt + " could hold a decimal mark or a thousands separator");
}

}  // namespace phasor::io

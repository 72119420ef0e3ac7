#include "io/text/dialect.hpp"

#include <algorithm>

#include "core/listener.hpp"
#include "io/text/cells.hpp"
#include "io/text/numbers.hpp"
#include "io/text/stamps.hpp"

namespace phasor::io {
namespace {

/// The first rows decide the delimiter. A wide row counts as one more for each hundred cells.
constexpr std::size_t most_sampled_rows = 500;
constexpr std::size_t cells_per_sampled_row = 100;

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

/// Whether the commas at which a line of `text` was cut could be its delimiters.
bool may_be_cut_at_commas(const Cells& cells, std::string_view text, char decimal_mark) {
  const auto is_quoted = [&](std::string_view cell) {
    return cell.data() > text.data() && cell.data()[-1] == '"';
  };
  if (decimal_mark == ',' && !(cells.size() > 1 && is_quoted(cells[0]))) return false;
  // Decimal commas between semicolons or tabs leave those inside the cells.
  return std::none_of(cells.begin() + 1, cells.end(), [&](std::string_view cell) {
    return (has_char(cell, ';') || has_char(cell, '\t')) && !is_quoted(cell);
  });
}

/// How many of the first rows are all values under a delimiter. Rows that are partly values count for less.
double score_of_delimiter(std::string_view text, char delimiter, char decimal_mark) {
  double whole_rows = 0;
  double part_rows = 0;
  std::size_t seen = 0;
  for_each_row(text, delimiter, [&](std::size_t, const Cells& cells) {
    if (delimiter != ',' || may_be_cut_at_commas(cells, text, decimal_mark)) {
      const auto filled = std::ranges::count_if(cells, [](std::string_view cell) { return !cell.empty(); });
      const auto values = std::ranges::count_if(cells, [&](std::string_view cell) {
        return cells.size() > 1 ? is_number(cell) || is_stamp(cell) : is_number(cell) && !has_char(cell, ' ');
      });
      whole_rows += values == filled ? 1 : 0;
      part_rows += values == filled ? 0 : 0.5 * static_cast<double>(values) / static_cast<double>(filled);
    }
    seen += 1 + cells.size() / cells_per_sampled_row;
    return seen < most_sampled_rows;
  });
  // These are not added, or a number in a title could tip the balance between equals.
  return std::max(whole_rows, part_rows);
}

char best_delimiter(std::string_view text, char decimal_mark) {
  // The first of equals wins. Blanks come early so that "1 234" is two numbers, unless tabs part the cells.
  const std::string_view candidates = has_char(text.substr(0, 1 << 16), '\t') ? ",\t;| " : ", ;|";
  char best = ',';
  double best_score = 0;
  for (const char delimiter : candidates) {
    const double score = score_of_delimiter(text, delimiter, decimal_mark);
    if (score > best_score) std::tie(best, best_score) = std::pair(delimiter, score);
  }
  return best;
}

/// "1,5" on every line is two columns of whole numbers, or one column with decimal commas.
bool is_column_of_decimal_commas(std::string_view text, const Listener& listener) {
  const auto is_whole = [](std::string_view cell) {
    return !cell.empty() && consists_of(cell, "0123456789");
  };
  bool possible = true;
  bool proven = false;
  bool started = false;
  bool has_pairs = false;
  std::size_t names = 0;
  for_each_row(text, ',', [&](std::size_t line, const Cells& cells) {
    if (!started && !is_number(cells[0])) {
      names = cells.size();
      return line < most_sampled_rows;
    }
    started = true;
    possible = names < 2 && cells.size() <= 2 && is_whole(cells[0].substr(cells[0].starts_with('-') ? 1 : 0));
    if (!possible || cells.size() == 1) return possible;
    const std::string_view decimals = cells[1].substr(0, cells[1].find_first_of("eE"));
    possible = decimals.data() == cells[0].data() + cells[0].size() + 1 && is_whole(decimals);
    has_pairs = true;
    // Whole numbers are not written as -0 or 05.
    proven |= cells[0] == "-0" || (decimals.size() > 1 && decimals[0] == '0');
    return possible;
  });
  if (!possible || !has_pairs) return false;
  listener.note(proven ? Message(codes::assumed_decimal_comma, "read as one column with decimal commas")
                       : Message(codes::maybe_decimal_comma, "read as two columns"));
  return proven;
}

}  // namespace

Dialect detect_delimiter(std::string_view head, const ReadOptions& options) {
  const char delimiter = best_delimiter(head, options.decimal_mark);
  if (options.decimal_mark != 0 || delimiter != ',') return {delimiter, options.decimal_mark};
  if (has_char(head, '"')) return {delimiter, 0};
  return is_column_of_decimal_commas(head, Listener(options)) ? Dialect{';', ','} : Dialect{',', '.'};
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
    // Where commas part the cells, only a quoted cell can hold one.
    if (!has_char(text, delimiter == ',' ? '"' : ',') && !has_char(text, '.')) continue;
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

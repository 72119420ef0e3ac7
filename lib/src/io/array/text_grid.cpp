#include "io/array/text_grid.hpp"

#include <array>

#include "io/array/text_cells.hpp"
#include "io/array/text_dialect.hpp"
#include "phasor/error.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

using Cells = std::vector<std::string_view>;

struct Heading {
  std::size_t line;
  Cells cells;
  bool is_comment;
};

bool marks_missing_value(std::string_view cell) {
  constexpr std::array marks{"na", "n/a", "null", "none", "-", "--", "?", "."};
  return cell.starts_with('#') || std::ranges::find(marks, lowercase(cell)) != marks.end();
}

class GridParser {
 public:
  GridParser(std::string_view text, const ReadOptions& options)
      : dialect_(detect_dialect(text, options)),
        lines_(text),
        notify_(options.notify ? options.notify : [](const Message&) {}) {}

  TextGrid parse() {
    for (std::string_view line; lines_.next(line);) {
      const bool comment = is_comment(line);
      if (comment && width_ > 0) continue;
      split_cells(comment ? trimmed(line).substr(1) : line, dialect_.delimiter, cells_);
      if (cells_.empty()) continue;
      if (width_ == 0 && (comment || !start_data())) {
        // Only the lines just above the numbers matter.
        if (headings_.size() == 64) headings_.erase(headings_.begin());
        headings_.push_back({lines_.number(), cells_, comment});
        continue;
      }
      add_row();
    }
    if (width_ == 0) fail_without_numbers();
    grid_.values.resize({rows_, width_});
    grid_.delimiter = dialect_.delimiter;
    note_numbered_header();
    return std::move(grid_);
  }

 private:
  std::size_t count_numbers(const Cells& cells) const {
    return std::ranges::count_if(
        cells, [&](std::string_view cell) { return parse_number(cell, dialect_.decimal_mark).has_value(); });
  }

  static std::size_t leading_blanks(const Cells& cells) {
    return std::ranges::find_if_not(cells, &std::string_view::empty) - cells.begin();
  }

  /// The header that pandas gives an unnamed table: an empty corner, then 0, 1, 2.
  bool is_index_header() const {
    for (std::size_t i = 1; i < cells_.size(); ++i) {
      if (cells_[i] != std::to_string(i - 1)) return false;
    }
    LineReader ahead = lines_;
    Cells next;
    if (std::string_view line; ahead.next(line)) split_cells(line, dialect_.delimiter, next);
    return cells_[0].empty() && next.size() == cells_.size() && next[0] == "0";
  }

  /// Whether this line is the first row of numbers. If so, settles the columns and their names.
  bool start_data() {
    const std::size_t margin = leading_blanks(cells_);
    if (count_numbers(cells_) != cells_.size() - margin || is_index_header()) return false;
    margin_ = margin;
    width_ = cells_.size() - margin;
    reject_damaged_rows();
    for (auto heading = headings_.rbegin(); heading != headings_.rend() && grid_.names.empty(); ++heading) {
      const bool is_wider_header = heading == headings_.rbegin() && !heading->is_comment &&
                                   heading->line + 1 == lines_.number() && dialect_.delimiter != ' ' &&
                                   heading->cells.size() > cells_.size() &&
                                   count_numbers(heading->cells) == 0;
      if (is_wider_header)
        notify_("line " + std::to_string(heading->line) + " names more columns than have values");
      if (heading->cells.size() != cells_.size()) continue;
      has_index_ = margin_ == 0 && width_ > 1 && heading->cells[0].empty() && !heading->cells[1].empty() &&
                   (cells_[0] == "0" || cells_[0] == "1");
      if (has_index_) {
        notify_("left out the first column, which has no name and numbers the rows");
        ++margin_;
        --width_;
      }
      // A row of units may stand between the names and the numbers.
      const auto above = std::next(heading);
      const bool is_units = above != headings_.rend() && above->cells.size() == cells_.size() &&
                            above->line + 1 == heading->line &&
                            std::ranges::any_of(above->cells, [](std::string_view cell) {
                              return lowercase(cell).starts_with("time");
                            });
      for (std::size_t i = margin_; i < cells_.size(); ++i) {
        grid_.names.push_back(
            lowercase(is_units ? std::string(above->cells[i]) + " " + std::string(heading->cells[i])
                               : heading->cells[i]));
      }
    }
    return true;
  }

  /// A first row with a bad cell must not pass for a title.
  void reject_damaged_rows() const {
    const Heading* damaged = nullptr;
    bool after_header = false;
    for (const Heading& heading : headings_) {
      if (heading.is_comment) continue;
      const std::size_t numbers = count_numbers(heading.cells);
      const std::string_view first = heading.cells[leading_blanks(heading.cells)];
      const bool fits = heading.cells.size() == cells_.size();
      const bool pandas = heading.cells[0].empty() && cells_[0] == "0" && numbers + 1 == cells_.size();
      // "Run 7" and "rate,48000" are titles, unless a header came before them; "12,oops" is not.
      const bool label_and_value = !after_header && heading.cells.size() == 2 &&
                                   !parse_number(first, dialect_.decimal_mark) &&
                                   std::isalpha(static_cast<unsigned char>(first[0])) != 0;
      const bool missing = std::ranges::all_of(heading.cells, [&](std::string_view cell) {
        return marks_missing_value(cell) || parse_number(cell, dialect_.decimal_mark);
      });
      const bool garbled = width_ == 1 &&
                           first.find_first_not_of("0123456789.,+-eE") == std::string_view::npos &&
                           first.find_first_of("0123456789") != std::string_view::npos;
      if (fits && !pandas && (missing || garbled || (2 * numbers >= width_ && !label_and_value))) {
        if (damaged == nullptr) damaged = &heading;
      } else if (numbers == 0) {
        damaged = nullptr;
        after_header = fits && dialect_.delimiter != ' ';
      } else if (fits && !pandas && &heading == &headings_.back()) {
        notify_("took line " + std::to_string(heading.line) + " for a heading, though it holds a number");
      }
    }
    if (damaged != nullptr) fail_at_bad_cell(*damaged);
  }

  void add_row() {
    if (cells_.size() > margin_ + width_) fail_ragged();
    if (grid_.values.size() < (rows_ + 1) * width_)
      grid_.values.resize({rows_ + rows_ / 4 + 1 + 1024 / width_, width_});
    double* row = grid_.values.row(rows_);
    for (std::size_t column = 0; column < cells_.size(); ++column) {
      if (column < margin_) {
        if (!has_index_ && !cells_[column].empty())
          fail_at_cell(grid_.line_of_row.begin()->second, column, "");
        continue;
      }
      const std::optional<double> value = parse_number(cells_[column], dialect_.decimal_mark);
      if (!value) fail_at_cell(lines_.number(), column, cells_[column]);
      row[column - margin_] = *value;
    }
    if (cells_.size() < margin_ + width_) fail_ragged();
    if (rows_ == 0 || lines_.number() != last_line_ + 1) grid_.line_of_row[rows_] = lines_.number();
    last_line_ = lines_.number();
    ++rows_;
  }

  void note_numbered_header() const {
    if (width_ < 3 || rows_ < 2 || !grid_.names.empty()) return;
    for (std::size_t column = 0; column < width_; ++column) {
      if (grid_.values[column] != static_cast<double>(column)) return;
    }
    notify_(grid_.line_label(0) + " counts from 0 and is read as data; if it is a header, remove it");
  }

  [[noreturn]] void fail_ragged() const {
    const std::size_t found = cells_.size() - std::min(margin_, cells_.size());
    const bool decimal_commas = dialect_.delimiter == ',' && std::max(found, width_) == 2;
    throw Error(ErrorKind::input, decimal_commas ? codes::maybe_decimal_comma : Code{},
                "line " + std::to_string(lines_.number()) + ", column " +
                    std::to_string(margin_ + std::min(found, width_) + 1) + ": the row has " +
                    counted(found, "value") + " but " + grid_.line_label(0) + " has " +
                    std::to_string(width_) + (decimal_commas ? "" : "; give every row the same length"));
  }

  [[noreturn]] static void fail_at_cell(std::size_t line, std::size_t column, std::string_view cell) {
    throw Error(ErrorKind::input,
                "line " + std::to_string(line) + ", column " + std::to_string(column + 1) + ": " +
                    (cell.empty() ? "the cell is empty; fill it in, or remove the row or column"
                                  : "'" + std::string(cell.substr(0, 40)) +
                                        "' is not a number; correct it, or remove the row or column"));
  }

  [[noreturn]] void fail_at_bad_cell(const Heading& row) const {
    std::size_t column = std::min(margin_, row.cells.size() - 1);
    while (column + 1 < row.cells.size() && parse_number(row.cells[column], dialect_.decimal_mark)) ++column;
    fail_at_cell(row.line, column, row.cells[column]);
  }

  [[noreturn]] void fail_without_numbers() const {
    for (const Heading& heading : headings_) {
      if (!heading.is_comment && 2 * count_numbers(heading.cells) >= heading.cells.size())
        fail_at_bad_cell(heading);
    }
    throw Error(ErrorKind::input, "is text with no rows of numbers; give audio, an image, NPY or CSV");
  }

  Dialect dialect_;
  LineReader lines_;
  Notify notify_;
  Cells cells_;
  std::vector<Heading> headings_;
  TextGrid grid_;
  /// Columns before the data, which are empty or number the rows.
  std::size_t margin_ = 0;
  bool has_index_ = false;
  std::size_t width_ = 0;
  std::size_t rows_ = 0;
  std::size_t last_line_ = 0;
};

}  // namespace

std::string TextGrid::line_label(std::size_t row) const {
  const auto& [first_row, line] = *std::prev(line_of_row.upper_bound(row));
  return "line " + std::to_string(line + row - first_row);
}

TextGrid parse_grid(std::string_view text, const ReadOptions& options) {
  return GridParser(text, options).parse();
}

}  // namespace phasor::io

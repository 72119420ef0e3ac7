#include "io/table/table_file.hpp"

#include <algorithm>

#include "io/table/table_signal.hpp"
#include "io/table/text_grid.hpp"
#include "io/text/numbers.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

std::vector<std::string> lowercase_names(const TableLayout& layout) {
  std::vector<std::string> names;
  for (std::size_t column = layout.margin; layout.header_line > 0 && column < layout.width; ++column)
    names.push_back(lowercase(layout.columns[column].heading));
  return names;
}

[[noreturn]] void fail_not_numeric(const TableLayout& layout) {
  for (const HeadRow& row : layout.rows()) {
    for (std::size_t column = layout.margin; column < std::max(row.cells.size(), layout.width); ++column) {
      if (row.type(column) == CellType::number) continue;
      // In a log, a stamp or a label stands before the numbers of each line.
      const bool is_log =
          layout.header_line == 0 && row.type(0) == CellType::words &&
          (layout.dialect.delimiter == ' ' || row.cells[0].find_first_of(":=>]") != std::string_view::npos);
      fail_at_cell(row.line, column, row.cell(column),
                   is_log ? codes::maybe_text_array : codes::column_of_words);
    }
  }
  throw Error(ErrorKind::input, codes::column_of_words, "has a column that is not numbers");
}

void note_numbered_header(const TextGrid& grid, const Listener& listener) {
  const Shape& shape = grid.values.shape();
  if (shape[1] < 3 || shape[0] < 2 || !grid.names.empty()) return;
  for (std::size_t column = 0; column < shape[1]; ++column) {
    if (grid.values[column] != static_cast<double>(column)) return;
  }
  listener.note(grid.line_label(0) + " counts from 0 and is read as data; if it is a header, remove it");
}

}  // namespace

TableFile::TableFile(Source& source, const ReadOptions& options) : table_(source, options) {
  const TableLayout& layout = table_.layout;
  if (!options.time && layout.is_numeric && is_own_table(lowercase_names(layout))) return;
  const auto values =
      std::count_if(layout.columns.begin() + static_cast<std::ptrdiff_t>(layout.margin), layout.columns.end(),
                    [](const TableColumn& column) { return is_value(column.type); });
  if (values > 1 || options.time) clock_ = find_clock(layout, options.time);
  // No recording has more channels than samples. Those of a wide array are its rows.
  const bool is_tall = !layout.is_numeric || layout.rows().size() > layout.width - layout.margin;
  is_signal_ = clock_ || (is_tall && (options.rate > 0 || layout.preamble.rate));
}

std::unique_ptr<AudioReader> TableFile::signal(const ReadOptions& options) {
  return stream_table(table_, clock_, options);
}

Data TableFile::array(const ReadOptions& options) {
  const TableLayout& layout = table_.layout;
  if (!layout.is_numeric) fail_not_numeric(layout);
  const Listener listener(options);
  RowPlan plan{std::vector(layout.width, Role::value)};
  std::fill_n(plan.roles.begin(), layout.margin, layout.has_index ? Role::ignored : Role::vacant);
  if (layout.has_index) listener.note("left out the first column, which has no name and numbers the rows");
  if (layout.header_is_wider)
    listener.note("line " + std::to_string(layout.header_line) + " names more columns than have values");

  TableRows rows(table_, plan);
  const std::size_t width = rows.width();
  TextGrid grid{lowercase_names(layout), Array<double>({0, width}),
                [&](std::size_t row) { return "line " + std::to_string(rows.line_of(row)); }};
  std::size_t count = 0;
  while (const ParsedRows* block = rows.next()) {
    if (count + block->count > grid.values.shape()[0])
      grid.values.resize({count + count / 4 + block->count, width});
    std::copy_n(block->values.data(), block->count * width, grid.values.row(count));
    count += block->count;
  }
  grid.values.resize({count, width});
  if (const std::size_t empty = rows.skipped().empty; width == 1 && empty > 0 && empty + 1 < count)
    listener.note("skipped " + counted(empty, "empty line") + " among its values");
  note_numbered_header(grid, listener);

  const bool is_named =
      !is_own_table(grid.names) && std::ranges::any_of(grid.names, [](const std::string& name) {
        return !name.empty() && !is_number(name);
      });
  Data data = interpret_grid(std::move(grid));
  data.format = format();
  if (width > 1 && rises_like_time(layout, layout.margin))
    data.even_column = layout.columns[layout.margin].handle();
  data.is_untimed_signal = is_named && has_shape_of_recording(count, width);
  return data;
}

std::unique_ptr<TableFile> open_table(Source& source, const ReadOptions& options) {
  return std::make_unique<TableFile>(source, options);
}

}  // namespace phasor::io

#include "phasor/io/columns.hpp"

#include <algorithm>
#include <cmath>

#include "io/table/headings.hpp"
#include "io/text/cells.hpp"
#include "io/text/dialect.hpp"
#include "io/text/numbers.hpp"
#include "phasor/io/input.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// The header is the last line before the first that starts with a number.
Table read_named_columns(const TextFile& file, const ReadOptions& options) {
  Dialect dialect = detect_delimiter(file.head(), options);
  std::vector<std::string> names;
  std::vector<std::vector<double>> columns;
  Buffer storage;
  Cells cells;
  for (std::size_t piece = 0, lines_before = 0; piece < file.pieces(); ++piece) {
    LineReader lines(file.piece(piece, storage));
    for (std::string_view line; lines.next(line);) {
      split_cells(line, dialect.delimiter, cells);
      if (cells.empty() || is_comment(line, dialect.delimiter)) continue;
      const std::size_t number = lines_before + lines.number();
      if (columns.empty() && !cells[0].empty() && !is_number(cells[0])) {
        names.clear();
        for (const std::string_view cell : cells) {
          const ChannelLabel label = label_of_heading(cell);
          names.push_back(label.name +
                          (label.unit.empty() || label.name == label.unit ? "" : "_" + label.unit));
        }
        continue;
      }
      if (cells.size() > names.size()) {
        throw Error(ErrorKind::input, place_of(number, names.size()) +
                                          " has no name; put a header above the rows that names each column");
      }
      columns.resize(names.size());
      if (dialect.decimal_mark == 0)
        dialect.decimal_mark =
            find_decimal_mark(file, number, dialect.delimiter, std::vector(names.size(), true));
      cells.resize(names.size());
      for (std::size_t column = 0; column < cells.size(); ++column) {
        const std::optional<double> value = parse_number(cells[column], dialect.decimal_mark);
        if (!value && !cells[column].empty()) fail_at_cell(number, column, cells[column]);
        columns[column].push_back(value.value_or(NAN));
      }
    }
    lines_before += lines.taken();
  }
  if (columns.empty())
    throw Error(ErrorKind::input, "has no rows of numbers; give a header and then its rows");
  Table table{columns[0].size(), {}};
  for (std::size_t column = 0; column < names.size(); ++column)
    table.columns.emplace_back(column_of(names[column], std::move(columns[column]))).optional = true;
  return table;
}

}  // namespace

Table load_table(const std::string& path, const ReadOptions& options) {
  return about(options.name.empty() ? input_name(path) : options.name, [&] {
    Source source(path);
    constexpr std::size_t sniffed_bytes = 4096;
    const std::string head = source.peek(0, sniffed_bytes);
    if (head.empty()) throw Error(ErrorKind::input, "is empty; give a header and then its rows");
    if (!is_text(head)) throw Error(ErrorKind::input, "is not text; give a table such as a CSV file");
    return read_named_columns(TextFile(source), options);
  });
}

}  // namespace phasor::io

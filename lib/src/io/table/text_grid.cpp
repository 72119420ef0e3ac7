#include <cmath>

#include "io/table/text_grid.hpp"
#include "phasor/error.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

std::size_t rows_in(const TextGrid& grid) { return grid.values.shape()[0]; }

Data spectrogram_levels(const TextGrid& grid) {
  std::size_t bins = 1;
  while (bins < rows_in(grid) && grid.values.row(bins)[0] == grid.values[0]) ++bins;
  if (rows_in(grid) % bins != 0)
    throw Error(ErrorKind::input, "its frames differ in length; give the whole table, in its order");
  Array<double> levels({rows_in(grid) / bins, bins});
  for (std::size_t i = 0; i < levels.size(); ++i) levels[i] = grid.values.row(i)[2];
  Data data;
  data.values = std::move(levels);
  return data;
}

/// Where each row of a table with `axes` index columns belongs. The rows may come in any order.
Array<std::uint64_t> offsets_of_rows(const TextGrid& grid, std::size_t axes, Shape& shape) {
  const std::size_t rows = rows_in(grid);
  const std::string remedy = "; give the whole table";
  shape.assign(axes, 0);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t axis = 0; axis < axes; ++axis) {
      const double index = grid.values.row(row)[axis];
      if (!(index >= 0 && index < static_cast<double>(rows)) || index != std::floor(index)) {
        throw Error(ErrorKind::input, grid.line_label(row) + ", column " + std::to_string(axis + 1) + ": " +
                                          grid.names[axis] + " " + rounded(index) +
                                          " cannot be in a table of " + counted(rows, "row") + remedy);
      }
      shape[axis] = std::max(shape[axis], static_cast<std::size_t>(index) + 1);
    }
  }
  if (checked_size(shape) != rows) {
    throw Error(ErrorKind::input,
                "has " + counted(rows, "row") + " for a shape of " + format_shape(shape) + remedy);
  }
  Array<std::uint64_t> offsets({rows}, 0);
  std::vector<bool> seen(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t axis = 0; axis < axes; ++axis)
      offsets[row] = offsets[row] * shape[axis] + static_cast<std::size_t>(grid.values.row(row)[axis]);
    if (seen[offsets[row]])
      throw Error(ErrorKind::input, grid.line_label(row) + " repeats a row and column" + remedy + " once");
    seen[offsets[row]] = true;
  }
  return offsets;
}

Data indexed_table(const TextGrid& grid, std::size_t axes) {
  Shape shape;
  const Array<std::uint64_t> offsets = offsets_of_rows(grid, axes, shape);
  const std::size_t height = shape[axes - 2];
  const std::size_t width = shape[axes - 1];
  Data data;
  std::vector<std::size_t> value_columns;
  for (std::size_t column = axes; column < grid.names.size(); ++column) {
    const std::string& name = grid.names[column];
    const bool by_row = name == "fy" || name == "fy_hz";
    if (!by_row && name != "fx" && name != "fx_hz") {
      value_columns.push_back(column);
      continue;
    }
    std::vector<double> values(by_row ? height : width);
    for (std::size_t row = 0; row < offsets.size(); ++row) {
      values[by_row ? offsets[row] / width % height : offsets[row] % width] = grid.values.row(row)[column];
    }
    data.frequencies.push_back({name, by_row, std::move(values)});
  }
  if (value_columns.empty()) throw Error(ErrorKind::input, "has no column of values; give the whole table");

  const bool complex = value_columns.size() == 2 && grid.names[value_columns[0]] == "re" &&
                       grid.names[value_columns[1]] == "im";
  if (!complex && value_columns.size() > 1) shape.insert(shape.begin(), value_columns.size());
  data.values = AnyArray(complex ? ElementType::complex128 : ElementType::float64, shape);
  auto* out = reinterpret_cast<double*>(data.values.bytes());
  for (std::size_t row = 0; row < offsets.size(); ++row) {
    for (std::size_t part = 0; part < value_columns.size(); ++part) {
      out[complex ? 2 * offsets[row] + part : part * offsets.size() + offsets[row]] =
          grid.values.row(row)[value_columns[part]];
    }
  }
  return data;
}

/// The columns that index the rest: 2 or 3, or 0 if there are none.
std::size_t index_columns(const std::vector<std::string>& names) {
  const std::size_t batch = !names.empty() && names[0] == "batch" ? 1 : 0;
  return names.size() > batch + 2 && names[batch] == "row" && names[batch + 1] == "col" ? batch + 2 : 0;
}

}  // namespace

bool is_own_table(const std::vector<std::string>& names) {
  return index_columns(names) > 0 ||
         names == std::vector<std::string>{"time_s", "frequency_hz", "level_dbfs"};
}

Data interpret_grid(TextGrid grid) {
  if (const std::size_t axes = index_columns(grid.names); axes > 0) return indexed_table(grid, axes);
  if (is_own_table(grid.names)) return spectrogram_levels(grid);
  Data data;
  const Shape shape = grid.values.shape();
  data.is_column = shape[1] == 1;
  if (shape[0] == 1 || shape[1] == 1) grid.values.resize({grid.values.size()});
  data.values = std::move(grid.values);
  return data;
}

}  // namespace phasor::io

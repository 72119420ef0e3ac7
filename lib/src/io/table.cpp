#include "phasor/io/table.hpp"

#include <numeric>

#include "phasor/error.hpp"

namespace phasor::io {

Column column_in(std::string name, const ArrayView& values, std::size_t first, std::size_t count,
                 std::size_t stride) {
  const std::byte* start = values.bytes() + first * size_of(values.type);
  return {.name = std::move(name), .data = start, .type = values.type, .count = count, .stride = stride};
}

Column text_column(std::string name, std::string text) {
  return {.name = std::move(name), .texts = {std::move(text)}};
}

Array<double> Table::numbers() const {
  std::size_t cells = 0;
  for (const Column& column : columns) cells += column.width;
  Array<double> values({rows, cells});
  std::size_t left = 0;
  for (const Column& column : columns) {
    if (!column.texts.empty())
      throw Error(ErrorKind::usage, "this table holds text; write it as csv, tsv or json");
    const ArrayView items{column.data, column.type, {}};
    for (std::size_t row = 0; row < rows; ++row) {
      items.read(row / column.repeat % column.count * column.stride, column.width, values.row(row) + left);
    }
    left += column.width;
  }
  return values;
}

Table bare_grid(const ArrayView& values) {
  const std::size_t width = values.shape.back();
  const std::size_t rows = width > 0 ? values.size() / width : 0;
  Table table{rows, {column_in("", values, 0, rows, width)}};
  table.columns[0].width = width;
  return table;
}

Table indexed_table(const Shape& shape) {
  const auto counting = [](const char* name, std::size_t count, std::size_t repeat) {
    require_memory(static_cast<double>(count) * sizeof(std::uint64_t));
    std::vector<std::uint64_t> indices(count);
    std::iota(indices.begin(), indices.end(), 0);
    return column_of(name, std::move(indices), repeat);
  };
  const std::size_t width = shape.back();
  const std::size_t height = shape.size() > 1 ? shape[shape.size() - 2] : 1;
  Table table{checked_size(shape), {}};
  if (shape.size() > 2)
    table.columns.push_back(
        counting("batch", checked_size({shape.begin(), shape.end() - 2}), height * width));
  table.columns.push_back(counting("row", height, width));
  table.columns.push_back(counting("col", width, 1));
  return table;
}

void add_values(Table& table, const std::string& name, const ArrayView& values) {
  if (!is_complex(values.type)) return table.columns.push_back(column_in(name, values, 0, values.size()));
  const ArrayView parts{values.bytes(),
                        values.type == ElementType::complex64 ? ElementType::float32 : ElementType::float64,
                        {}};
  table.columns.push_back(column_in("re", parts, 0, values.size(), 2));
  table.columns.push_back(column_in("im", parts, 1, values.size(), 2));
}

}  // namespace phasor::io

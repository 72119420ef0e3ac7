#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "phasor/array.hpp"
#include "phasor/engine.hpp"
#include "phasor/error.hpp"
#include "phasor/io/sink.hpp"

namespace phasor::io {

/// Row r shows item (r / repeat) % count, so that a column of indices or frequencies is stored once.
struct Column {
  std::string name;
  /// Item i starts at element i * stride.
  const void* data = nullptr;
  ElementType type = ElementType::float64;
  std::size_t count = 1;
  std::size_t stride = 1;
  std::size_t repeat = 1;
  /// The cells in one item. Above 1 only in a bare grid.
  std::size_t width = 1;
  /// NaN is an empty cell.
  bool optional = false;
  /// Takes the place of `data`.
  std::vector<std::string> texts = {};
  std::shared_ptr<const void> owner = {};
};

template <class T>
Column column_of(const std::string& name, std::vector<T> values, std::size_t repeat = 1) {
  const auto owner = std::make_shared<const std::vector<T>>(std::move(values));
  return {.name = name,
          .data = owner->data(),
          .type = element_type_of<T>(),
          .count = owner->size(),
          .repeat = repeat,
          .owner = owner};
}

/// One column of a real array that outlives the table: `count` elements from `first` on.
Column column_in(std::string name, const ArrayView& values, std::size_t first, std::size_t count,
                 std::size_t stride = 1);
Column text_column(std::string name, std::string text);

struct Table {
  std::size_t rows = 0;
  std::vector<Column> columns;

  bool is_bare_grid() const { return columns.size() == 1 && columns[0].name.empty(); }
  /// [rows, cells], for formats that have no names.
  Array<double> numbers() const;
};

/// The last axis across, and all the others down.
Table bare_grid(const ArrayView& values);
/// The columns `batch` (if there are leading axes), `row` and `col`, with one row for each element.
Table indexed_table(const Shape& shape);
/// Adds `re` and `im` for complex values, or else one column called `name`.
void add_values(Table& table, const std::string& name, const ArrayView& values);

/// The seconds in a unit of time such as "ms", "Second" or "min"; nothing for any other word.
std::optional<double> seconds_in(std::string_view unit);

enum class TextFormat { csv, tsv, json };

/// Writes tables one after another, under one header.
class TableWriter {
 public:
  TableWriter(Sink& sink, TextFormat format) : sink_(sink), format_(format) {}

  /// Throws ErrorKind::input, before writing, if the columns are not those of the earlier tables.
  void append(const Table& table, Engine& engine);
  void finish();

 private:
  Sink& sink_;
  TextFormat format_;
  std::string header_;
  bool has_rows_ = false;
};

}  // namespace phasor::io

namespace phasor::codes {
/// A table does not fit under the header of the earlier ones.
inline constexpr Code columns_differ{"columns_differ"};
}  // namespace phasor::codes

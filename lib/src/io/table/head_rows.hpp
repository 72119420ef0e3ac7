#pragma once

#include <string_view>
#include <vector>

#include "core/listener.hpp"
#include "io/text/cells.hpp"

/// The first lines of a table, and where among them its data starts.
namespace phasor::io {

enum class CellType : char { empty, words, number, stamp };

constexpr bool is_value(CellType type) { return type >= CellType::number; }

/// A line that is not empty.
struct HeadRow {
  std::size_t line = 0;
  std::string_view text;
  bool is_comment = false;
  /// Of a comment, the cells after its mark.
  Cells cells = {};
  std::vector<CellType> types = {};

  CellType type(std::size_t column) const { return column < types.size() ? types[column] : CellType::empty; }
  std::string_view cell(std::size_t column) const { return column < cells.size() ? cells[column] : ""; }
  /// Its numbers and stamps.
  std::size_t values() const;
  /// The empty cells at its start.
  std::size_t margin() const;
  bool is_all_numbers() const;
};

struct HeadRows {
  /// Titles, comments, settings and headers.
  std::vector<HeadRow> above;
  /// The first few hundred rows of data. There is at least one.
  std::vector<HeadRow> data;
  /// The row of `data` that shows what each column holds.
  std::size_t model = 0;
  /// Settings stand in columns of their own, beside the first rows of data.
  bool has_settings_beside = false;
};

/// Throws if there is no data, or if the lines above it look like data that cannot be read.
HeadRows read_head_rows(std::string_view head, char delimiter, const Listener& listener);

}  // namespace phasor::io

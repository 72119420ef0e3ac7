#pragma once

#include <memory>

#include "io/table/rows.hpp"
#include "phasor/io/audio.hpp"

namespace phasor::io {

/// A table of a few columns and many rows is more likely a recording than an image.
constexpr bool has_shape_of_recording(std::size_t rows, std::size_t columns) {
  constexpr std::size_t most_columns = 16;
  constexpr std::size_t fewest_rows_per_column = 8;
  return columns <= most_columns && rows >= fewest_rows_per_column * columns;
}

/// A CSV file or its like, which is a signal if it gives its time and otherwise an array. It keeps a
/// reference to its source.
class TableFile {
 public:
  TableFile(Source& source, const ReadOptions& options);

  /// "csv" or "tsv".
  std::string format() const { return table_.layout.dialect.delimiter == '\t' ? "tsv" : "csv"; }
  bool is_signal() const { return is_signal_; }
  bool has_clock() const { return clock_.has_value(); }

  /// If it is a signal. The reader must not outlive this object.
  std::unique_ptr<AudioReader> signal(const ReadOptions& options);
  /// If it is not.
  Data array(const ReadOptions& options);

 private:
  OpenedTable table_;
  std::optional<Clock> clock_;
  bool is_signal_ = false;
};

std::unique_ptr<TableFile> open_table(Source& source, const ReadOptions& options);

}  // namespace phasor::io

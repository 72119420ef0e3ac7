#include <cmath>

#include "io/array/text_grid.hpp"
#include "phasor/error.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

std::size_t rows_in(const TextGrid& grid) { return grid.values.shape()[0]; }

/// Seconds in one unit of a time column, or 0 if the name is not that of one.
double time_unit(const std::string& name) {
  std::string letters;
  for (const char c : name) {
    if (std::string_view(" _()[]/").find(c) == std::string_view::npos) letters += c;
  }
  if (letters != "t" && !letters.starts_with("time") &&
      !(name.size() > 2 && name[0] == 't' && letters[1] != name[1]))
    return 0;
  std::string unit = letters.substr(letters.starts_with("time") ? 4 : 1);
  if (unit == "ss" || unit == "msms") unit.resize(unit.size() / 2);  // named, and again in a row of units
  if (unit.empty() || unit == "s" || unit == "sec" || unit == "seconds") return 1;
  if (unit == "ms") return 1e-3;
  if (unit == "us" || unit == "\u00B5s") return 1e-6;
  return unit == "ns" ? 1e-9 : 0;
}

double rate_from_times(const TextGrid& grid, std::size_t column, double unit) {
  const std::size_t rows = rows_in(grid);
  const auto time = [&](std::size_t row) { return grid.values.row(row)[column] * unit; };
  const auto place = [&](std::size_t row) {
    return grid.line_label(row) + ", column " + std::to_string(column + 1);
  };
  for (std::size_t row = 0; row < rows; ++row) {
    if (!std::isfinite(time(row)))
      throw Error(ErrorKind::input, place(row) + ": the time is not finite; correct it");
  }
  const double duration = time(rows - 1) - time(0);
  if (!(duration > 0 && std::isfinite(duration)))
    throw Error(ErrorKind::input, codes::needs_rate, "its time column does not rise, so it gives no rate");
  const double step = duration / static_cast<double>(rows - 1);
  const auto fail_uneven = [&](std::size_t row) {
    throw Error(ErrorKind::input, codes::uneven_time,
                place(row) + ": the time steps by " + rounded(time(row) - time(row - 1)) + " s, against " +
                    rounded(step) + " s on average");
  };
  for (std::size_t row = 1; row < rows; ++row) {
    if (!(std::abs(time(row) - time(row - 1) - step) < 0.45 * step)) fail_uneven(row);
  }
  double jitter = 0;
  for (std::size_t row = 1; row < rows; ++row) {
    jitter = std::max(jitter, std::abs(time(row) - time(0) - step * static_cast<double>(row)));
    if (jitter > step) fail_uneven(row);
  }
  // Times are rounded when they are printed; a whole rate that they cannot rule out is the true one.
  const double rate = 1 / step;
  return std::abs(rate - std::round(rate)) <= rate * (2 * jitter / duration + 1e-9) && rate > 0.75
             ? std::round(rate)
             : rate;
}

Data timed_signal(const TextGrid& grid, std::size_t time_column, const ReadOptions& options) {
  Data data;
  data.rate = options.rate > 0 ? options.rate
                               : rate_from_times(grid, time_column, time_unit(grid.names[time_column]));
  Array<double> channels({grid.names.size() - 1, rows_in(grid)});
  for (std::size_t channel = 0; channel + 1 < grid.names.size(); ++channel) {
    for (std::size_t row = 0; row < rows_in(grid); ++row)
      channels.row(channel)[row] = grid.values.row(row)[channel + (channel >= time_column ? 1 : 0)];
  }
  data.values = std::move(channels);
  return data;
}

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

}  // namespace

Data interpret_grid(TextGrid grid, const ReadOptions& options) {
  const std::vector<std::string>& names = grid.names;
  const std::size_t batch = !names.empty() && names[0] == "batch" ? 1 : 0;
  if (names.size() > batch + 2 && names[batch] == "row" && names[batch + 1] == "col")
    return indexed_table(grid, batch + 2);
  if (names == std::vector<std::string>{"time_s", "frequency_hz", "level_dbfs"})
    return spectrogram_levels(grid);
  for (std::size_t column = 0; names.size() > 1 && column < names.size(); ++column) {
    // Further right, a bare "t" is as likely a temperature.
    if (time_unit(names[column]) > 0 && (column == 0 || names[column].starts_with("time")))
      return timed_signal(grid, column, options);
  }

  Data data;
  const Shape shape = grid.values.shape();
  data.is_column = shape[1] == 1;
  if (shape[0] == 1 || shape[1] == 1) grid.values.resize({grid.values.size()});
  data.values = std::move(grid.values);
  return data;
}

}  // namespace phasor::io

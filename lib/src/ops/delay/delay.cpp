#include "phasor/delay.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/visit.hpp"
#include "dsp/interpolator.hpp"
#include "ops/delay/delay_options.hpp"

namespace phasor {
namespace {

/// The rows of one channel, which share a delay.
struct DelayedRows {
  std::size_t first;
  std::size_t end;
  std::size_t width;
  std::size_t out_width;
  double by;
};

/// The axes with the one that moves last.
std::vector<std::size_t> delay_axis_order(const Shape& shape, const DelayOptions& options) {
  const auto rank = static_cast<int>(std::max<std::size_t>(shape.size(), 1));
  if (options.axis >= rank || options.axis < -rank) {
    throw Error(ErrorKind::input, "is " + format_shape(shape) + ", which has no axis " +
                                      std::to_string(options.axis) + "; axes count from 0");
  }
  const int axis = options.axis < 0 ? rank + options.axis
                                    : std::min(options.axis + (options.has_colour_axis ? 1 : 0), rank - 1);
  std::vector<std::size_t> order(rank);
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + axis, order.begin() + axis + 1, order.end());
  return order;
}

/// Notes whether a shift of `row` pushes out anything but zeros.
template <class T>
void note_losses(std::span<const T> row, const DelayedRows& rows, DelayLosses& losses) {
  const auto count = [&](double samples) {
    return static_cast<std::size_t>(std::clamp(std::ceil(samples), 0.0, static_cast<double>(row.size())));
  };
  const auto audible = [](const T& sample) { return sample != T{}; };
  const auto room = static_cast<double>(rows.out_width - rows.width);
  losses.at_start = losses.at_start || std::ranges::any_of(row.first(count(-rows.by)), audible);
  losses.at_end = losses.at_end || std::ranges::any_of(row.last(count(rows.by - room)), audible);
}

/// T only has the size of the samples.
template <class T>
void delay_whole_rows(const T* input, const DelayedRows& rows, AnyArray* state, bool tail, Delayed& result) {
  const double by = state != nullptr ? rows.by : shortest_equal_delay(rows.by, rows.width, tail);
  const std::size_t kept = state != nullptr ? state->shape().back() : 0;
  const auto advance = std::min(static_cast<std::size_t>(std::max(-by, 0.0)), rows.width);
  Delay<T> line({static_cast<std::size_t>(std::max(by, 0.0))}, kept);
  for (std::size_t row = rows.first; row < rows.end; ++row) {
    const std::span in(input + row * rows.width, rows.width);
    const std::span out(reinterpret_cast<T*>(result.values.bytes()) + row * rows.out_width, rows.out_width);
    T* pending = kept > 0 ? reinterpret_cast<T*>(state->bytes()) + row * kept : nullptr;
    kept > 0 ? line.restore({pending, kept}) : line.reset();
    line.process(in.subspan(advance), out.first(rows.width - advance));
    line.drain(out.subspan(rows.width - advance));
    if (kept > 0) std::ranges::copy(line.state(), pending);
    if (state == nullptr) note_losses(in, rows, result.losses);
  }
}

/// The real and imaginary parts of a complex row go through one after the other.
void delay_fractional_rows(const ArrayView& input, const DelayedRows& rows, bool is_picture,
                           Delayed& result) {
  const Shifter<double> shifter(is_picture ? picture_kernel : sound_kernel, rows.by);
  const Border border = is_picture ? Border::mirror : Border::silence;
  const bool complex = is_complex(input.type);
  Array<double> line({rows.width});
  Array<std::complex<double>> pairs({complex ? rows.width : 0});
  Array<double> moved({complex ? rows.out_width : 0});
  auto* values = reinterpret_cast<double*>(result.values.bytes());
  for (std::size_t row = rows.first; row < rows.end; ++row) {
    if (!complex) {
      input.read(row * rows.width, rows.width, line.data());
      shifter.run(line, {values + row * rows.out_width, rows.out_width}, border);
      note_losses<double>(line, rows, result.losses);
      continue;
    }
    input.read(row * rows.width, rows.width, pairs.data());
    note_losses<std::complex<double>>(pairs, rows, result.losses);
    for (const std::size_t part : {0, 1}) {
      for (std::size_t i = 0; i < rows.width; ++i) line[i] = part == 0 ? pairs[i].real() : pairs[i].imag();
      shifter.run(line, moved, border);
      for (std::size_t i = 0; i < rows.out_width; ++i)
        values[2 * (row * rows.out_width + i) + part] = moved[i];
    }
  }
}

ElementType delayed_type(ElementType type, const DelayOptions& options) {
  if (!options.interpolates()) return type;
  return is_complex(type) ? ElementType::complex128 : ElementType::float64;
}

Delayed delay_last_axis(const ArrayView& input, const DelayOptions& options, AnyArray* state) {
  Shape shape = input.shape.empty() ? Shape{1} : input.shape;
  const std::size_t width = shape.back();
  const std::size_t groups = options.by.size();
  const std::size_t rows_each = input.size() / width / groups;
  if (options.tail) shape.back() += options.longest();
  Delayed result{AnyArray(delayed_type(input.type, options), shape), {}};
  const bool interpolates = options.interpolates();
  for (std::size_t group = 0; group < groups; ++group) {
    const DelayedRows rows{group * rows_each, (group + 1) * rows_each, width, shape.back(),
                           options.by[group]};
    if (interpolates) {
      delay_fractional_rows(input, rows, options.is_picture, result);
      continue;
    }
    visit_size(input.type, [&]<class T>(T) {
      delay_whole_rows(static_cast<const T*>(input.data), rows, state, options.tail, result);
    });
  }
  return result;
}

}  // namespace

Shape delay_state_shape(const Shape& input, const DelayOptions& options) {
  Shape shape;
  for (const std::size_t axis : delay_axis_order(input, options))
    shape.push_back(input.empty() ? 1 : input[axis]);
  shape.back() = options.longest();
  return shape;
}

double bytes_needed(const DelayOptions& options, ElementType type, const Shape& input) {
  const std::vector<std::size_t> order = delay_axis_order(input, options);
  const auto width = static_cast<double>(input.empty() ? 1 : std::max<std::size_t>(input[order.back()], 1));
  const double rows = static_cast<double>(checked_size(input)) / width;
  const double row_bytes = (width + (options.tail ? static_cast<double>(options.longest()) : 0)) *
                           static_cast<double>(size_of(delayed_type(type, options)));
  // One row is worked on at a time. Along another axis than the last, the output is held twice while it is
  // turned back.
  const double working_rows =
      options.interpolates() ? 2 : std::min(1.0, static_cast<double>(options.longest()) / width);
  return row_bytes * (working_rows + (std::ranges::is_sorted(order) ? rows : 2 * rows));
}

Delayed delay(const ArrayView& input, const DelayOptions& options, AnyArray* state) {
  require_samples(input);
  const Shape state_shape = delay_state_shape(input.shape, options);
  check_delays(options, state_shape.size() < 2 ? 1 : state_shape.front(), "entry of the first axis");
  if (state != nullptr) {
    require_state_allowed(options);
    if (state->type() != input.type || state->shape() != state_shape) {
      throw Error(ErrorKind::input,
                  "the state is not " + format_shape(state_shape) + " " + std::string(name_of(input.type)));
    }
  }
  if (options.interpolates()) require_finite(input);

  const std::vector<std::size_t> order = delay_axis_order(input.shape, options);
  if (std::ranges::is_sorted(order) && input.is_contiguous()) return delay_last_axis(input, options, state);
  require_memory(bytes_needed(options, input.type, input.shape));
  Delayed result = delay_last_axis(transposed(input, order), options, state);
  std::vector<std::size_t> back(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) back[order[i]] = i;
  result.values = transposed(result.values, back);
  return result;
}

}  // namespace phasor

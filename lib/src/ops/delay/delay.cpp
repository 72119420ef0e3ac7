#include "phasor/delay.hpp"

#include <cmath>

#include "ops/fft/planes.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;

bool audible(ConstBytes bytes) {
  return std::ranges::any_of(bytes, [](std::byte byte) { return byte != std::byte{0}; });
}

/// Moves `row` to `offset` in `out`, which starts as silence.
void place(ConstBytes row, std::ptrdiff_t offset, Bytes out, DelayLosses& losses) {
  const std::size_t dropped = std::min<std::size_t>(std::max<std::ptrdiff_t>(-offset, 0), row.size());
  const std::size_t start = std::min<std::size_t>(std::max<std::ptrdiff_t>(offset, 0), out.size());
  const std::size_t count = std::min(row.size() - dropped, out.size() - start);
  std::copy_n(row.data() + dropped, count, out.data() + start);
  losses.at_start |= audible(row.first(dropped));
  losses.at_end |= audible(row.subspan(dropped + count));
}

/// Plays the end of `state` at the start of `out`, then shifts `row` into it.
void exchange_state(Bytes state, ConstBytes row, std::size_t delay, Bytes out) {
  std::copy_n(state.last(delay).data(), std::min(delay, out.size()), out.data());
  const std::size_t fresh = std::min(state.size(), row.size());
  std::shift_left(state.begin(), state.end(), static_cast<std::ptrdiff_t>(fresh));
  std::ranges::copy(row.last(fresh), state.last(fresh).begin());
}

/// A complex row goes through as two channels.
void interpolate(const ArrayView& row, double by, Bytes out, DelayLosses& losses, bool tail) {
  const std::size_t parts = is_complex(row.type) ? 2 : 1;
  const AnyArray wide = converted(row, parts == 2 ? ElementType::complex128 : ElementType::float64).values;
  const auto line = StreamDelay::create(ElementType::float64, parts, {{by}, tail});
  const auto emit = [&](const ArrayView& block) {
    std::memcpy(out.data(), block.data, block.size() * sizeof(double));
    out = out.subspan(block.size() * sizeof(double));
  };
  line->process({wide.bytes(), ElementType::float64, {row.size(), parts}}, emit);
  line->finish(emit);
  losses.at_start |= line->losses().at_start;
  losses.at_end |= line->losses().at_end;
}

void check_state(const AnyArray& state, const ArrayView& input, Shape shape, std::size_t longest) {
  shape.back() = longest;
  if (state.type() == input.type && state.shape() == shape) return;
  throw Error(ErrorKind::input,
              "the state is not " + format_shape(shape) + " " + std::string(name_of(input.type)));
}

}  // namespace

Delayed delay(const ArrayView& input, const DelayOptions& options, AnyArray* state) {
  const Planes planes = planes_of(input.shape);
  const std::size_t channels = input.shape.size() < 2 ? 1 : input.shape.front();
  if (options.by.size() != 1 && options.by.size() != channels) {
    throw Error(ErrorKind::input, "has " + counted(channels, "channel") + " but " +
                                      counted(options.by.size(), "delay") +
                                      " were given; give one, or one for each entry of the first axis");
  }
  if (!std::ranges::all_of(options.by, [](double by) { return std::abs(by) < 0x1p53; })) {
    throw Error(ErrorKind::usage, "the delay is out of range");
  }
  const bool fractional = std::ranges::any_of(options.by, [](double by) { return by != std::floor(by); });
  const auto [shortest, longest] = std::ranges::minmax(options.by);
  Shape shape = input.shape.empty() ? Shape{1} : input.shape;
  if (state != nullptr) {
    if (fractional || shortest < 0)
      throw Error(ErrorKind::usage, "a negative or fractional delay cannot carry state");
    check_state(*state, input, shape, static_cast<std::size_t>(longest));
  }
  if (fractional) require_finite(input);
  if (options.tail && longest > 0) shape.back() += static_cast<std::size_t>(std::ceil(longest));

  const ElementType wide = is_complex(input.type) ? ElementType::complex128 : ElementType::float64;
  Delayed result{AnyArray(fractional ? wide : input.type, shape), {}};
  const std::size_t size = size_of(input.type);
  const auto row_of = [&](AnyArray& array, std::size_t row) {
    const std::size_t bytes = array.byte_size() / planes.rows();
    return Bytes(array.bytes() + row * bytes, bytes);
  };
  for (std::size_t row = 0; row < planes.rows(); ++row) {
    const double by = options.by[row / (planes.rows() / channels) % options.by.size()];
    const ConstBytes in(static_cast<const std::byte*>(input.data) + row * planes.width * size,
                        planes.width * size);
    const Bytes out = row_of(result.values, row);
    std::ranges::fill(out, std::byte{0});
    if (fractional) {
      interpolate({in.data(), input.type, {planes.width}}, by, out, result.losses, options.tail);
      continue;
    }
    const auto offset = static_cast<std::ptrdiff_t>(by) * static_cast<std::ptrdiff_t>(size);
    place(in, offset, out, result.losses);
    if (state != nullptr) exchange_state(row_of(*state, row), in, offset, out);
  }
  if (state != nullptr) {
    result.losses = {};
    if (options.tail) std::fill_n(state->bytes(), state->byte_size(), std::byte{0});
  }
  return result;
}

}  // namespace phasor

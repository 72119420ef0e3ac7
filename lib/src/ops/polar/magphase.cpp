#include "phasor/magphase.hpp"

#include <array>
#include <cmath>
#include <limits>

#include "backends/cpu_backend.hpp"
#include "core/numeric.hpp"
#include "core/overlap.hpp"
#include "ops/fft/planes.hpp"
#include "ops/polar/phase_grain.hpp"
#include "phasor/error.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

GradientTaps taps_of(Gradient gradient) {
  switch (gradient) {
    case Gradient::sobel3:
      return {{2, 1}, {0, 1}};
    case Gradient::sobel5:
      return {{6, 4, 1}, {0, 2, 1}};
    case Gradient::sobel7:
      return {{20, 15, 6, 1}, {0, 5, 4, 1}};
    default:
      return {{10, 3}, {0, 1}};
  }
}

/// The largest gradient of pixels between -1 and 1.
double gain_of(const GradientTaps& taps) {
  double smooth = -taps.smooth[0];
  double slope = 0;
  for (const float tap : taps.smooth) smooth += 2 * tap;
  for (const float tap : taps.slope) slope += 2 * tap;
  return smooth * slope;
}

/// Allocates what was asked for, and lets `compute` fill it.
template <class Magnitude, class Phase, class Compute>
Polar computed(const ArrayView& input, Lattice lattice, const PolarOptions& options, const Compute& compute) {
  const Shape& shape = input.shape;
  require_memory(static_cast<double>(input.size()) * ((options.want_magnitude ? sizeof(Magnitude) : 0) +
                                                      (options.want_phase ? sizeof(Phase) : 0)));
  Array<Magnitude> magnitude(options.want_magnitude ? shape : Shape{0});
  Array<Phase> phase(options.want_phase ? shape : Shape{0});
  compute(PolarOutput<Magnitude, Phase>{magnitude.data(), phase.data()});
  return {std::move(magnitude), std::move(phase),
          phase_grain(input, lattice, options, std::is_integral_v<Phase>)};
}

void require_pair(const ArrayView& x, const ArrayView& y) {
  require_samples(x);
  if (x.shape == y.shape) return require_samples(y);
  throw Error(ErrorKind::input, "y is " + format_shape(y.shape) + " but x is " + format_shape(x.shape) +
                                    "; give two inputs of one shape");
}

/// Pairs are converted so many at a time, which is enough to keep a device busy.
constexpr std::size_t pairs_in_block = 1 << 20;

/// Pairs that float32 would flush towards zero keep their true phase.
void redo_tiny_pairs(const ArrayView& x, const ArrayView& y, std::size_t start,
                     std::span<const float> narrow_x, std::span<const float> narrow_y,
                     const PolarOptions& options, FloatPolar out) {
  constexpr float least_exact = 1e-30F;
  for (std::size_t i = 0; i < narrow_x.size(); ++i) {
    if (std::abs(narrow_x[i]) + std::abs(narrow_y[i]) > least_exact) continue;
    double wide_x = 0;
    double wide_y = 0;
    x.read(start + i, 1, &wide_x);
    y.read(start + i, 1, &wide_y);
    polar_of_pair(wide_x, wide_y, options, out.at(start + i));
  }
}

void polar_of_views(Backend& backend, const ArrayView& x, const ArrayView& y, const PolarOptions& options,
                    FloatPolar out) {
  const std::size_t size = x.size();
  if (x.as<float>() != nullptr && y.as<float>() != nullptr)
    return backend.polar(x.as<float>(), y.as<float>(), size, options, out);
  Array<float> block({2, std::min(size, pairs_in_block)});
  for (std::size_t start = 0; start < size; start += pairs_in_block) {
    const std::size_t count = std::min(pairs_in_block, size - start);
    x.read(start, count, block.row(0));
    y.read(start, count, block.row(1));
    backend.polar(block.row(0), block.row(1), count, options, out.at(start));
    if (x.type == ElementType::float64 || y.type == ElementType::float64)
      redo_tiny_pairs(x, y, start, {block.row(0), count}, {block.row(1), count}, options, out);
  }
}

/// The caller's spans as an output, without those that are empty or not wanted.
template <class In, class Magnitude, class Phase>
PolarOutput<Magnitude, Phase> checked_output(std::span<const In> x, std::span<const In> y,
                                             std::span<Magnitude> magnitude, std::span<Phase> phase,
                                             const PolarOptions& options) {
  if (!options.want_magnitude) magnitude = {};
  if (!options.want_phase) phase = {};
  const auto fits = [&](auto out) { return out.empty() || out.size() == x.size(); };
  if (y.size() != x.size() || !fits(magnitude) || !fits(phase))
    throw Error(ErrorKind::usage, "x, y and the outputs of magphase differ in size");
  const auto is_apart = [&](auto out) { return !overlap(out, x) && !overlap(out, y); };
  if (!is_apart(magnitude) || !is_apart(phase) || overlap(magnitude, phase))
    throw Error(ErrorKind::usage, "an output of magphase overlaps another span; give each its own buffer");
  return {magnitude.empty() ? nullptr : magnitude.data(), phase.empty() ? nullptr : phase.data()};
}

void require_integer_phase(const PolarOptions& options) {
  if (options.range == PhaseRange::centered || options.radians)
    throw Error(ErrorKind::usage, "integer phases have no centered range and no radians");
}

Array<std::int32_t> whole_numbers(const ArrayView& values, double limit) {
  Array<std::int32_t> whole(values.shape);
  std::vector<double> block(1024);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    if (i % block.size() == 0) values.read(i, std::min(block.size(), whole.size() - i), block.data());
    const double value = block[i % block.size()];
    const bool in_range = value <= limit && value >= -limit - 1;
    if (in_range) whole[i] = static_cast<std::int32_t>(value);
    if (in_range && whole[i] == value) continue;
    throw Error(ErrorKind::input, codes::not_integer,
                rounded(value, 10) + " at " + format_position(values.shape, i) +
                    " is not a whole number within " + rounded(limit, 10));
  }
  return whole;
}

template <class Compute>
Polar computed_integers(const ArrayView& input, Lattice lattice, const PolarOptions& options, bool narrow,
                        const Compute& compute) {
  require_integer_phase(options);
  Polar polar = computed<std::int32_t, std::uint8_t>(input, lattice, options, compute);
  if (narrow) polar.magnitude = converted(polar.magnitude, ElementType::int16).values;
  return polar;
}

/// The real and the imaginary parts, without a copy.
std::pair<ArrayView, ArrayView> parts_of_complex(const ArrayView& values) {
  require_samples(values);
  if (!is_complex(values.type))
    throw Error(ErrorKind::input, "holds real numbers where complex ones are needed");
  const ElementType type =
      values.type == ElementType::complex64 ? ElementType::float32 : ElementType::float64;
  ArrayView real{values.data, type, values.shape, values.strides};
  if (real.strides.empty()) real.strides = row_major_strides(real.shape);
  for (std::ptrdiff_t& stride : real.strides) stride *= 2;
  ArrayView imaginary = real;
  imaginary.data = static_cast<const std::byte*>(real.data) + size_of(type);
  return {real, imaginary};
}

bool fits_int16(ElementType type) { return type <= ElementType::int16 && type != ElementType::uint16; }

}  // namespace

Polar magphase(Engine& engine, const ArrayView& x, const ArrayView& y, const PolarOptions& options) {
  require_pair(x, y);
  require_float_range(x);
  require_float_range(y);
  return computed<float, float>(x, Lattice::pairs, options, [&](FloatPolar out) {
    polar_of_views(engine.backend(), x, y, options, out);
  });
}

Polar magphase(Engine& engine, const ArrayView& values, const PolarOptions& options) {
  const auto [real, imaginary] = parts_of_complex(values);
  return magphase(engine, real, imaginary, options);
}

void magphase(Engine& engine, std::span<const float> x, std::span<const float> y, std::span<float> magnitude,
              std::span<float> phase, const PolarOptions& options) {
  const FloatPolar out = checked_output(x, y, magnitude, phase, options);
  for (const std::span<const float> values : {x, y}) {
    if (find_beyond(values.data(), values.size(), std::numeric_limits<float>::max()) < values.size())
      require_finite(ArrayView::of(values));
  }
  if (!x.empty()) engine.backend().polar(x.data(), y.data(), x.size(), options, out);
}

Polar gradient_magphase(Engine& engine, const ArrayView& image, Gradient gradient,
                        const PolarOptions& options) {
  require_samples(image);
  const GradientTaps taps = taps_of(gradient);
  require_float_range(image, gain_of(taps));
  return computed<float, float>(image, Lattice::gradients, options, [&](FloatPolar out) {
    engine.backend().gradient_polar(planes_of(image.shape), rows_of<float>(image), taps, options, out);
  });
}

Polar integer_magphase(Engine& engine, const ArrayView& x, const ArrayView& y, const PolarOptions& options) {
  require_pair(x, y);
  const auto xs = whole_numbers(x, std::numeric_limits<std::int32_t>::max());
  const auto ys = whole_numbers(y, std::numeric_limits<std::int32_t>::max());
  return computed_integers(x, Lattice::pairs, options, fits_int16(x.type) && fits_int16(y.type),
                           [&](IntegerPolar out) {
                             engine.backend().integer_polar(xs.data(), ys.data(), xs.size(), options, out);
                           });
}

Polar integer_magphase(Engine& engine, const ArrayView& values, ElementType part_type,
                       const PolarOptions& options) {
  const auto [real, imaginary] = parts_of_complex(values);
  if (!is_integer(part_type)) return integer_magphase(engine, real, imaginary, options);
  return integer_magphase(engine, converted(real, part_type).values, converted(imaginary, part_type).values,
                          options);
}

void integer_magphase(Engine& engine, std::span<const std::int32_t> x, std::span<const std::int32_t> y,
                      std::span<std::int32_t> magnitude, std::span<std::uint8_t> phase,
                      const PolarOptions& options) {
  require_integer_phase(options);
  const IntegerPolar out = checked_output(x, y, magnitude, phase, options);
  if (!x.empty()) engine.backend().integer_polar(x.data(), y.data(), x.size(), options, out);
}

void integer_magphase(Engine& engine, std::span<const std::int16_t> x, std::span<const std::int16_t> y,
                      std::span<std::int16_t> magnitude, std::span<std::uint8_t> phase,
                      const PolarOptions& options) {
  require_integer_phase(options);
  const auto out = checked_output(x, y, magnitude, phase, options);
  // The back ends work in int32, for which the stack has room a block at a time.
  constexpr std::size_t block = 2048;
  std::array<std::int32_t, block> wide_x;
  std::array<std::int32_t, block> wide_y;
  std::array<std::int32_t, block> wide_magnitude;
  for (std::size_t start = 0; start < x.size(); start += block) {
    const std::size_t count = std::min(block, x.size() - start);
    std::copy_n(&x[start], count, wide_x.data());
    std::copy_n(&y[start], count, wide_y.data());
    engine.backend().integer_polar(
        wide_x.data(), wide_y.data(), count, options,
        {out.magnitude != nullptr ? wide_magnitude.data() : nullptr, out.at(start).phase});
    for (std::size_t i = 0; out.magnitude != nullptr && i < count; ++i) {
      out.magnitude[start + i] = static_cast<std::int16_t>(
          std::min<std::int32_t>(wide_magnitude[i], std::numeric_limits<std::int16_t>::max()));
    }
  }
}

Polar integer_gradient_magphase(Engine& engine, const ArrayView& image, Gradient gradient,
                                const PolarOptions& options) {
  require_samples(image);
  const GradientTaps taps = taps_of(gradient);
  const Planes planes = planes_of(image.shape);
  const auto pixels =
      whole_numbers(image, std::floor(std::numeric_limits<std::int32_t>::max() / gain_of(taps)) - 1);
  const bool narrow = size_of(image.type) == 1 && gradient != Gradient::sobel7;
  return computed_integers(image, Lattice::gradients, options, narrow, [&](IntegerPolar out) {
    engine.backend().integer_gradient_polar(planes, {pixels.data(), planes.width}, taps, options, out);
  });
}

double bytes_needed(const Engine& engine, const PolarOptions& options, const Shape& shape, bool integer) {
  const auto size = static_cast<double>(checked_size(shape));
  const double magnitudes = options.want_magnitude ? size : 0;
  const double phases = options.want_phase ? size : 0;
  // A thread keeps the rows around its own, and four rows of gradients.
  constexpr double rows_of_thread = 11;
  const double rows =
      std::min(size, static_cast<double>(shape.empty() ? 1 : shape.back()) * engine.pool().size());
  const double gradients = rows * rows_of_thread * sizeof(float);
  if (integer) {
    // Both inputs as they were stored and as int32, and the magnitudes before and after narrowing.
    return size * 2 * (sizeof(std::int16_t) + sizeof(std::int32_t)) +
           magnitudes * (sizeof(std::int32_t) + sizeof(std::int16_t)) + phases + gradients;
  }
  const double block = std::min<double>(size, pairs_in_block) * 2 * sizeof(float);
  return (magnitudes + phases) * sizeof(float) + std::max(block, gradients);
}

}  // namespace phasor

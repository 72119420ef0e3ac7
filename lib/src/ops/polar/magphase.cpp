#include "phasor/magphase.hpp"

#include <cmath>
#include <limits>

#include "backends/cpu_backend.hpp"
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

/// Pairs that float32 would flush towards zero keep their true phase.
void redo_tiny_pairs(const ArrayView& x, const ArrayView& y, const float* narrow_x, const float* narrow_y,
                     const PolarOptions& options, FloatPolar out) {
  for (std::size_t i = 0, size = x.size(); i < size; ++i) {
    if (std::abs(narrow_x[i]) + std::abs(narrow_y[i]) > 1e-30F) continue;
    double wide_x = 0;
    double wide_y = 0;
    x.read(i, 1, &wide_x);
    y.read(i, 1, &wide_y);
    polar_of_pair(wide_x, wide_y, options, out.at(i));
  }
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
  if (options.range == PhaseRange::centered || options.radians) {
    throw Error(ErrorKind::usage, "integer phases have no centered range and no radians");
  }
  Polar polar = computed<std::int32_t, std::uint8_t>(input, lattice, options, compute);
  if (narrow) polar.magnitude = converted(polar.magnitude, ElementType::int16).values;
  return polar;
}

/// The real parts, and then the imaginary ones, on a leading axis.
AnyArray parts_of_complex(const ArrayView& values) {
  require_samples(values);
  if (!is_complex(values.type))
    throw Error(ErrorKind::input, "holds real numbers where complex ones are needed");
  const ElementType type =
      values.type == ElementType::complex64 ? ElementType::float32 : ElementType::float64;
  AnyArray parts = transposed({values.data, type, {values.size(), 2}}, {1, 0});
  Shape shape = values.shape;
  shape.insert(shape.begin(), 2);
  parts.resize(shape);
  return parts;
}

bool fits_int16(ElementType type) { return type <= ElementType::int16 && type != ElementType::uint16; }

}  // namespace

Polar magphase(Engine& engine, const ArrayView& x, const ArrayView& y, const PolarOptions& options) {
  require_pair(x, y);
  require_float_range(x);
  require_float_range(y);
  const Array<float> x_copy = x.as<float>() != nullptr ? Array<float>() : Array<float>(x);
  const Array<float> y_copy = y.as<float>() != nullptr ? Array<float>() : Array<float>(y);
  const float* xs = x_copy.size() > 0 ? x_copy.data() : x.as<float>();
  const float* ys = y_copy.size() > 0 ? y_copy.data() : y.as<float>();
  return computed<float, float>(x, Lattice::pairs, options, [&](FloatPolar out) {
    engine.backend().polar(xs, ys, x.size(), options, out);
    if (x.type == ElementType::float64 || y.type == ElementType::float64)
      redo_tiny_pairs(x, y, xs, ys, options, out);
  });
}

Polar magphase(Engine& engine, const ArrayView& values, const PolarOptions& options) {
  const AnyArray parts = parts_of_complex(values);
  return magphase(engine, entry_of(parts, 0), entry_of(parts, 1), options);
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
  AnyArray parts = parts_of_complex(values);
  if (is_integer(part_type)) parts = converted(parts, part_type).values;
  return integer_magphase(engine, entry_of(parts, 0), entry_of(parts, 1), options);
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

}  // namespace phasor

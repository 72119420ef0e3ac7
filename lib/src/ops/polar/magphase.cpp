#include "phasor/magphase.hpp"

#include <cmath>
#include <limits>

#include "backends/cpu_backend.hpp"
#include "ops/fft/planes.hpp"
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
Polar computed(const Shape& shape, const PolarOptions& options, const Compute& compute) {
  Array<Magnitude> magnitude(options.want_magnitude ? shape : Shape{0});
  Array<Phase> phase(options.want_phase ? shape : Shape{0});
  compute(PolarOutput<Magnitude, Phase>{magnitude.data(), phase.data()});
  return {std::move(magnitude), std::move(phase)};
}

void require_pair(const ArrayView& x, const ArrayView& y) {
  if (x.shape == y.shape) return;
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
Polar computed_integers(const Shape& shape, const PolarOptions& options, bool narrow,
                        const Compute& compute) {
  if (options.range == PhaseRange::centered || options.radians) {
    throw Error(ErrorKind::usage, "integer phases have no centered range and no radians");
  }
  Polar polar = computed<std::int32_t, std::uint8_t>(shape, options, compute);
  if (narrow) polar.magnitude = converted(polar.magnitude, ElementType::int16).values;
  return polar;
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
  return computed<float, float>(x.shape, options, [&](FloatPolar out) {
    engine.backend().polar(xs, ys, x.size(), options, out);
    if (x.type == ElementType::float64 || y.type == ElementType::float64)
      redo_tiny_pairs(x, y, xs, ys, options, out);
  });
}

Polar magphase(Engine& engine, const ArrayView& values, const PolarOptions& options) {
  if (!is_complex(values.type))
    throw Error(ErrorKind::input, "holds real numbers where complex ones are needed");
  const ElementType type =
      values.type == ElementType::complex64 ? ElementType::float32 : ElementType::float64;
  const AnyArray parts = transposed({values.data, type, {values.size(), 2}}, {1, 0});
  return magphase(engine, {parts.bytes(), type, values.shape},
                  {parts.bytes() + parts.byte_size() / 2, type, values.shape}, options);
}

Polar gradient_magphase(Engine& engine, const ArrayView& image, Gradient gradient,
                        const PolarOptions& options) {
  const GradientTaps taps = taps_of(gradient);
  require_float_range(image, gain_of(taps));
  return computed<float, float>(image.shape, options, [&](FloatPolar out) {
    engine.backend().gradient_polar(planes_of(image.shape), rows_of<float>(image), taps, options, out);
  });
}

Polar integer_magphase(Engine& engine, const ArrayView& x, const ArrayView& y, const PolarOptions& options) {
  require_pair(x, y);
  const auto xs = whole_numbers(x, std::numeric_limits<std::int32_t>::max());
  const auto ys = whole_numbers(y, std::numeric_limits<std::int32_t>::max());
  return computed_integers(x.shape, options, fits_int16(x.type) && fits_int16(y.type), [&](IntegerPolar out) {
    engine.backend().integer_polar(xs.data(), ys.data(), xs.size(), options, out);
  });
}

Polar integer_gradient_magphase(Engine& engine, const ArrayView& image, Gradient gradient,
                                const PolarOptions& options) {
  const GradientTaps taps = taps_of(gradient);
  const Planes planes = planes_of(image.shape);
  const auto pixels =
      whole_numbers(image, std::floor(std::numeric_limits<std::int32_t>::max() / gain_of(taps)) - 1);
  const bool narrow = size_of(image.type) == 1 && gradient != Gradient::sobel7;
  return computed_integers(image.shape, options, narrow, [&](IntegerPolar out) {
    engine.backend().integer_gradient_polar(planes, {pixels.data(), planes.width}, taps, options, out);
  });
}

std::vector<double> phase_histogram(const Polar& polar, std::size_t bins, double turn) {
  if (bins == 0 || polar.magnitude.shape() != polar.phase.shape()) {
    throw Error(ErrorKind::usage, "a histogram needs bins, magnitudes and phases");
  }
  require_memory(static_cast<double>(bins) * sizeof(double));
  std::vector<double> weights(bins);
  std::vector<double> magnitudes(1024);
  std::vector<double> phases(1024);
  for (std::size_t start = 0; start < polar.phase.size(); start += phases.size()) {
    const std::size_t count = std::min(phases.size(), polar.phase.size() - start);
    polar.magnitude.view().read(start, count, magnitudes.data());
    polar.phase.view().read(start, count, phases.data());
    for (std::size_t i = 0; i < count; ++i) {
      const double phase = phases[i] < 0 ? phases[i] + turn : phases[i];
      weights[static_cast<std::size_t>(phase * static_cast<double>(bins) / turn) % bins] += magnitudes[i];
    }
  }
  return weights;
}

}  // namespace phasor

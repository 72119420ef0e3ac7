#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "phasor/array.hpp"
#include "phasor/bindings.hpp"
#include "phasor/engine.hpp"
#include "phasor/error.hpp"
#include "phasor/polar_options.hpp"
#include "phasor/texture.hpp"

namespace phasor {

/// Unscaled, with y downward and borders mirrored without repeating the edge, as in OpenCV.
enum class Gradient { sobel3, sobel5, sobel7, scharr };

/// What was not asked for is empty.
struct Polar {
  AnyArray magnitude;
  AnyArray phase;
  /// Data that comes in steps, as counts do, gives phases in steps of about this over the magnitude. It is 0
  /// for other data.
  double grain = 0;
};
template <>
inline constexpr auto bound_fields<Polar> = std::tuple{&Polar::magnitude, &Polar::phase};

/// Magnitude and phase as float32, within 1e-6 relative and 0.001 degrees. (0, 0) has phase 0.
Polar magphase(Engine& engine, const ArrayView& x, const ArrayView& y, const PolarOptions& options = {});
/// The same of complex numbers.
Polar magphase(Engine& engine, const ArrayView& values, const PolarOptions& options = {});
/// The same of the gradients over the last two axes, in one pass.
Polar gradient_magphase(Engine& engine, const ArrayView& image, Gradient gradient = Gradient::sobel3,
                        const PolarOptions& options = {});

/// Arm Compute Library's integer results, for whole numbers that fit int32. The magnitude saturates, as int16
/// when both inputs fit that type and as int32 otherwise. The phase is uint8: 256ths of a turn for
/// PhaseRange::full, whole degrees for PhaseRange::half.
Polar integer_magphase(Engine& engine, const ArrayView& x, const ArrayView& y,
                       const PolarOptions& options = {});
/// The same of complex numbers, whose parts were stored as `part_type`.
Polar integer_magphase(Engine& engine, const ArrayView& values, ElementType part_type,
                       const PolarOptions& options = {});
/// The magnitude is int16 for 8-bit pixels, unless the gradient is sobel7.
Polar integer_gradient_magphase(Engine& engine, const ArrayView& image, Gradient gradient = Gradient::sobel3,
                                const PolarOptions& options = {});

/// The same into the caller's spans, with no allocation on the CPU once the engine's threads have started.
/// All have one size and lie apart, but an output that is not wanted may be empty.
void magphase(Engine& engine, std::span<const float> x, std::span<const float> y, std::span<float> magnitude,
              std::span<float> phase, const PolarOptions& options = {});
void integer_magphase(Engine& engine, std::span<const std::int16_t> x, std::span<const std::int16_t> y,
                      std::span<std::int16_t> magnitude, std::span<std::uint8_t> phase,
                      const PolarOptions& options = {});
void integer_magphase(Engine& engine, std::span<const std::int32_t> x, std::span<const std::int32_t> y,
                      std::span<std::int32_t> magnitude, std::span<std::uint8_t> phase,
                      const PolarOptions& options = {});

/// The most memory that any of the calls above takes, beyond its inputs of this shape.
double bytes_needed(const Engine& engine, const PolarOptions& options, const Shape& shape,
                    bool integer = false);

/// The summed magnitude in `bins` equal bins of phase, from 0 to `turn`. Negative phases wrap around.
/// A weak pair is spread over the angles that its grain stands for, or it would favour multiples of 45°.
std::vector<double> phase_histogram(const Polar& polar, std::size_t bins, double turn);

}  // namespace phasor

namespace phasor::codes {
/// An integer operation met a fraction, or too large a number.
inline constexpr Code not_integer{"not_integer"};
}  // namespace phasor::codes

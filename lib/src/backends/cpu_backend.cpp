#include "backends/cpu_backend.hpp"

#include <cmath>
#include <limits>

#include "core/numeric.hpp"

namespace phasor {
namespace {

/// In (-180, 180], and exact at multiples of 45.
double degrees_of(double x, double y) {
  const double degrees = std::atan2(y + 0.0, x + 0.0) * degrees_per_radian;  // adding 0 turns -0 into 0
  return x == 0 || y == 0 || std::abs(x) == std::abs(y) ? std::round(degrees) : degrees;
}

std::int32_t integer_magnitude(std::int64_t x, std::int64_t y, MagnitudeNorm norm) {
  std::uint64_t magnitude = std::abs(x) + std::abs(y);
  if (norm == MagnitudeNorm::l2) {
    const std::uint64_t squared = static_cast<std::uint64_t>(x * x) + static_cast<std::uint64_t>(y * y);
    // The root in double is at most one too high or low, and only next to a whole number, so one exact
    // comparison with (root + 1/2)² rounds it.
    magnitude = static_cast<std::uint64_t>(std::sqrt(static_cast<double>(squared)));
    if (squared > magnitude * (magnitude + 1)) ++magnitude;
  }
  return static_cast<std::int32_t>(
      std::min<std::uint64_t>(magnitude, std::numeric_limits<std::int32_t>::max()));
}

std::uint8_t integer_phase(double x, double y, PhaseRange range) {
  const double degrees = degrees_of(x, y);
  if (range == PhaseRange::half) return static_cast<std::uint8_t>(degrees < 0 ? degrees + 180 : degrees);
  return static_cast<std::uint8_t>(std::lround((degrees + 360) * 256 / 360) % 256);
}

void integer_polar_of_pairs(const std::int32_t* x, const std::int32_t* y, std::size_t count,
                            const PolarOptions& options, IntegerPolar out) {
  for (std::size_t i = 0; i < count; ++i) {
    if (out.magnitude != nullptr) out.magnitude[i] = integer_magnitude(x[i], y[i], options.norm);
    if (out.phase != nullptr) out.phase[i] = integer_phase(x[i], y[i], options.range);
  }
}

}  // namespace

void polar_of_pair(double x, double y, const PolarOptions& options, FloatPolar out) {
  if (out.magnitude != nullptr) {
    const bool l2 = options.norm == MagnitudeNorm::l2;
    *out.magnitude = static_cast<float>(l2 ? std::sqrt(x * x + y * y) : std::abs(x) + std::abs(y));
  }
  if (out.phase == nullptr) return;
  const double degrees = degrees_of(x, y);
  const float turn = options.range == PhaseRange::half ? 180 : 360;
  // The ends of the range are checked after rounding to float, which can land on them.
  auto phase =
      static_cast<float>(degrees < 0 && options.range != PhaseRange::centered ? degrees + turn : degrees);
  if (phase >= turn) phase = 0;
  if (phase <= -180) phase = 180;
  *out.phase = options.radians ? static_cast<float>(phase / degrees_per_radian) : phase;
}

void polar_of_pairs(const float* x, const float* y, std::size_t count, const PolarOptions& options,
                    FloatPolar out) {
  for (std::size_t i = 0; i < count; ++i) polar_of_pair(x[i], y[i], options, out.at(i));
}

void CpuBackend::polar(const float* x, const float* y, std::size_t count, const PolarOptions& options,
                       FloatPolar out) {
  pool_.for_ranges(count, ThreadPool::grain_for(1), [&](std::size_t begin, std::size_t end) {
    polar_(x + begin, y + begin, end - begin, options, out.at(begin));
  });
}

void CpuBackend::gradient_polar(const Planes& planes, const RowSource<float>& rows, const GradientTaps& taps,
                                const PolarOptions& options, FloatPolar out) {
  for_each_gradient_row<float>(pool_, planes, rows, taps, gradient_,
                               [&](std::size_t row, const float* gx, const float* gy) {
                                 polar_(gx, gy, planes.width, options, out.at(row * planes.width));
                               });
}

void CpuBackend::integer_polar(const std::int32_t* x, const std::int32_t* y, std::size_t count,
                               const PolarOptions& options, IntegerPolar out) {
  pool_.for_ranges(count, ThreadPool::grain_for(1), [&](std::size_t begin, std::size_t end) {
    integer_polar_of_pairs(x + begin, y + begin, end - begin, options, out.at(begin));
  });
}

void CpuBackend::integer_gradient_polar(const Planes& planes, const RowSource<std::int32_t>& rows,
                                        const GradientTaps& taps, const PolarOptions& options,
                                        IntegerPolar out) {
  for_each_gradient_row<std::int32_t>(pool_, planes, rows, taps, gradient_row<std::int32_t>,
                                      [&](std::size_t row, const std::int32_t* gx, const std::int32_t* gy) {
                                        integer_polar_of_pairs(gx, gy, planes.width, options,
                                                               out.at(row * planes.width));
                                      });
}

}  // namespace phasor

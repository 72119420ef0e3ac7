// Gradient, magnitude and phase. Compiled once for each instruction set.
#if defined(PHASOR_POLAR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PHASOR_POLAR_INL
#undef PHASOR_POLAR_INL
#else
#define PHASOR_POLAR_INL
#endif

#include <cstring>

#include "backends/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace phasor::simd::HWY_NAMESPACE {

/// `larger` is the larger of |x| and |y|.
HWY_INLINE Vector hypotenuse(Vector x, Vector y, Vector larger) {
  const auto huge = larger > all(0x1p60F);
  const auto tiny = hn::And(larger<all(0x1p-60F), larger> all(0));
  if (HWY_LIKELY(hn::AllFalse(floats, hn::Or(huge, tiny)))) return hn::Sqrt(hn::MulAdd(x, x, y * y));
  // Scaling by a power of two is exact, and keeps the squares in range.
  const Vector scale = hn::IfThenElse(huge, all(0x1p-70F), hn::IfThenElse(tiny, all(0x1p90F), all(1)));
  x = x * scale;
  y = y * scale;
  return hn::Sqrt(hn::MulAdd(x, x, y * y)) / scale;
}

/// atan in degrees on [0, 1]: a minimax fit within 1.6e-5 degrees, in a form that is exact at both ends.
HWY_INLINE Vector octant_degrees(Vector ratio) {
  const Vector squared = ratio * ratio;
  Vector sum = hn::MulAdd(all(-0.381734375F), squared, all(1.51816253F));
  sum = hn::MulAdd(sum, squared, all(-3.01501037F));
  sum = hn::MulAdd(sum, squared, all(4.55155694F));
  sum = hn::MulAdd(sum, squared, all(-6.79346619F));
  sum = hn::MulAdd(sum, squared, all(12.2955436F));
  return ratio * hn::MulAdd(sum, all(1) - squared, all(45));
}

template <PhaseRange range>
HWY_INLINE Vector phase_degrees(Vector x, Vector y) {
  const Vector across = hn::Abs(x);
  const Vector up = hn::Abs(y);
  const Vector larger = hn::Max(across, up);
  Vector angle = octant_degrees(hn::IfThenElseZero(larger > all(0), hn::Min(across, up) / larger));
  angle = hn::IfThenElse(up > across, all(90) - angle, angle);
  angle = hn::IfThenElse(x < all(0), all(180) - angle, angle);
  if constexpr (range == PhaseRange::centered) {
    return hn::IfThenElse(hn::And(y < all(0), angle < all(180)), all(0) - angle, angle);
  } else {
    const Vector turn = all(range == PhaseRange::full ? 360 : 180);
    angle = hn::IfThenElse(y < all(0), turn - angle, angle);
    return hn::IfThenElseZero(angle < turn, angle);
  }
}

/// `count` is a multiple of the lanes.
template <PhaseRange range>
HWY_NOINLINE void polar_vectors(const float* xs, const float* ys, std::size_t count,
                                const PolarOptions& options, FloatPolar out) {
  const bool l2 = options.norm == MagnitudeNorm::l2;
  const Vector unit = all(options.radians ? 0.0174532925F : 1);
  for (std::size_t i = 0; i < count; i += lanes) {
    const Vector x = hn::LoadU(floats, xs + i);
    const Vector y = hn::LoadU(floats, ys + i);
    if (out.magnitude != nullptr) {
      const Vector magnitude =
          l2 ? hypotenuse(x, y, hn::Max(hn::Abs(x), hn::Abs(y))) : hn::Abs(x) + hn::Abs(y);
      hn::StoreU(magnitude, floats, out.magnitude + i);
    }
    if (out.phase != nullptr) hn::StoreU(phase_degrees<range>(x, y) * unit, floats, out.phase + i);
  }
}

inline void polar(const float* x, const float* y, std::size_t count, const PolarOptions& options,
                  FloatPolar out) {
  const auto vectors = options.range == PhaseRange::full   ? polar_vectors<PhaseRange::full>
                       : options.range == PhaseRange::half ? polar_vectors<PhaseRange::half>
                                                           : polar_vectors<PhaseRange::centered>;
  const std::size_t whole = count / lanes * lanes;
  vectors(x, y, whole, options, out);
  if (whole == count) return;
  const std::size_t bytes = (count - whole) * sizeof(float);
  float tail[4][lanes] = {};
  std::memcpy(tail[0], x + whole, bytes);
  std::memcpy(tail[1], y + whole, bytes);
  vectors(tail[0], tail[1], lanes, options, {tail[2], tail[3]});
  if (out.magnitude != nullptr) std::memcpy(out.magnitude + whole, tail[2], bytes);
  if (out.phase != nullptr) std::memcpy(out.phase + whole, tail[3], bytes);
}

/// Smooths the lines in `even` and differentiates those in `odd`; both list 2 * radius + 1 of them. The last
/// vector overlaps the one before it, so `width` is at least the lanes.
template <std::size_t radius>
HWY_INLINE void apply_taps(const float* const* even, const float* const* odd, std::size_t width,
                           const GradientTaps& taps, float* smoothed, float* sloped) {
  const float* even_lines[2 * radius + 1];
  const float* odd_lines[2 * radius + 1];
  Vector smooth[radius + 1];
  Vector slope[radius + 1];
  for (std::size_t i = 0; i <= 2 * radius; ++i) {
    even_lines[i] = even[i];
    odd_lines[i] = odd[i];
    smooth[i / 2] = all(taps.smooth[i / 2]);
    slope[i / 2] = all(taps.slope[i / 2]);
  }
  for (std::size_t start = 0; start < width; start += lanes) {
    const std::size_t x = HWY_MIN(start, width - lanes);
    const auto at = [x](const float* line) HWY_ATTR { return hn::LoadU(floats, line + x); };
    Vector sum = smooth[0] * at(even_lines[radius]);
    Vector difference = all(0);
    HWY_UNROLL(3)
    for (std::size_t tap = 1; tap <= radius; ++tap) {
      sum = hn::MulAdd(smooth[tap], at(even_lines[radius + tap]) + at(even_lines[radius - tap]), sum);
      difference =
          hn::MulAdd(slope[tap], at(odd_lines[radius + tap]) - at(odd_lines[radius - tap]), difference);
    }
    hn::StoreU(sum, floats, smoothed + x);
    hn::StoreU(difference, floats, sloped + x);
  }
}

template <std::size_t radius>
HWY_FLATTEN void gradient_row(const float* const* rows, std::size_t width, const GradientTaps& taps,
                              float* scratch, float* gx, float* gy) {
  float* smoothed = scratch + radius;
  float* sloped = smoothed + width + 2 * radius;
  apply_taps<radius>(rows, rows, width, taps, smoothed, sloped);
  mirror_margins(smoothed, width, radius);
  mirror_margins(sloped, width, radius);
  const float* shifted_smoothed[2 * radius + 1];
  const float* shifted_sloped[2 * radius + 1];
  for (std::size_t i = 0; i <= 2 * radius; ++i) {
    shifted_smoothed[i] = smoothed - radius + i;
    shifted_sloped[i] = sloped - radius + i;
  }
  apply_taps<radius>(shifted_sloped, shifted_smoothed, width, taps, gy, gx);
}

inline void any_gradient_row(const float* const* rows, std::size_t width, const GradientTaps& taps,
                             float* scratch, float* gx, float* gy) {
  switch (width >= lanes ? taps.radius() : 0) {
    case 1:
      return gradient_row<1>(rows, width, taps, scratch, gx, gy);
    case 2:
      return gradient_row<2>(rows, width, taps, scratch, gx, gy);
    case 3:
      return gradient_row<3>(rows, width, taps, scratch, gx, gy);
    default:
      return phasor::gradient_row(rows, width, taps, scratch, gx, gy);
  }
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

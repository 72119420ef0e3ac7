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

using Vector = VectorOf<float>;
inline constexpr auto floats = tag<float>;
inline constexpr std::size_t lanes = lanes_of<float>;

HWY_INLINE Vector all(float value) { return every(value); }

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

/// The smaller of |x| and |y| over the larger.
HWY_INLINE Vector octant_ratio(Vector x, Vector y) {
  const Vector larger = hn::Max(hn::Abs(x), hn::Abs(y));
  return hn::IfThenElseZero(larger > all(0), hn::Min(hn::Abs(x), hn::Abs(y)) / larger);
}

/// Reflects an angle from the first octant to that of (x, y).
template <PhaseRange range>
HWY_INLINE Vector in_quadrant(Vector angle, Vector x, Vector y) {
  angle = hn::IfThenElse(hn::Abs(y) > hn::Abs(x), all(90) - angle, angle);
  angle = hn::IfThenElse(x < all(0), all(180) - angle, angle);
  if constexpr (range == PhaseRange::centered) {
    return hn::IfThenElse(hn::And(y < all(0), angle < all(180)), all(0) - angle, angle);
  } else {
    const Vector turn = all(range == PhaseRange::full ? 360 : 180);
    angle = hn::IfThenElse(y < all(0), turn - angle, angle);
    return hn::IfThenElseZero(angle < turn, angle);
  }
}

/// `count` is a multiple of the lanes. One long chain of dependent steps would leave the processor waiting,
/// so each step has a short loop of its own, over a block that stays in the cache.
template <PhaseRange range>
HWY_NOINLINE void polar_vectors(const float* xs, const float* ys, std::size_t count,
                                const PolarOptions& options, FloatPolar out) {
  constexpr std::size_t block = 256;
  const bool l2 = options.norm == MagnitudeNorm::l2;
  const Vector unit = all(options.radians ? 0.0174532925F : 1);
  HWY_ALIGN float angles[block];
  for (std::size_t start = 0; start < count; start += block, xs += block, ys += block) {
    const std::size_t size = HWY_MIN(block, count - start);
    const bool both = out.magnitude != nullptr && out.phase != nullptr;
    for (std::size_t i = 0; i < size; i += lanes) {
      const Vector x = hn::LoadU(floats, xs + i);
      const Vector y = hn::LoadU(floats, ys + i);
      if (out.phase != nullptr) hn::Store(octant_ratio(x, y), floats, angles + i);
      if (out.magnitude == nullptr) continue;
      const Vector magnitude =
          l2 ? hypotenuse(x, y, hn::Max(hn::Abs(x), hn::Abs(y))) : hn::Abs(x) + hn::Abs(y);
      hn::StoreU(magnitude, floats, out.magnitude + start + i);
    }
    if (out.phase == nullptr) continue;
    for (std::size_t i = 0; i < size; i += lanes) {
      // This loop leaves the memory idle, so it fetches where the next block will go.
      __builtin_prefetch(out.phase + start + i + block, 1);
      if (both) __builtin_prefetch(out.magnitude + start + i + block, 1);
      hn::Store(octant_degrees(hn::Load(floats, angles + i)), floats, angles + i);
    }
    for (std::size_t i = 0; i < size; i += lanes) {
      const Vector angle = in_quadrant<range>(hn::Load(floats, angles + i), hn::LoadU(floats, xs + i),
                                              hn::LoadU(floats, ys + i));
      hn::StoreU(angle * unit, floats, out.phase + start + i);
    }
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
                              const GradientLines<float>& lines) {
  float* smoothed = lines.smoothed;
  float* sloped = lines.sloped;
  apply_taps<radius>(rows, rows, width, taps, smoothed, sloped);
  mirror_margins(smoothed, width, radius);
  mirror_margins(sloped, width, radius);
  const float* shifted_smoothed[2 * radius + 1];
  const float* shifted_sloped[2 * radius + 1];
  for (std::size_t i = 0; i <= 2 * radius; ++i) {
    shifted_smoothed[i] = smoothed - radius + i;
    shifted_sloped[i] = sloped - radius + i;
  }
  apply_taps<radius>(shifted_sloped, shifted_smoothed, width, taps, lines.gy, lines.gx);
}

/// Three taps need so few loads that going through the lines in between would only add to them.
HWY_FLATTEN inline void three_tap_gradient_row(const float* const* rows, std::size_t width,
                                               const GradientTaps& taps, const GradientLines<float>& lines) {
  const float* above = rows[0];
  const float* middle = rows[1];
  const float* below = rows[2];
  float* gx = lines.gx;
  float* gy = lines.gy;
  const float centre = taps.smooth[0] * taps.slope[1];
  const float side = taps.smooth[1] * taps.slope[1];
  for (std::size_t start = 0; start < width - 1; start += lanes) {
    const std::size_t x = HWY_MAX(1, HWY_MIN(start, width - 1 - lanes));
    const auto at = [x](const float* row, int offset)
                        HWY_ATTR { return hn::LoadU(floats, row + x + offset); };
    const Vector across = (at(above, 1) - at(above, -1)) + (at(below, 1) - at(below, -1));
    const Vector down = (at(below, -1) - at(above, -1)) + (at(below, 1) - at(above, 1));
    hn::StoreU(hn::MulAdd(all(centre), at(middle, 1) - at(middle, -1), all(side) * across), floats, gx + x);
    hn::StoreU(hn::MulAdd(all(centre), at(below, 0) - at(above, 0), all(side) * down), floats, gy + x);
    __builtin_prefetch(below + width + x, 0, 2);  // most often the next row
  }
  // At a mirrored edge both neighbours are the same column.
  for (const auto& [edge, inner] : {std::pair<std::size_t, std::size_t>(0, 1), {width - 1, width - 2}}) {
    gx[edge] = 0;
    gy[edge] = centre * (below[edge] - above[edge]) + 2 * side * (below[inner] - above[inner]);
  }
}

inline void any_gradient_row(const float* const* rows, std::size_t width, const GradientTaps& taps,
                             const GradientLines<float>& lines) {
  switch (width >= lanes + 2 ? taps.radius() : 0) {
    case 1:
      return three_tap_gradient_row(rows, width, taps, lines);
    case 2:
      return gradient_row<2>(rows, width, taps, lines);
    case 3:
      return gradient_row<3>(rows, width, taps, lines);
    default:
      return phasor::gradient_row(rows, width, taps, lines);
  }
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

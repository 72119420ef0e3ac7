// Real rows and complex columns, one in each lane. Compiled once for each instruction set.
#if defined(PHASOR_FFT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PHASOR_FFT_INL
#undef PHASOR_FFT_INL
#else
#define PHASOR_FFT_INL
#endif

#include <cstring>

#include "backends/simd/butterflies-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace phasor::simd::HWY_NAMESPACE {

/// Bin k of a real row, from bins k and n - k of its even samples packed with its odd ones.
HWY_INLINE Lanes untangled(const Lanes& bin, const Lanes& mirror, const Complex& half_root) {
  const Lanes odd = rotated({bin.im + mirror.im, mirror.re - bin.re}, half_root);
  return add_scaled(odd, 0.5F, {bin.re + mirror.re, bin.im - mirror.im});
}

HWY_FLATTEN inline void forward_even_rows(const Plan& plan, const float* const* in, float* const* out,
                                          float* work) {
  const std::size_t n = plan.length;
  const std::uint32_t* slots = plan.slots.data();
  const Complex* roots = plan.half_roots.data();
  read_rows(in, 2 * n, [=](std::size_t j, const Lanes& z) HWY_ATTR { store(z, work + slots[j] * element); });
  transform(plan, work);
  write_rows(out, 2 * n, [=](std::size_t k) HWY_ATTR {
    const Lanes z = load(work + k * element);
    return k == 0 ? Lanes{z.re + z.im, z.re - z.im} : untangled(z, load(work + (n - k) * element), roots[k]);
  });
}

HWY_FLATTEN inline void inverse_even_rows(const Plan& plan, const float* const* in, float* const* out,
                                          float* work) {
  const std::size_t n = plan.length;
  float* conjugates = work + plan.work_size() * element;
  read_rows(in, 2 * n + 2, [=](std::size_t k, const Lanes& z) HWY_ATTR {
    store({z.re, k == 0 || k == n ? all(0) : hn::Neg(z.im)}, conjugates + k * element);
  });
  // On conjugates, untangling runs backwards, and halves.
  for (std::size_t k = 0; k < n; ++k) {
    const Lanes z =
        untangled(load(conjugates + k * element), load(conjugates + (n - k) * element), plan.half_roots[k]);
    store(add(z, z), work + plan.slots[k] * element);
  }
  transform(plan, work);
  write_rows(out, 2 * n, [=](std::size_t j) HWY_ATTR {
    const Lanes z = load(work + j * element);
    return Lanes{z.re, hn::Neg(z.im)};
  });
}

HWY_FLATTEN inline void forward_odd_rows(const Plan& plan, const float* const* in, float* const* out,
                                         bool paired, float* work) {
  // The first rows are the real parts and the second rows the imaginary parts; symmetry separates them.
  const std::size_t n = plan.length;
  const std::uint32_t* slots = plan.slots.data();
  for (std::size_t j = 0; !paired && j < n; ++j) hn::Store(all(0), floats, work + j * element + lanes);
  for (std::size_t part = 0; part <= (paired ? lanes : 0); part += lanes) {
    read_rows(in + part, n, [=](std::size_t j, const Lanes& samples) HWY_ATTR {
      hn::Store(samples.re, floats, work + slots[2 * j] * element + part);
      if (2 * j + 1 < n) hn::Store(samples.im, floats, work + slots[2 * j + 1] * element + part);
    });
  }
  transform(plan, work);
  for (std::size_t part = 0; part <= (paired ? lanes : 0); part += lanes) {
    write_rows(out + part, n + 1, [=](std::size_t k) HWY_ATTR {
      const Lanes z = load(work + k * element);
      const Lanes mirror = load(work + (k == 0 ? 0 : n - k) * element);
      const Lanes twice =
          part == 0 ? Lanes{z.re + mirror.re, z.im - mirror.im} : Lanes{z.im + mirror.im, mirror.re - z.re};
      return Lanes{twice.re * all(0.5F), twice.im * all(0.5F)};
    });
  }
}

HWY_FLATTEN inline void inverse_odd_rows(const Plan& plan, const float* const* in, float* const* out,
                                         float* work) {
  const std::size_t n = plan.length;
  const std::uint32_t* slots = plan.slots.data();
  read_rows(in, n + 1, [=](std::size_t k, const Lanes& z) HWY_ATTR {
    store({z.re, k == 0 ? all(0) : hn::Neg(z.im)}, work + slots[k] * element);
    if (k > 0) store(z, work + slots[n - k] * element);
  });
  transform(plan, work);
  write_rows(out, n, [=](std::size_t j) HWY_ATTR {
    return Lanes{load(work + 2 * j * element).re,
                 2 * j + 1 < n ? load(work + (2 * j + 1) * element).re : all(0)};
  });
}

/// `vectors` is how many of them a row of the strip fills, or 0 for the ragged strip at the right edge.
template <bool inverse, std::size_t vectors>
HWY_INLINE void transform_columns(const Plan& plan, float* corner, std::size_t stride, std::size_t count,
                                  float* work) {
  constexpr std::size_t rows_ahead = 12;
  const std::size_t n = plan.length;
  const std::uint32_t* slots = plan.slots.data();
  const std::size_t whole = vectors > 0 ? vectors : count / lanes;
  const std::size_t tail_bytes = vectors > 0 ? 0 : count % lanes * sizeof(Complex);
  const std::size_t buffer = (plan.work_size() | 1) * element;  // odd, to spread the buffers over cache sets
  const auto take = [](const float* from, float* to) HWY_ATTR {
    const Lanes z = regrouped(hn::LoadU(floats, from), hn::LoadU(floats, from + lanes));
    store(inverse ? swapped(z) : z, to);
  };
  const auto give = [](const float* from, float* to) HWY_ATTR {
    const Lanes z = load(from);
    const Lanes interleaved = inverse ? regrouped(z.im, z.re) : regrouped(z.re, z.im);
    hn::StoreU(interleaved.re, floats, to);
    hn::StoreU(interleaved.im, floats, to + lanes);
  };
  const auto prefetch = [=](std::size_t y) HWY_ATTR {
    if (vectors == 1 || y >= n) return;
    for (std::size_t x = 0; x <= whole * element; x += 16) __builtin_prefetch(corner + y * stride + x);
  };
  HWY_ALIGN float tail[element] = {};

  for (std::size_t y = 0; y < n; ++y) {
    const float* row = corner + y * stride;
    float* slot = work + slots[y] * element;
    prefetch(y + rows_ahead);
    for (std::size_t i = 0; i < whole; ++i) take(row + i * element, slot + i * buffer);
    if (tail_bytes == 0) continue;
    std::memcpy(tail, row + whole * element, tail_bytes);
    take(tail, slot + whole * buffer);
  }
  for (std::size_t i = 0; i * lanes < count; ++i) transform(plan, work + i * buffer);
  for (std::size_t y = 0; y < n; ++y) {
    float* row = corner + y * stride;
    const float* bin = work + y * element;
    prefetch(y + rows_ahead);
    for (std::size_t i = 0; i < whole; ++i) give(bin + i * buffer, row + i * element);
    if (tail_bytes == 0) continue;
    give(bin + whole * buffer, tail);
    std::memcpy(row + whole * element, tail, tail_bytes);
  }
}

template <bool inverse>
HWY_INLINE void transform_strip(const Plan& plan, float* corner, std::size_t stride, std::size_t count,
                                float* work) {
  if (count == lanes) return transform_columns<inverse, 1>(plan, corner, stride, count, work);
  if (count == wide_strip)
    return transform_columns<inverse, wide_strip / lanes>(plan, corner, stride, count, work);
  transform_columns<inverse, 0>(plan, corner, stride, count, work);
}

HWY_FLATTEN inline void columns(const Plan& plan, Complex* corner, std::size_t stride, std::size_t count,
                                bool inverse, float* work) {
  auto* values = reinterpret_cast<float*>(corner);
  if (inverse) return transform_strip<true>(plan, values, 2 * stride, count, work);
  transform_strip<false>(plan, values, 2 * stride, count, work);
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

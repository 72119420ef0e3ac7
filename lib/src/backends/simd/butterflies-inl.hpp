// The complex transform of a work buffer. Compiled once for each instruction set.
#if defined(PHASOR_BUTTERFLIES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PHASOR_BUTTERFLIES_INL
#undef PHASOR_BUTTERFLIES_INL
#else
#define PHASOR_BUTTERFLIES_INL
#endif

#include "backends/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace phasor::simd::HWY_NAMESPACE {

HWY_INLINE void butterfly4(Lanes& a, Lanes& b, Lanes& c, Lanes& d) {
  const Lanes even_sum = add(a, c);
  const Lanes even_difference = sub(a, c);
  const Lanes odd_sum = add(b, d);
  const Lanes odd_difference = sub(b, d);
  a = add(even_sum, odd_sum);
  b = sub_i(even_difference, odd_difference);
  c = sub(even_sum, odd_sum);
  d = add_i(even_difference, odd_difference);
}

/// cos and sin of 2πk/radix, from k = 1 to half the radix.
template <std::size_t radix>
inline constexpr float odd_roots[radix / 2][2] = {};
template <>
inline constexpr float odd_roots<3>[1][2] = {{-0.5F, 0.866025404F}};
template <>
inline constexpr float odd_roots<5>[2][2] = {{0.309016994F, 0.951056516F}, {-0.809016994F, 0.587785252F}};
template <>
inline constexpr float odd_roots<7>[3][2] = {
    {0.623489802F, 0.781831482F}, {-0.222520934F, 0.974927912F}, {-0.900968868F, 0.433883739F}};

/// One small transform: reads its legs through in(q), and all of them before it writes any through out(k, z).
template <std::size_t radix, class In, class Out>
HWY_INLINE void butterfly(const In& in, const Out& out) {
  if constexpr (radix == 2) {
    const Lanes a = in(0);
    const Lanes b = in(1);
    out(0, add(a, b));
    out(1, sub(a, b));
  } else if constexpr (radix == 4) {
    Lanes z[4] = {in(0), in(1), in(2), in(3)};
    butterfly4(z[0], z[1], z[2], z[3]);
    HWY_UNROLL(4)
    for (std::size_t k = 0; k < 4; ++k) out(k, z[k]);
  } else if constexpr (radix == 8) {
    constexpr float root_half = 0.707106781F;
    Lanes odd[4] = {in(1), in(3), in(5), in(7)};
    butterfly4(odd[0], odd[1], odd[2], odd[3]);
    odd[1] = sub_i(odd[1], odd[1]);
    odd[3] = add_i(odd[3], odd[3]);
    Lanes even[4] = {in(0), in(2), in(4), in(6)};
    butterfly4(even[0], even[1], even[2], even[3]);
    out(0, add(even[0], odd[0]));
    out(4, sub(even[0], odd[0]));
    out(1, add_scaled(even[1], root_half, odd[1]));
    out(5, add_scaled(even[1], -root_half, odd[1]));
    out(2, sub_i(even[2], odd[2]));
    out(6, add_i(even[2], odd[2]));
    out(3, add_scaled(even[3], -root_half, odd[3]));
    out(7, add_scaled(even[3], root_half, odd[3]));
  } else {
    // Legs q and radix - q share their cosine, and their sine but for its sign.
    constexpr std::size_t half = radix / 2;
    const Lanes first = in(0);
    Lanes total = first;
    Lanes sums[half];
    Lanes differences[half];
    HWY_UNROLL(3)
    for (std::size_t q = 0; q < half; ++q) {
      const Lanes a = in(q + 1);
      const Lanes b = in(radix - 1 - q);
      sums[q] = add(a, b);
      differences[q] = sub(a, b);
      total = add(total, sums[q]);
    }
    out(0, total);
    HWY_UNROLL(3)
    for (std::size_t k = 1; k <= half; ++k) {
      const Vector first_sine = all(odd_roots<radix>[k - 1][1]);
      Lanes cosines = add_scaled(first, odd_roots<radix>[k - 1][0], sums[0]);
      Lanes sines{differences[0].re * first_sine, differences[0].im * first_sine};
      HWY_UNROLL(2)
      for (std::size_t q = 1; q < half; ++q) {
        const std::size_t turn = (q + 1) * k % radix;
        const float* root = odd_roots<radix>[(turn <= half ? turn : radix - turn) - 1];
        cosines = add_scaled(cosines, root[0], sums[q]);
        sines = add_scaled(sines, turn <= half ? root[1] : -root[1], differences[q]);
      }
      out(k, sub_i(cosines, sines));
      out(radix - k, add_i(cosines, sines));
    }
  }
}

template <std::size_t radix>
HWY_NOINLINE HWY_FLATTEN void run_pass(const Pass& pass, float* data, std::size_t count) {
  const std::size_t leg = pass.span * element;
  const Complex* const first_twiddles = pass.twiddles.data();
  for (float* block = data; block < data + count * element; block += radix * leg) {
    float* at = block;
    const auto out = [&](std::size_t k, const Lanes& z) HWY_ATTR { store(z, at + k * leg); };
    butterfly<radix>([&](std::size_t q) HWY_ATTR { return load(at + q * leg); }, out);
    const Complex* twiddles = first_twiddles;
    for (at += element; at < block + leg; at += element, twiddles += radix - 1) {
      butterfly<radix>(
          [&](std::size_t q)
              HWY_ATTR { return q == 0 ? load(at) : rotated(load(at + q * leg), twiddles[q - 1]); },
          out);
    }
  }
}

HWY_INLINE void run_pass(const Pass& pass, float* data, std::size_t count) {
  switch (pass.radix) {
    case 2:
      return run_pass<2>(pass, data, count);
    case 3:
      return run_pass<3>(pass, data, count);
    case 4:
      return run_pass<4>(pass, data, count);
    case 5:
      return run_pass<5>(pass, data, count);
    case 7:
      return run_pass<7>(pass, data, count);
    default:
      return run_pass<8>(pass, data, count);
  }
}

/// Runs the passes from `first` to `last`, finishing each block that fits the first-level cache before the
/// next.
inline void run_passes(const Pass* first, const Pass* last, float* data) {
  constexpr std::size_t cached_elements = (16 << 10) / (element * sizeof(float));
  const std::size_t count = last->span * last->radix;
  if (count <= cached_elements) {
    for (const Pass* pass = first; pass <= last; ++pass) run_pass(*pass, data, count);
    return;
  }
  for (std::size_t q = 0; q < last->radix; ++q) run_passes(first, last - 1, data + q * last->span * element);
  run_pass(*last, data, count);
}

/// Transforms a work buffer that was filled by plan.slots.
inline void transform(const Plan& plan, float* work) {
  if (!plan.padded) {
    if (!plan.passes.empty()) run_passes(&plan.passes.front(), &plan.passes.back(), work);
    return;
  }
  const Plan& padded = *plan.padded;
  const std::size_t n = plan.length;
  const std::size_t length = padded.length;
  const std::uint32_t* slots = padded.slots.data();
  const Complex* chirp = plan.chirp.data();
  const Complex* spectrum = plan.chirp_spectrum.data();
  float* signal = work + n * element;
  float* product = signal + length * element;
  for (std::size_t j = 0; j < n; ++j)
    store(rotated(load(work + j * element), chirp[j]), signal + slots[j] * element);
  for (std::size_t j = n; j < length; ++j) store({all(0), all(0)}, signal + slots[j] * element);
  transform(padded, signal);
  for (std::size_t k = 0; k < length; ++k) {
    store(swapped(rotated(load(signal + k * element), spectrum[k])), product + slots[k] * element);
  }
  transform(padded, product);
  for (std::size_t k = 0; k < n; ++k)
    store(rotated(swapped(load(product + k * element)), chirp[k]), work + k * element);
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

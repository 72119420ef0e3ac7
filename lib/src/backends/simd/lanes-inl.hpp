// Complex vectors, and their way between memory and lanes. Compiled once for each instruction set.
#if defined(PHASOR_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PHASOR_LANES_INL
#undef PHASOR_LANES_INL
#else
#define PHASOR_LANES_INL
#endif

#include <hwy/highway.h>

#include "backends/simd/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace phasor::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, max_lanes>;
using Vector = hn::Vec<Floats>;
inline constexpr Floats floats;
inline constexpr std::size_t lanes = hn::MaxLanes(floats);
/// The floats in one element of a work buffer.
inline constexpr std::size_t element = 2 * lanes;

/// One complex number in each lane.
struct Lanes {
  // Written out, because GCC would compile implicit constructors without this target's instructions.
  HWY_INLINE Lanes() : re(hn::Zero(floats)), im(re) {}
  HWY_INLINE Lanes(Vector real, Vector imaginary) : re(real), im(imaginary) {}

  Vector re;
  Vector im;
};

HWY_INLINE Vector all(float value) { return hn::Set(floats, value); }
HWY_INLINE Lanes load(const float* at) { return {hn::Load(floats, at), hn::Load(floats, at + lanes)}; }
HWY_INLINE void store(const Lanes& z, float* at) {
  hn::Store(z.re, floats, at);
  hn::Store(z.im, floats, at + lanes);
}

HWY_INLINE Lanes add(const Lanes& a, const Lanes& b) { return {a.re + b.re, a.im + b.im}; }
HWY_INLINE Lanes sub(const Lanes& a, const Lanes& b) { return {a.re - b.re, a.im - b.im}; }
/// a + ib and a - ib.
HWY_INLINE Lanes add_i(const Lanes& a, const Lanes& b) { return {a.re - b.im, a.im + b.re}; }
HWY_INLINE Lanes sub_i(const Lanes& a, const Lanes& b) { return {a.re + b.im, a.im - b.re}; }
/// a + factor * b.
HWY_INLINE Lanes add_scaled(const Lanes& a, float factor, const Lanes& b) {
  return {hn::MulAdd(all(factor), b.re, a.re), hn::MulAdd(all(factor), b.im, a.im)};
}
/// Swapping the parts before and after a forward transform inverts it.
HWY_INLINE Lanes swapped(const Lanes& z) { return {z.im, z.re}; }

HWY_INLINE Lanes rotated(const Lanes& z, const Complex& factor) {
  const Vector re = all(factor.real());
  const Vector im = all(factor.imag());
  return {hn::NegMulAdd(z.im, im, z.re * re), hn::MulAdd(z.re, im, z.im * re)};
}

/// Turns two vectors of interleaved complex numbers into Lanes, and back. The numbers are shuffled among the
/// lanes, which does not matter because lanes never mix.
HWY_INLINE Lanes regrouped(Vector first, Vector second) {
  return {hn::OddEven(hn::DupEven(second), first), hn::OddEven(second, hn::DupOdd(first))};
}

/// Four floats from every fourth row.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, const float* const* rows, std::size_t x) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    return hn::LoadU(tag, rows[0] + x);
  } else {
    constexpr hn::Half<Tag> half;
    return hn::Combine(tag, load_blocks(half, rows + hn::MaxLanes(half), x), load_blocks(half, rows, x));
  }
}

template <class Tag>
HWY_INLINE void store_blocks(hn::Vec<Tag> values, Tag tag, float* const* rows, std::size_t x) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    hn::StoreU(values, tag, rows[0] + x);
  } else {
    constexpr hn::Half<Tag> half;
    store_blocks(hn::LowerHalf(half, values), half, rows, x);
    store_blocks(hn::UpperHalf(half, values), half, rows + hn::MaxLanes(half), x);
  }
}

/// Transposes the 4x4 matrix in each 128-bit block.
HWY_INLINE void transpose_blocks(Vector& a, Vector& b, Vector& c, Vector& d) {
  const Vector ac_low = hn::InterleaveLower(floats, a, c);
  const Vector ac_high = hn::InterleaveUpper(floats, a, c);
  const Vector bd_low = hn::InterleaveLower(floats, b, d);
  const Vector bd_high = hn::InterleaveUpper(floats, b, d);
  a = hn::InterleaveLower(floats, ac_low, bd_low);
  b = hn::InterleaveUpper(floats, ac_low, bd_low);
  c = hn::InterleaveLower(floats, ac_high, bd_high);
  d = hn::InterleaveUpper(floats, ac_high, bd_high);
}

/// Gives each row a lane: calls put(j, values) with floats 2j and 2j + 1 of every row. An odd `count` ends
/// in a zero.
template <class Put>
HWY_INLINE void read_rows(const float* const* row_list, std::size_t count, const Put& put) {
  const float* rows[lanes];  // a copy that stores cannot alias
  for (std::size_t lane = 0; lane < lanes; ++lane) rows[lane] = row_list[lane];
  std::size_t x = 0;
  for (; x + 4 <= count; x += 4) {
    Lanes first{load_blocks(floats, rows, x), load_blocks(floats, rows + 1, x)};
    Lanes second{load_blocks(floats, rows + 2, x), load_blocks(floats, rows + 3, x)};
    transpose_blocks(first.re, first.im, second.re, second.im);
    put(x / 2, first);
    put(x / 2 + 1, second);
  }
  for (; x < count; x += 2) {
    HWY_ALIGN float tail[element];
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      tail[lane] = rows[lane][x];
      tail[lanes + lane] = x + 1 < count ? rows[lane][x + 1] : 0;
    }
    put(x / 2, load(tail));
  }
}

/// The reverse: get(j) gives floats 2j and 2j + 1 of every row.
template <class Get>
HWY_INLINE void write_rows(float* const* row_list, std::size_t count, const Get& get) {
  float* rows[lanes];
  for (std::size_t lane = 0; lane < lanes; ++lane) rows[lane] = row_list[lane];
  std::size_t x = 0;
  for (; x + 4 <= count; x += 4) {
    Lanes first = get(x / 2);
    Lanes second = get(x / 2 + 1);
    transpose_blocks(first.re, first.im, second.re, second.im);
    store_blocks(first.re, floats, rows, x);
    store_blocks(first.im, floats, rows + 1, x);
    store_blocks(second.re, floats, rows + 2, x);
    store_blocks(second.im, floats, rows + 3, x);
  }
  for (; x < count; x += 2) {
    HWY_ALIGN float tail[element];
    store(get(x / 2), tail);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      rows[lane][x] = tail[lane];
      if (x + 1 < count) rows[lane][x + 1] = tail[lanes + lane];
    }
  }
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

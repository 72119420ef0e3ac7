// Complex vectors. Compiled once for each instruction set.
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

template <class T>
inline constexpr hn::ScalableTag<T> tag;
template <class T>
using VectorOf = hn::Vec<hn::ScalableTag<T>>;
template <class T>
inline constexpr std::size_t lanes_of = hn::MaxLanes(tag<T>);
/// The floats or doubles in one element of a work buffer.
template <class T>
inline constexpr std::size_t element = 2 * lanes_of<T>;

/// One complex number in each lane.
template <class T>
struct Lanes {
  // Written out, because GCC would compile implicit constructors without this target's instructions.
  HWY_INLINE Lanes() : re(hn::Zero(tag<T>)), im(re) {}
  HWY_INLINE Lanes(VectorOf<T> real, VectorOf<T> imaginary) : re(real), im(imaginary) {}

  VectorOf<T> re;
  VectorOf<T> im;
};

template <class T>
HWY_INLINE VectorOf<T> every(T value) {
  return hn::Set(tag<T>, value);
}
template <class T>
HWY_INLINE Lanes<T> load(const T* at) {
  return {hn::Load(tag<T>, at), hn::Load(tag<T>, at + lanes_of<T>)};
}
template <class T>
HWY_INLINE void store(const Lanes<T>& z, T* at) {
  hn::Store(z.re, tag<T>, at);
  hn::Store(z.im, tag<T>, at + lanes_of<T>);
}

template <class T>
HWY_INLINE Lanes<T> load_unaligned(const T* at) {
  return {hn::LoadU(tag<T>, at), hn::LoadU(tag<T>, at + lanes_of<T>)};
}
template <class T>
HWY_INLINE void store_unaligned(const Lanes<T>& z, T* at) {
  hn::StoreU(z.re, tag<T>, at);
  hn::StoreU(z.im, tag<T>, at + lanes_of<T>);
}

/// Keeps the compiler from seeing how an address was found. It would work out each of those near it afresh,
/// or all of them before the loop, and run out of registers.
template <class Address>
HWY_INLINE Address opaque(Address value) {
  asm("" : "+r"(value));
  return value;
}

/// The addresses of a butterfly's legs, which lie evenly apart. Four legs share a base, from which an x86
/// instruction can reach them.
template <class T, std::size_t count>
class Legs {
 public:
  HWY_INLINE Legs(T* first, std::ptrdiff_t stride)
      : Legs(reinterpret_cast<std::uintptr_t>(first), opaque<std::uintptr_t>(stride * sizeof(T))) {}

  HWY_INLINE T* operator[](std::size_t leg) const {
    const std::uintptr_t base = leg < 4 ? base0_ : leg < 8 ? base4_ : leg < 12 ? base8_ : base12_;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<T*>(base + (leg % 4 == 3 ? three_ : leg % 4 * bytes_));
  }

  /// Prefetches `size` values, so many bytes after each leg.
  template <Cache level, std::size_t size>
  HWY_INLINE void prefetch_after(std::ptrdiff_t bytes) const {
    const Legs later(base0_ + bytes, bytes_);
    HWY_UNROLL(16)
    for (std::size_t leg = 0; leg < count; ++leg) {
      prefetch<level>(later[leg], 0);
      if (size * sizeof(T) > cpu::cache_line_bytes) prefetch<level>(later[leg], cpu::cache_line_bytes);
    }
  }

 private:
  HWY_INLINE Legs(std::uintptr_t first, std::uintptr_t bytes)
      : bytes_(bytes),
        three_(count > 3 ? opaque(3 * bytes) : 0),
        base0_(opaque(first)),
        base4_(count > 4 ? opaque(base0_ + 4 * bytes) : 0),
        base8_(count > 8 ? opaque(base0_ + 8 * bytes) : 0),
        base12_(count > 12 ? opaque(base4_ + 8 * bytes) : 0) {}

  std::uintptr_t bytes_;
  std::uintptr_t three_;
  std::uintptr_t base0_;
  std::uintptr_t base4_;
  std::uintptr_t base8_;
  std::uintptr_t base12_;
};

template <class T>
HWY_INLINE Lanes<T> add(const Lanes<T>& a, const Lanes<T>& b) {
  return {a.re + b.re, a.im + b.im};
}
template <class T>
HWY_INLINE Lanes<T> sub(const Lanes<T>& a, const Lanes<T>& b) {
  return {a.re - b.re, a.im - b.im};
}
/// a + ib and a - ib.
template <class T>
HWY_INLINE Lanes<T> add_i(const Lanes<T>& a, const Lanes<T>& b) {
  return {a.re - b.im, a.im + b.re};
}
template <class T>
HWY_INLINE Lanes<T> sub_i(const Lanes<T>& a, const Lanes<T>& b) {
  return {a.re + b.im, a.im - b.re};
}
template <class T>
HWY_INLINE Lanes<T> scaled(const Lanes<T>& z, VectorOf<T> factor) {
  return {z.re * factor, z.im * factor};
}
/// a + factor * b.
template <class T>
HWY_INLINE Lanes<T> add_scaled(const Lanes<T>& a, double factor, const Lanes<T>& b) {
  const auto by = every(static_cast<T>(factor));
  return {hn::MulAdd(by, b.re, a.re), hn::MulAdd(by, b.im, a.im)};
}
template <class T>
HWY_INLINE Lanes<T> sub_scaled(const Lanes<T>& a, double factor, const Lanes<T>& b) {
  const auto by = every(static_cast<T>(factor));
  return {hn::NegMulAdd(by, b.re, a.re), hn::NegMulAdd(by, b.im, a.im)};
}
template <class T>
HWY_INLINE Lanes<T> conjugate(const Lanes<T>& z) {
  return {z.re, hn::Neg(z.im)};
}

template <class T>
HWY_INLINE Lanes<T> rotated(const Lanes<T>& z, const Lanes<T>& by) {
  return {hn::NegMulAdd(z.im, by.im, z.re * by.re), hn::MulAdd(z.re, by.im, z.im * by.re)};
}
template <class T>
HWY_INLINE Lanes<T> rotated(const Lanes<T>& z, const std::complex<T>& by) {
  return rotated(z, Lanes<T>{every(by.real()), every(by.imag())});
}
/// The product with the conjugate of `by`.
template <class T>
HWY_INLINE Lanes<T> rotated_back(const Lanes<T>& z, const Lanes<T>& by) {
  return {hn::MulAdd(z.im, by.im, z.re * by.re), hn::NegMulAdd(z.re, by.im, z.im * by.re)};
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

// Columns, one in each lane. Compiled once for each instruction set.
#if defined(PHASOR_COLUMNS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PHASOR_COLUMNS_INL
#undef PHASOR_COLUMNS_INL
#else
#define PHASOR_COLUMNS_INL
#endif

#include "backends/simd/passes-inl.hpp"
#include "backends/simd/shuffles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace phasor::simd::HWY_NAMESPACE {

/// Columns in memory, as vectors side by side. All sizes count floats or doubles.
template <class T, bool interleaved>
struct Matrix {
  T* corner;
  std::size_t row_stride;
  std::size_t vector_stride;
  /// Where the last vector starts, which may overlap the one before.
  std::size_t last_vector;

  HWY_INLINE std::size_t start_of(std::size_t vector) const {
    return HWY_MIN(vector * vector_stride, last_vector);
  }
};

template <class T>
HWY_INLINE Matrix<T, true> interleaved_matrix(T* corner, std::size_t stride, std::size_t count) {
  constexpr std::size_t lanes = lanes_of<std::remove_const_t<T>>;
  return {corner, stride, 2 * lanes, 2 * (count - lanes)};
}

/// A work buffer for each vector of columns.
template <class T>
struct Buffers {
  HWY_INLINE Buffers(const LanePlan<T>& plan, std::size_t columns, T* work)
      : data(work), count(divide_up(columns, lanes_of<T>)), stride(plan.work_size() * element<T>) {}
  HWY_INLINE T* operator[](std::size_t vector) const { return data + vector * stride; }

  T* data;
  std::size_t count;
  std::size_t stride;
};

/// Asks the cache for one row of a matrix.
template <class T>
HWY_INLINE void prefetch_row(const Matrix<const T, true>& matrix, std::ptrdiff_t row) {
  constexpr std::size_t cache_line = 64 / sizeof(T);
  const std::size_t size = matrix.last_vector + element<T>;
  for (std::size_t x = 0; x < size; x += cache_line) __builtin_prefetch(matrix.corner + row + x);
  __builtin_prefetch(matrix.corner + row + size - 1);
}

/// The first pass, which reads the matrix. An inverse transform is a forward one of the rows in reverse.
template <std::size_t radix>
struct Gather {
  template <class T, bool interleaved>
  HWY_NOINLINE HWY_FLATTEN static void run(const LanePlan<T>& plan,
                                           const Matrix<const T, interleaved>& source, bool inverse,
                                           const Buffers<T>& target) {
    const Matrix<const T, interleaved> from = source;  // copies that stores cannot alias
    const Buffers<T> work = target;
    const std::uint32_t* slots = plan.slots.data();
    const std::size_t count = plan.length / radix;
    const std::ptrdiff_t step = inverse ? -from.row_stride : from.row_stride;
    const std::ptrdiff_t leg = count * step;
    const std::ptrdiff_t origin = inverse ? plan.length * from.row_stride : 0;
    // The processor does not foresee rows this far apart, and a shorter matrix is in the cache anyway.
    constexpr std::ptrdiff_t ahead = 1 + 15 / radix;
    constexpr std::size_t least_prefetched_length = 512;
    const std::size_t prefetched = plan.length >= least_prefetched_length ? count - ahead : 0;
    for (std::size_t j = 0; j < count; ++j) {
      const std::ptrdiff_t row = origin + j * step;
      if constexpr (interleaved) {
        for (std::ptrdiff_t q = 0; j < prefetched && q < std::ptrdiff_t{radix}; ++q)
          prefetch_row(from, row + ahead * step + q * leg);
      }
      const std::ptrdiff_t first_leg = j == 0 ? 0 : row;
      for (std::size_t vector = 0; vector < work.count; ++vector) {
        const T* column = from.corner + from.start_of(vector);
        T* slot = work[vector] + slots[j] * element<T>;
        butterfly<T, radix>(
            [&](std::ptrdiff_t q) HWY_ATTR {
              const T* at = column + (q == 0 ? first_leg : row + q * leg);
              return interleaved ? load_interleaved(at) : load(at);
            },
            [&](std::size_t k, const Lanes<T>& z) HWY_ATTR { store(z, slot + k * element<T>); });
      }
    }
  }
};

/// The last pass, which writes the matrix.
template <std::size_t radix>
struct Scatter {
  template <class T>
  HWY_NOINLINE HWY_FLATTEN static void run(const Pass<T>& pass, const Buffers<T>& source,
                                           const Matrix<T, true>& target) {
    const Buffers<T> work = source;
    const Matrix<T, true> to = target;
    const std::size_t span = pass.span;
    const auto merge = [&](std::size_t position, const auto& turned) HWY_ATTR {
      for (std::size_t vector = 0; vector < work.count; ++vector) {
        const T* at = work[vector] + position * element<T>;
        T* row = to.corner + to.start_of(vector) + position * to.row_stride;
        butterfly<T, radix>([&](std::size_t q)
                                HWY_ATTR { return turned(q, load(at + q * span * element<T>)); },
                            [&](std::size_t k, const Lanes<T>& z)
                                HWY_ATTR { store_interleaved(z, row + k * span * to.row_stride); });
      }
    };
    merge(0, [](std::size_t, const Lanes<T>& z) HWY_ATTR { return z; });
    const std::complex<T>* twiddles = pass.twiddles.data();
    for (std::size_t position = 1; position < span; ++position, twiddles += radix - 1) {
      merge(position, [&](std::size_t q, const Lanes<T>& z)
                          HWY_ATTR { return q == 0 ? z : rotated(z, twiddles[q - 1]); });
    }
  }
};

template <class T, bool interleaved>
HWY_INLINE void transform_matrix(const LanePlan<T>& plan, const Matrix<const T, interleaved>& from,
                                 bool inverse, Lookahead next, const Buffers<T>& work,
                                 const Matrix<T, true>& to) {
  with_radix<Gather>(plan.passes.front().radix, plan, from, inverse, work);
  for (std::size_t vector = 0; vector < work.count; ++vector) transform(plan, work[vector], &next, 1, 1);
  with_radix<Scatter>(plan.passes.back().radix, plan.passes.back(), work, to);
}

template <class T>
void columns(const LanePlan<T>& plan, const cpu::Columns<T>& columns, bool inverse, Lookahead next, T* work) {
  transform_matrix(plan, interleaved_matrix(columns.from, columns.from_stride, columns.count), inverse, next,
                   Buffers<T>(plan, columns.count, work),
                   interleaved_matrix(columns.to, columns.to_stride, columns.count));
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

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

/// Interleaved columns in memory, as vectors side by side. All sizes count floats or doubles.
template <class T>
struct Matrix {
  static constexpr std::size_t lanes = lanes_of<std::remove_const_t<T>>;

  HWY_INLINE Matrix(T* its_corner, std::size_t stride, std::size_t count)
      : corner(its_corner), row_stride(stride), last_vector(2 * (count - lanes)) {}
  HWY_INLINE std::size_t start_of(std::size_t vector) const {
    return HWY_MIN(vector * 2 * lanes, last_vector);
  }

  T* corner;
  std::size_t row_stride;
  /// Where the last vector starts, which may overlap the one before.
  std::size_t last_vector;
};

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

/// The processor does not foresee rows that lie far apart, and a store that misses the cache holds up all the
/// later ones. So a pass prefetches the rows of a later butterfly, and at its end those of the next strip.
class RowPrefetch {
 public:
  /// The pass has `count` butterflies in each vector of columns, whose rows are `step` apart.
  template <class T>
  HWY_INLINE RowPrefetch(const Matrix<T>& matrix, std::size_t radix, std::size_t count, std::ptrdiff_t step) {
    const std::size_t width = (matrix.last_vector + 2 * matrix.lanes) * sizeof(T);
    const std::size_t ahead = count > 1 && radix * width < bytes_in_flight ? 2 : 1;
    const std::ptrdiff_t row_bytes = step * std::ptrdiff_t{sizeof(T)};
    in_strip_ = count - ahead;
    // The line in which a vector starts has come with the vector to its left.
    near_ = static_cast<std::ptrdiff_t>(ahead) * row_bytes + std::ptrdiff_t{cpu::cache_line_bytes} - 1;
    wrapped_ = near_ - static_cast<std::ptrdiff_t>(count) * row_bytes + static_cast<std::ptrdiff_t>(width);
  }

  /// The bytes from a row of butterfly j to what it prefetches.
  HWY_INLINE std::ptrdiff_t distance(std::size_t j) const { return j < in_strip_ ? near_ : wrapped_; }

 private:
  static constexpr std::size_t bytes_in_flight = 2048;

  std::size_t in_strip_;
  std::ptrdiff_t near_;
  std::ptrdiff_t wrapped_;
};

/// The first pass, which reads the matrix. An inverse transform is a forward one of the rows in reverse.
template <std::size_t radix>
struct FirstPass {
  template <class T>
  HWY_NOINLINE HWY_FLATTEN static void run(const LanePlan<T>& plan, const Matrix<const T>& source,
                                           bool inverse, const Buffers<T>& target, bool prefetches) {
    const Matrix<const T> from = source;  // copies that stores cannot alias
    const Buffers<T> work = target;
    const std::uint32_t* places = plan.places.data();
    const std::size_t count = plan.length / radix;
    const std::ptrdiff_t step = inverse ? -from.row_stride : from.row_stride;
    const std::ptrdiff_t leg = count * step;
    const std::ptrdiff_t origin = inverse ? plan.length * from.row_stride : 0;
    const RowPrefetch prefetch(from, radix, count, step);
    for (std::size_t j = 0; j < count; ++j) {
      T* place = work.data + places[j] * element<T>;
      const std::ptrdiff_t row = origin + j * step;
      for (std::size_t vector = 0; vector < work.count; ++vector, place += work.stride) {
        const T* column = from.corner + from.start_of(vector);
        const Legs<const T, radix> legs(column + row, leg);
        const T* first = j == 0 ? column : legs[0];
        if (prefetches) legs.template prefetch_after<Cache::first, element<T>>(prefetch.distance(j));
        butterfly<T, radix>(
            [&](std::size_t q) HWY_ATTR { return load_interleaved(q == 0 ? first : legs[q]); },
            [&](std::size_t k, const Lanes<T>& z) HWY_ATTR { store(z, place + k * element<T>); });
      }
    }
  }
};

/// The last pass, which writes the matrix.
template <std::size_t radix>
struct LastPass {
  template <class T>
  HWY_NOINLINE HWY_FLATTEN static void run(const Pass<T>& pass, const Buffers<T>& source,
                                           const Matrix<T>& target, bool prefetches) {
    const Buffers<T> work = source;
    const Matrix<T> to = target;
    const std::size_t span = pass.span;
    const RowPrefetch prefetch(to, radix, span, to.row_stride);
    const std::complex<T>* twiddles = pass.twiddles.data();
    for (std::size_t position = 0; position < span; ++position, twiddles += radix - 1) {
      const T* at = work.data + position * element<T>;
      for (std::size_t vector = 0; vector < work.count; ++vector, at += work.stride) {
        const Legs<T, radix> rows(to.corner + to.start_of(vector) + position * to.row_stride,
                                  span * to.row_stride);
        if (prefetches) rows.template prefetch_after<Cache::first, element<T>>(prefetch.distance(position));
        const Legs<const T, radix> legs(at, span * element<T>);
        butterfly<T, radix>(
            [&](std::size_t q)
                HWY_ATTR { return q == 0 ? load(legs[0]) : rotated(load(legs[q]), twiddles[q - 1]); },
            [&](std::size_t k, const Lanes<T>& z) HWY_ATTR { store_interleaved(z, rows[k]); });
      }
    }
  }
};

/// Whether so many rows reach well beyond the first-level cache.
template <class T>
HWY_INLINE bool need_prefetching(std::size_t rows, std::size_t stride) {
  constexpr std::size_t least_bytes = 128 << 10;
  return rows * stride * sizeof(T) >= least_bytes;
}

template <class T>
void columns(const LanePlan<T>& plan, const cpu::Columns<T>& columns, bool inverse, Lookahead next, T* work) {
  const Buffers<T> buffers(plan, columns.count, work);
  with_radix<FirstPass>(plan.passes.front().radix, plan,
                        Matrix<const T>(columns.from, columns.from_stride, columns.count), inverse, buffers,
                        need_prefetching<T>(plan.length, columns.from_stride));
  for (std::size_t vector = 0; vector < buffers.count; ++vector)
    transform(plan, buffers[vector], &next, 1, 1);
  with_radix<LastPass>(plan.passes.back().radix, plan.passes.back(), buffers,
                       Matrix<T>(columns.to, columns.to_stride, columns.count),
                       need_prefetching<T>(plan.length, columns.to_stride));
}

/// Butterflies whose legs are whole rows of a plane. A split side has each vector's real parts before its
/// imaginary ones, which saves the shuffles. Only the first pass, which has no twiddle factors, splits its
/// rows.
template <bool from_split, bool to_split>
struct RowVectors {
  template <std::size_t radix>
  struct Butterflies {
    template <class T>
    HWY_NOINLINE HWY_FLATTEN static void run(const Pass<T>& pass, const cpu::Columns<T>& block,
                                             std::size_t begin, std::size_t end) {
      const std::size_t from_leg = pass.span * block.from_stride;
      const std::size_t to_leg = pass.span * block.to_stride;
      const std::size_t whole = block.count / lanes_of<T> * element<T>;
      const std::size_t last = 2 * (block.count - lanes_of<T>);
      const bool has_rest = !from_split && !to_split && block.count % lanes_of<T> != 0;
      // The processor does not follow so many rows from the second-level cache into the first.
      constexpr std::size_t least_prefetched_bytes = 24 << 10;
      const bool prefetches = radix * to_leg * sizeof(T) >= least_prefetched_bytes;
      constexpr std::size_t ahead = 4 * cpu::cache_line_bytes;
      for (std::size_t position = begin; position < end; ++position) {
        const T* const from_row = block.from + position * block.from_stride;
        T* const to_row = block.to + position * block.to_stride;
        const std::complex<T>* twiddles = pass.twiddles.data() + position * (radix - 1);
        // A last vector that overlaps the one before goes first, and its results wait here.
        HWY_ALIGN T waiting[radix * element<T>];
        const T* in = from_row + (has_rest ? last : 0);
        T* out = has_rest ? waiting : to_row;
        std::size_t out_leg = has_rest ? element<T> : to_leg;
        for (std::size_t next = has_rest ? 0 : element<T>; next <= whole; next += element<T>) {
          const Legs<const T, radix> from(in, from_leg);
          const Legs<T, radix> to(out, out_leg);
          if (prefetches) to.template prefetch_after<Cache::first, element<T>>(ahead);
          butterfly<T, radix>(
              [&](std::size_t q) HWY_ATTR {
                const Lanes<T> z = from_split ? load_unaligned(from[q]) : load_interleaved(from[q]);
                return (from_split || !to_split) && q > 0 ? rotated(z, twiddles[q - 1]) : z;
              },
              [&](std::size_t k, const Lanes<T>& z)
                  HWY_ATTR { to_split ? store_unaligned(z, to[k]) : store_interleaved(z, to[k]); });
          in = from_row + next;
          out = to_row + next;
          out_leg = to_leg;
        }
        for (std::size_t k = 0; has_rest && k < radix; ++k)
          hwy::CopyBytes<element<T> * sizeof(T)>(waiting + k * element<T>, to_row + k * to_leg + last);
      }
    }
  };
};

template <class T>
void row_vector_pass(const LanePlan<T>& plan, std::size_t index, const cpu::Columns<T>& block,
                     std::size_t begin, std::size_t end) {
  const Pass<T>& pass = plan.passes[index];
  if (block.count % lanes_of<T> != 0) {
    with_radix<RowVectors<false, false>::Butterflies>(pass.radix, pass, block, begin, end);
  } else if (index == 0) {
    with_radix<RowVectors<false, true>::Butterflies>(pass.radix, pass, block, begin, end);
  } else if (index + 1 < plan.passes.size()) {
    with_radix<RowVectors<true, true>::Butterflies>(pass.radix, pass, block, begin, end);
  } else {
    with_radix<RowVectors<true, false>::Butterflies>(pass.radix, pass, block, begin, end);
  }
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

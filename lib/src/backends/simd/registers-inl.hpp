// Whole transforms in registers. Compiled once for each instruction set.
#if defined(PHASOR_REGISTERS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PHASOR_REGISTERS_INL
#undef PHASOR_REGISTERS_INL
#else
#define PHASOR_REGISTERS_INL
#endif

#include "backends/cpu/steps.hpp"
#include "backends/fft_math.hpp"
#include "backends/simd/interleaved-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace phasor::simd::HWY_NAMESPACE {

/// Constant factors for `count` vectors, laid out for product().
template <class T, std::size_t width, std::size_t count>
struct Factors {
  /// factor(vector, number) gives each of them.
  template <class Factor>
  constexpr explicit Factors(const Factor& factor) {
    for (std::size_t i = 0; i < count * width; ++i) {
      const std::complex<double> value = factor(i / width, i % width);
      cosines[2 * i] = cosines[2 * i + 1] = static_cast<T>(value.real());
      sines[2 * i] = static_cast<T>(-value.imag());
      sines[2 * i + 1] = static_cast<T>(value.imag());
    }
  }

  alignas(cpu::cache_line_bytes) T cosines[2 * count * width]{};
  alignas(cpu::cache_line_bytes) T sines[2 * count * width]{};
};

template <class T, std::size_t width, std::size_t height>
inline constexpr Factors<T, width, height> matrix_twiddles([](std::size_t row, std::size_t column) {
  return constant_root(row * column, width * height);
});

/// See cpu::RealSplit.
template <class T, std::size_t width, std::size_t height>
inline constexpr Factors<T, width, height> split_factors([](std::size_t row, std::size_t column) {
  return split_factor(constant_root(row * width + column, 2 * width * height));
});

/// A matrix of `height` vectors, each of `width` complex numbers. It is a plane, or a line that is folded
/// into it. The width divides the height, and both are powers of two. Every kernel reads all its input before
/// it writes.
template <class T, std::size_t width, std::size_t height, bool is_plane>
class InRegisters {
  using D = hn::FixedTag<T, 2 * width>;
  using V = hn::Vec<D>;
  static constexpr D d{};
  static constexpr std::size_t lanes = 2 * width;
  /// From one row of a real plane's bins to the next.
  static constexpr std::size_t bin_stride = lanes + 2;

 public:
  template <bool inverse>
  HWY_FLATTEN static void complex(const T* in, T* out, T scale, std::size_t) {
    V v[height];
    transform<inverse>([&](std::size_t row)
                           HWY_ATTR { return inverse ? load(in, row) * hn::Set(d, scale) : load(in, row); },
                       v);
    store(v, out);
  }

  HWY_FLATTEN static void real_forward(const T* in, T* out, T, std::size_t) {
    V v[height];
    transform<false>([&](std::size_t row) HWY_ATTR { return load(in, row); }, v);
    HWY_UNROLL(16)
    for (std::size_t row = 0; row < height / 2 + (is_plane ? 1 : 0); ++row) {
      const std::size_t mirror = (height - row) % height;
      const V a = v[row];
      const V b = mirrored_numbers(d, v[is_plane ? mirror : height - 1 - row], v[mirror]);
      const V term = split_term<false>(a, b, row);
      const V own = a + term;
      const V other = hn::NegMulAdd(term, conjugating(d), b);
      if constexpr (is_plane) {
        hn::StoreU(own, d, out + row * bin_stride);
        store_first(d, conjugated(d, other), out + row * bin_stride + lanes);
        if (mirror == row) continue;
        store_first(d, conjugated(d, own), out + mirror * bin_stride);
        hn::StoreU(reversed_numbers(d, other), d, out + mirror * bin_stride + 2);
      } else {
        hn::StoreU(own, d, out + row * lanes);
        hn::StoreU(reversed_numbers(d, other), d, out + (height - 1 - row) * lanes + 2);
      }
    }
    if constexpr (!is_plane) store_first(d, conjugated(d, v[height / 2]), out + height / 2 * lanes);
  }

  HWY_FLATTEN static void real_inverse(const T* in, T* out, T scale, [[maybe_unused]] std::size_t nyquist) {
    const V twice = hn::Set(d, 2 * scale);
    const auto joined = [&](V a, V b, std::size_t row) HWY_ATTR {
      a = a * twice;
      return a + split_term<true>(a, b * twice, row);
    };
    V v[height];
    transform<true>(
        [&](std::size_t row) HWY_ATTR {
          if constexpr (is_plane) {
            const T* own = in + row * bin_stride;
            const T* mirror = in + (height - row) % height * bin_stride;
            const auto last = [](const T* bins)
                                  HWY_ATTR { return reversed_numbers(d, hn::LoadU(d, bins + 2)); };
            return joined(symmetric(hn::LoadU(d, own), hn::LoadU(d, mirror)),
                          symmetric(last(mirror), last(own)), row);
          } else if (row == 0) {
            const V b = mirrored_numbers(d, load(in, height - 1), real_first(d, in[nyquist]));
            return joined(with_first(d, load(in, 0), real_first(d, in[0])), b, 0);
          } else {
            return joined(load(in, row), reversed_numbers(d, load(in + 2, height - 1 - row)), row);
          }
        },
        v);
    store(v, out);
  }

 private:
  HWY_INLINE static V load(const T* values, std::size_t row) { return hn::LoadU(d, values + row * lanes); }
  HWY_INLINE static void store(const V* v, T* out) {
    HWY_UNROLL(32)
    for (std::size_t row = 0; row < height; ++row) hn::StoreU(v[row], d, out + row * lanes);
  }
  template <class Part>
  HWY_INLINE static void store_first(Part part, hn::Vec<Part> numbers, T* at) {
    if constexpr (numbers_in<Part> == 1) {
      hn::StoreU(numbers, part, at);
    } else {
      store_first(hn::Half<Part>(), hn::LowerHalf(hn::Half<Part>(), numbers), at);
    }
  }

  /// The first number is averaged with the conjugate of the mirror's, which drops what breaks their symmetry.
  HWY_INLINE static V symmetric(V numbers, V mirror) {
    return with_first(d, numbers, hn::MulAdd(mirror, conjugating(d, 0.5), numbers * hn::Set(d, T{0.5})));
  }

  template <bool inverse, class Table>
  HWY_INLINE static V times(V numbers, const Table& table, std::size_t row) {
    return product<inverse>(d, numbers, hn::Load(d, table.cosines + row * lanes),
                            hn::Load(d, table.sines + row * lanes));
  }
  template <bool inverse>
  HWY_INLINE static V split_term(V a, V b, std::size_t row) {
    return times<inverse>(hn::NegMulAdd(b, conjugating(d), a), split_factors < T, width,
                          is_plane ? 1 : height >, is_plane ? 0 : row);
  }

  /// An inverse transform is a forward one of the input in reverse.
  template <bool inverse, class In>
  HWY_INLINE static void transform(const In& in, V* out) {
    V columns[height];
    interleaved_butterfly<height>(
        d, [&](std::size_t row) HWY_ATTR { return in(inverse ? -row % height : row); }, columns);
    HWY_UNROLL(16)
    for (std::size_t top = 0; top < height; top += width) {
      V* square = columns + top;
      if constexpr (!is_plane) {
        HWY_UNROLL(8)
        for (std::size_t i = 0; i < width; ++i) {
          if (top + i > 0) square[i] = times<inverse>(square[i], matrix_twiddles<T, width, height>, top + i);
        }
      }
      transpose_numbers(d, square);
      V rows[width];
      interleaved_butterfly<width>(
          d, [&](std::size_t i) HWY_ATTR { return square[inverse ? -i % width : i]; }, rows);
      if constexpr (is_plane) transpose_numbers(d, rows);
      HWY_UNROLL(8)
      for (std::size_t i = 0; i < width; ++i) out[is_plane ? top + i : (i * height + top) / width] = rows[i];
    }
  }
};

/// The kernels for `rows` rows of `n` complex values. It tries each matrix from this one on, the widest
/// first.
template <class T, std::size_t width = numbers_in<hn::ScalableTag<T>>, std::size_t height = width>
cpu::WholeFft<T> in_registers(std::size_t rows, std::size_t n, bool real) {
  const auto kernels = [&]<bool is_plane>(std::bool_constant<is_plane>) -> cpu::WholeFft<T> {
    using Matrix = InRegisters<T, width, height, is_plane>;
    if (real) return {Matrix::real_forward, Matrix::real_inverse};
    return {Matrix::template complex<false>, Matrix::template complex<true>};
  };
  constexpr bool is_widest = width == numbers_in<hn::ScalableTag<T>>;
  constexpr std::size_t registers = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSSE3 ? 16 : 32;
  // A line that is any longer fits a wider matrix.
  constexpr std::size_t tallest = is_widest ? registers : 2 * width;
  if constexpr (width < 2) {
    return {};
  } else if constexpr (height > tallest) {
    return in_registers<T, width / 2>(rows, n, real);
  } else {
    if (rows == 1 && n == width * height) return kernels(std::false_type());
    if constexpr (height <= 2 * width) {
      if (rows == height && n == width) return kernels(std::true_type());
    }
    return in_registers<T, width, 2 * height>(rows, n, real);
  }
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

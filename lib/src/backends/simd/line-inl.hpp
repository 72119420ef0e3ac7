// One line, with lanes along its length. Compiled once for each instruction set.
#if defined(PHASOR_LINE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PHASOR_LINE_INL
#undef PHASOR_LINE_INL
#else
#define PHASOR_LINE_INL
#endif

#include "backends/simd/columns-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace phasor::simd::HWY_NAMESPACE {

/// Transposes a square of elements, and turns them by their twiddle factors.
template <bool inverse, class T>
HWY_INLINE void turn_square(const T* square, const T* lane_turns, const std::complex<T>* strip_turns, T scale,
                            T* out) {
  constexpr std::size_t lanes = lanes_of<T>;
  constexpr std::size_t half = block_lanes<T> / 2;
  for (std::size_t block = 0; block < lanes / block_lanes<T>; ++block) {
    VectorOf<T> parts[2][block_lanes<T>];
    HWY_UNROLL(2)
    for (std::size_t part = 0; part < 2; ++part) {
      const T* corner = square + part * lanes + block * block_lanes<T>;
      load_transposed<T>(
          [&](std::size_t lane) { return corner + number_in_lane<T>(lane, lanes) * element<T>; },
          parts[part]);
    }
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < block_lanes<T>; ++i) {
      const std::size_t j = block * half + number_in_lane<T>(i, lanes);
      const Lanes<T> turn = rotated(load(lane_turns + j * element<T>), strip_turns[j]);
      const Lanes<T> z{parts[0][i], parts[1][i]};
      store(inverse ? rotated_back(scaled(z, every(scale)), turn) : rotated(z, turn), out + j * element<T>);
    }
  }
}

template <bool inverse, class T>
HWY_NOINLINE HWY_FLATTEN void turn_into_strips(const Fold<T>& fold, const Buffers<T>& buffers,
                                               std::size_t left, std::size_t count, T scale, T* strips) {
  constexpr std::size_t lanes = lanes_of<T>;
  const Buffers<T> work = buffers;  // a copy that stores cannot alias
  const std::size_t height = fold.down.length;
  const std::size_t width = fold.across.length;
  const std::size_t strip_size = fold.across.work_size() * element<T>;
  const T* lane_turns = fold.lane_turns.data();
  const std::complex<T>* strip_turns = fold.strip_turns.data();
  for (std::size_t top = 0; top < height; top += lanes, strips += strip_size, strip_turns += width) {
    for (std::size_t vector = 0; vector < work.count; ++vector) {
      const std::size_t j = left + HWY_MIN(vector * lanes, count - lanes);
      turn_square<inverse>(work[vector] + HWY_MIN(top, height - lanes) * element<T>,
                           lane_turns + j * element<T>, strip_turns + j, scale, strips + j * element<T>);
    }
  }
}

template <class T>
void fold_down(const Fold<T>& fold, const T* line, std::size_t left, std::size_t count, bool inverse, T scale,
               T* strips, T* work) {
  const LanePlan<T>& plan = fold.down;
  const Buffers<T> buffers(plan, count, work);
  with_radix<Gather>(plan.passes.front().radix, plan,
                     interleaved_matrix(line + 2 * left, 2 * fold.across.length, count), inverse, buffers);
  Lookahead none;
  if (plan.passes.back().radix > 1) {
    for (std::size_t vector = 0; vector < buffers.count; ++vector) transform(plan, buffers[vector], &none, 1);
  }
  (inverse ? turn_into_strips<true, T> : turn_into_strips<false, T>)(fold, buffers, left, count, scale,
                                                                     strips);
}

template <class T>
void fold_across(const Fold<T>& fold, const T* strips, std::size_t left, std::size_t count, bool inverse,
                 T* line, T* work) {
  const Buffers<T> buffers(fold.across, count, work);
  const Matrix<const T, false> from{strips + left / lanes_of<T> * buffers.stride, element<T>, buffers.stride,
                                    buffers.count * buffers.stride};
  transform_matrix(fold.across, from, inverse, {}, buffers,
                   interleaved_matrix(line + 2 * left, 2 * fold.down.length, count));
}

/// The rest of this file works on vectors of interleaved numbers.
template <class T>
HWY_INLINE VectorOf<T> load_numbers(const std::complex<T>* at) {
  return hn::LoadU(tag<T>, reinterpret_cast<const T*>(at));
}
template <class T>
HWY_INLINE void store_numbers(VectorOf<T> numbers, std::complex<T>* at) {
  hn::StoreU(numbers, tag<T>, reinterpret_cast<T*>(at));
}

template <class T>
HWY_INLINE VectorOf<T> reversed_numbers(VectorOf<T> numbers) {
  if constexpr (std::is_same_v<T, float>) {
    return hn::BitCast(tag<T>, hn::Reverse(tag<double>, hn::BitCast(tag<double>, numbers)));
  } else {
    return hn::ReverseBlocks(tag<T>, numbers);
  }
}

/// The product with factors that are laid out as in cpu::Untangling.
template <class T>
HWY_INLINE VectorOf<T> product(VectorOf<T> numbers, VectorOf<T> cosines, VectorOf<T> sines) {
  return hn::MulAdd(hn::Reverse2(tag<T>, numbers), sines, numbers * cosines);
}

template <class T, bool inverse, bool turned>
HWY_INLINE void untangle_vectors(const cpu::Untangling<T> job, std::size_t count) {
  constexpr std::size_t numbers = lanes_of<T> / 2;
  const auto conjugating = hn::OddEven(every(T{-1}), every(T{1}));
  const auto turn_cosines = every(job.turn.real() * job.scale);
  const auto turn_sines = every(-job.turn.imag() * job.scale) * conjugating;
  const auto scale = every(job.scale);
  for (std::size_t i = 0; i < count; i += numbers) {
    const std::size_t k = job.first + i;
    const std::size_t mirror = job.n - k - (numbers - 1);
    const auto low = load_numbers(job.in + k);
    const auto high = reversed_numbers<T>(load_numbers(job.in + mirror));
    const auto a = inverse ? high : low;
    const auto b = inverse ? low : high;
    const auto even = hn::MulAdd(b, conjugating, a);
    auto odd = product<T>(hn::NegMulAdd(b, conjugating, a), load_numbers(job.cosines + i),
                          load_numbers(job.sines + i));
    odd = turned ? product<T>(odd, turn_cosines, turn_sines) : odd * scale;
    store_numbers(hn::MulAdd(even, scale, odd), job.out + k);
    store_numbers(reversed_numbers<T>(hn::MulSub(even, scale, odd) * conjugating), job.out + mirror);
  }
}

template <class T>
HWY_FLATTEN void untangle(const cpu::Untangling<T>& job) {
  const std::size_t whole = job.count - job.count % (lanes_of<T> / 2);
  if (job.first == 1) {
    job.inverse ? untangle_vectors<T, true, false>(job, whole)
                : untangle_vectors<T, false, false>(job, whole);
  } else {
    job.inverse ? untangle_vectors<T, true, true>(job, whole) : untangle_vectors<T, false, true>(job, whole);
  }
  if (whole == job.count) return;
  cpu::untangle<T>({job.in, job.out, job.n, job.inverse, job.scale, job.first + whole, job.count - whole,
                    job.cosines + whole, job.sines + whole, job.turn});
}

template <class T>
void multiply(const std::complex<T>* a, const std::complex<T>* b, std::size_t count, std::complex<T>* out) {
  const auto parts = [](const std::complex<T>* at)
                         HWY_ATTR { return load_interleaved(reinterpret_cast<const T*>(at)); };
  std::size_t i = 0;
  for (; i + lanes_of<T> <= count; i += lanes_of<T>) {
    store_interleaved(rotated(parts(a + i), parts(b + i)), reinterpret_cast<T*>(out + i));
  }
  cpu::multiply(a + i, b + i, count - i, out + i);
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

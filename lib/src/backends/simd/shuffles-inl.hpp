// The way between memory and lanes. Compiled once for each instruction set.
#if defined(PHASOR_SHUFFLES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PHASOR_SHUFFLES_INL
#undef PHASOR_SHUFFLES_INL
#else
#define PHASOR_SHUFFLES_INL
#endif

#include "backends/simd/interleaved-inl.hpp"
#include "backends/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace phasor::simd::HWY_NAMESPACE {

/// The lanes in 128 bits.
template <class T>
inline constexpr std::size_t block_lanes = 16 / sizeof(T);

template <class T>
inline constexpr std::size_t blocks_of = lanes_of<T> / block_lanes<T>;

/// Interleaved numbers, in the order of number_in_lane.
template <class T>
HWY_INLINE Lanes<T> load_interleaved(const T* at) {
  using V = VectorOf<T>;
  const V a = hn::LoadU(tag<T>, at);
  const V b = hn::LoadU(tag<T>, at + lanes_of<T>);
  if constexpr (std::is_same_v<T, double>) {
    return {hn::InterleaveLower(tag<T>, a, b), hn::InterleaveUpper(tag<T>, a, b)};
  } else {
    // Highway has no name for ConcatEven and ConcatOdd within each block.
#if HWY_TARGET == HWY_AVX3
    return {V{_mm512_shuffle_ps(a.raw, b.raw, 0x88)}, V{_mm512_shuffle_ps(a.raw, b.raw, 0xDD)}};
#elif HWY_TARGET == HWY_AVX2
    return {V{_mm256_shuffle_ps(a.raw, b.raw, 0x88)}, V{_mm256_shuffle_ps(a.raw, b.raw, 0xDD)}};
#else
    static_assert(lanes_of<T> == block_lanes<T>);
    return {hn::ConcatEven(tag<T>, b, a), hn::ConcatOdd(tag<T>, b, a)};
#endif
  }
}

template <class T>
HWY_INLINE void store_interleaved(const Lanes<T>& z, T* at) {
  hn::StoreU(hn::InterleaveLower(tag<T>, z.re, z.im), tag<T>, at);
  hn::StoreU(hn::InterleaveUpper(tag<T>, z.re, z.im), tag<T>, at + lanes_of<T>);
}

/// Fills each block of a vector from at(lane), where `lane` counts on from `first` to the block's own.
template <class Tag, class At>
HWY_INLINE hn::Vec<Tag> load_blocks(Tag part, const At& at, std::size_t first) {
  if constexpr (sizeof(hn::Vec<Tag>) == 16) {
    return hn::LoadU(part, at(first));
  } else {
    constexpr hn::Half<Tag> half;
    return hn::Combine(part, load_blocks(half, at, first + hn::MaxLanes(half)), load_blocks(half, at, first));
  }
}

template <class Tag, class At>
HWY_INLINE void store_blocks(hn::Vec<Tag> values, Tag part, const At& at, std::size_t first) {
  if constexpr (sizeof(hn::Vec<Tag>) == 16) {
    hn::StoreU(values, part, at(first));
  } else {
    constexpr hn::Half<Tag> half;
    store_blocks(hn::LowerHalf(half, values), half, at, first);
    store_blocks(hn::UpperHalf(half, values), half, at, first + hn::MaxLanes(half));
  }
}

/// Transposes the square matrix that block_lanes<T> vectors have in each block.
template <class T>
HWY_INLINE void transpose_blocks(VectorOf<T>* v) {
  const auto interleave = [](VectorOf<T>& a, VectorOf<T>& b) HWY_ATTR {
    const VectorOf<T> low = hn::InterleaveLower(tag<T>, a, b);
    b = hn::InterleaveUpper(tag<T>, a, b);
    a = low;
  };
  if constexpr (block_lanes<T> == 4) {
    interleave(v[0], v[2]);
    interleave(v[1], v[3]);
    interleave(v[2], v[3]);
  }
  interleave(v[0], v[1]);
}

/// Gives each row a lane: columns[i] receives row(lane)[i], for i below block_lanes<T>.
template <class T, class Row>
HWY_INLINE void load_transposed(const Row& row, VectorOf<T>* columns) {
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < block_lanes<T>; ++i) columns[i] = load_blocks(tag<T>, row, i);
  transpose_blocks<T>(columns);
}

/// Gives each of the vectors row(lane) a lane, and calls put(j, z) with their values 2j and 2j + 1.
template <class T, class Row, class Put>
HWY_INLINE void square_into_lanes(const Row& row, const Put& put) {
  VectorOf<T> square[blocks_of<T>][block_lanes<T>];
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < block_lanes<T>; ++i) {
    VectorOf<T> some[blocks_of<T>];
    HWY_UNROLL(4)
    for (std::size_t block = 0; block < blocks_of<T>; ++block) some[block] = row(block * block_lanes<T> + i);
    transpose_across_blocks(tag<T>, some);
    HWY_UNROLL(4)
    for (std::size_t block = 0; block < blocks_of<T>; ++block) square[block][i] = some[block];
  }
  HWY_UNROLL(4)
  for (std::size_t block = 0; block < blocks_of<T>; ++block) {
    transpose_blocks<T>(square[block]);
    HWY_UNROLL(2)
    for (std::size_t i = 0; i < block_lanes<T>; i += 2)
      put((block * block_lanes<T> + i) / 2, Lanes<T>{square[block][i], square[block][i + 1]});
  }
}

/// The reverse: get(j) gives values 2j and 2j + 1 of every lane, and put_row(lane, vector) receives them.
template <class T, class Get, class PutRow>
HWY_INLINE void square_from_lanes(const Get& get, const PutRow& put_row) {
  VectorOf<T> square[blocks_of<T>][block_lanes<T>];
  HWY_UNROLL(4)
  for (std::size_t block = 0; block < blocks_of<T>; ++block) {
    HWY_UNROLL(2)
    for (std::size_t i = 0; i < block_lanes<T>; i += 2) {
      const Lanes<T> z = get((block * block_lanes<T> + i) / 2);
      square[block][i] = z.re;
      square[block][i + 1] = z.im;
    }
    transpose_blocks<T>(square[block]);
  }
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < block_lanes<T>; ++i) {
    VectorOf<T> some[blocks_of<T>];
    HWY_UNROLL(4)
    for (std::size_t block = 0; block < blocks_of<T>; ++block) some[block] = square[block][i];
    transpose_across_blocks(tag<T>, some);
    HWY_UNROLL(4)
    for (std::size_t block = 0; block < blocks_of<T>; ++block)
      put_row(block * block_lanes<T> + i, some[block]);
  }
}

/// Calls put(j, z) with values 2j and 2j + 1 of every row, from `offset` on. An odd `count` ends in a zero.
template <class T, class Put>
HWY_INLINE void read_rows(const T* const* row_list, std::size_t offset, std::size_t count, const Put& put) {
  const T* rows[lanes_of<T>];  // a copy that stores cannot alias
  for (std::size_t lane = 0; lane < lanes_of<T>; ++lane) rows[lane] = row_list[lane] + offset;
  std::size_t x = 0;
  for (; x + lanes_of<T> <= count; x += lanes_of<T>) {
    square_into_lanes<T>([&](std::size_t lane) HWY_ATTR { return hn::LoadU(tag<T>, rows[lane] + x); },
                         [&](std::size_t j, const Lanes<T>& z) HWY_ATTR { put(x / 2 + j, z); });
  }
  for (; blocks_of<T> != 1 && x + block_lanes<T> <= count; x += block_lanes<T>) {
    VectorOf<T> columns[block_lanes<T>];
    load_transposed<T>([&](std::size_t lane) { return rows[lane] + x; }, columns);
    HWY_UNROLL(2)
    for (std::size_t i = 0; i < block_lanes<T>; i += 2)
      put((x + i) / 2, Lanes<T>{columns[i], columns[i + 1]});
  }
  for (; x < count; x += 2) {
    HWY_ALIGN T tail[element<T>];
    for (std::size_t lane = 0; lane < lanes_of<T>; ++lane) {
      tail[lane] = rows[lane][x];
      tail[lanes_of<T> + lane] = x + 1 < count ? rows[lane][x + 1] : 0;
    }
    put(x / 2, load(tail));
  }
}

/// The reverse: get(j) gives values 2j and 2j + 1 of every row.
template <class T, class Get>
HWY_INLINE void write_rows(T* const* row_list, std::size_t count, const Get& get) {
  T* rows[lanes_of<T>];
  for (std::size_t lane = 0; lane < lanes_of<T>; ++lane) rows[lane] = row_list[lane];
  std::size_t x = 0;
  for (; x + lanes_of<T> <= count; x += lanes_of<T>) {
    square_from_lanes<T>([&](std::size_t j) HWY_ATTR { return get(x / 2 + j); },
                         [&](std::size_t lane, VectorOf<T> values)
                             HWY_ATTR { hn::StoreU(values, tag<T>, rows[lane] + x); });
  }
  for (; blocks_of<T> != 1 && x + block_lanes<T> <= count; x += block_lanes<T>) {
    VectorOf<T> columns[block_lanes<T>];
    HWY_UNROLL(2)
    for (std::size_t i = 0; i < block_lanes<T>; i += 2) {
      const Lanes<T> z = get((x + i) / 2);
      columns[i] = z.re;
      columns[i + 1] = z.im;
    }
    transpose_blocks<T>(columns);
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < block_lanes<T>; ++i) {
      store_blocks(
          columns[i], tag<T>, [&](std::size_t lane) { return rows[lane] + x; }, i);
    }
  }
  for (; x < count; x += 2) {
    HWY_ALIGN T tail[element<T>];
    store(get(x / 2), tail);
    for (std::size_t lane = 0; lane < lanes_of<T>; ++lane) {
      rows[lane][x] = tail[lane];
      if (x + 1 < count) rows[lane][x + 1] = tail[lanes_of<T> + lane];
    }
  }
}

}  // namespace phasor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

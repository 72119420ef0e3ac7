// A group reads a tile of whole lines into local memory, transforms them there, and writes them back: one
// pass over global memory. The tile is [slots, packs], and a pack holds LANES lines.

// A step is (radix, span, offset into `factors`, flag). This radix stands for a multiplication.
#define MULTIPLY 1

// Tiles leave room for few groups on a GPU, so each item needs several reads under way to keep the memory
// busy.
#define READ_AHEAD (LANES == 1 ? 4 : 1)

// Strides that are powers of two would meet in one bank of local memory, or in one set of a cache. This
// shuffles each run of TILE_BANKS packs by where the run lies.
INLINE uint banked(uint index) {
  return index ^ ((index / TILE_BANKS ^ index / (TILE_BANKS * TILE_BANKS)) % TILE_BANKS);
}

INLINE void twiddle(Pack* legs, uint radix, global const Complex* twiddles, uint span) {
#pragma unroll
  for (uint q = 1; q < LARGEST_RADIX; ++q) {
    if (q < radix) legs[q] = times(legs[q], twiddles[(q - 1) * span]);
  }
}

// A butterfly writes where it read, so the tile needs no second copy. Decimation in frequency (Gentleman and
// Sande, 1966) leaves the bins in digit-reversed order; decimation in time starts from that order.
INLINE void run_pass(local Pack* tile, uint size, uint pack_bits, uint radix, uint span, bool in_time,
                     global const Complex* twiddles) {
  const uint apart = span << pack_bits;
  for (uint item = get_local_id(0); item < size / radix; item += GROUP) {
    const uint within = item % apart;
    const uint first = (item - within) * radix + within;
    Pack legs[LARGEST_RADIX];
#pragma unroll
    for (uint q = 0; q < LARGEST_RADIX; ++q) {
      if (q < radix) legs[q] = tile[banked(first + q * apart)];
    }
    if (span > 1 && in_time) twiddle(legs, radix, twiddles + (within >> pack_bits), span);
    butterfly(legs, radix);
    if (span > 1 && !in_time) twiddle(legs, radix, twiddles + (within >> pack_bits), span);
#pragma unroll
    for (uint q = 0; q < LARGEST_RADIX; ++q) {
      if (q < radix) tile[banked(first + q * apart)] = legs[q];
    }
  }
}

// Multiplies the first `count` slots, and clears the rest.
INLINE void multiply_slots(local Pack* tile, uint size, uint pack_bits, uint count, bool conjugated,
                           global const Complex* factors) {
  for (uint item = get_local_id(0); item < size; item += GROUP) {
    const uint slot = item >> pack_bits;
    const Pack value = slot < count ? times(tile[banked(item)], factors[slot]) : pack_of(0, 0);
    tile[banked(item)] = conjugated ? conjugate(value) : value;
  }
}

INLINE void run_step(local Pack* tile, uint size, uint pack_bits, uint4 step, global const Complex* factors) {
#define PASS(radix)                                                           \
  case radix:                                                                 \
    run_pass(tile, size, pack_bits, radix, step.y, step.w, factors + step.z); \
    break;
  switch (step.x) {
    PASS(2)
    PASS(3)
    PASS(4)
    PASS(5)
    PASS(7)
    PASS(8)
    case MULTIPLY:
      multiply_slots(tile, size, pack_bits, step.y, step.w, factors + step.z);
  }
}

// A work item's share of the tile, chosen so that neighbouring items touch neighbouring global memory: along
// the lines if they are rows, and across them otherwise.
typedef struct {
  uint first_pack, pack_step, first_value, value_step;
} Share;

INLINE Share share_of(uint run, uint length, uint packs) {
  const uint item = get_local_id(0);
  const uint neighbours = min((uint)GROUP, run == 1 ? 1u << (31 - clz(length)) : packs);
  const Share along = {item / neighbours, GROUP / neighbours, item % neighbours, neighbours};
  const Share across = {item % neighbours, neighbours, item / neighbours, GROUP / neighbours};
  return run == 1 ? along : across;
}

// Lanes past the last line repeat it.
INLINE void find_starts(uint* starts, uint first_line, uint lines, uint elements, uint run) {
  for (uint lane = 0; lane < LANES; ++lane)
    starts[lane] = start_of(min(first_line + lane, lines - 1), elements, run);
}

INLINE Pack roots_of_lanes(global const Complex* roots, uint k, const uint* positions) {
  Lanes re;
  Lanes im;
  for (uint lane = 0; lane < LANES; ++lane) {
    const Complex root = root_of(roots, k * positions[lane]);
    re.each[lane] = root.x;
    im.each[lane] = root.y;
  }
  return pack_of(re.all, im.all);
}

// The input is [outer, length, in_run] and the output [outer, length, out_run]. A line that is too long for a
// tile takes several launches, each a Stockham pass whose radix is `length`; all but the first have an
// `out_run` above `inner`, the run of the whole array, and need twiddles. Bin k ends up in slot places[k].
// `in` may be `out` if formats and runs agree.
KERNEL transform_tiles(global const Real* in, uint in_format, uint in_run, global Real* out, uint out_format,
                       uint out_run, uint inner, uint lines, uint length, Real scale, Real sign,
                       global const Complex* roots, global const uint4* steps, uint step_count,
                       global const Complex* factors, global const uint* places, uint slots, uint pack_bits,
                       local Pack* tile) {
  const uint packs = 1 << pack_bits;
  const uint first_line = (get_group_id(0) << pack_bits) * LANES;
  const Complex weight = (Complex)(scale, scale * sign);
  uint starts[LANES];

  const Share reading = share_of(in_run, length, packs);
  for (uint pack = reading.first_pack; pack < packs; pack += reading.pack_step) {
    find_starts(starts, first_line + pack * LANES, lines, elements_of(in_format, length), in_run);
    uint positions[LANES];
    for (uint lane = 0; lane < LANES; ++lane) positions[lane] = starts[lane] % out_run / inner;
    for (uint first = reading.first_value; first < length; first += READ_AHEAD * reading.value_step) {
      Pack fetched[READ_AHEAD];
#pragma unroll
      for (uint i = 0; i < READ_AHEAD; ++i) {
        const uint k = first + i * reading.value_step;
        fetched[i] = fetch_values(in, in_format, starts, in_run, k < length ? k : first, length);
      }
#pragma unroll
      for (uint i = 0; i < READ_AHEAD; ++i) {
        const uint k = first + i * reading.value_step;
        if (k >= length) continue;
        Pack value = finish_values(fetched[i], in, in_format, starts, k, length, roots, weight);
        if (out_run > inner) value = product(value, roots_of_lanes(roots, k, positions));
        tile[banked((k << pack_bits) + pack)] = value;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  for (uint step = 0; step < step_count; ++step) {
    run_step(tile, slots << pack_bits, pack_bits, steps[step], factors);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  const uint elements = elements_of(out_format, length);
  const Share writing = share_of(out_run, elements, packs);
  for (uint pack = writing.first_pack; pack < packs && first_line + pack * LANES < lines;
       pack += writing.pack_step) {
    find_starts(starts, first_line + pack * LANES, lines, elements, out_run);
    for (uint k = writing.first_value; k < elements; k += writing.value_step) {
      Pack value = tile[banked((places[k < length ? k : 0] << pack_bits) + pack)];
      if (out_format == SPLIT_SPECTRUM) {
        const Pack mirror = tile[banked((places[k > 0 ? length - k : 0] << pack_bits) + pack)];
        value = split_bin(scaled(value, NUMBER(0.5)), scaled(mirror, NUMBER(0.5)), root_of(roots, k));
      }
      write_values(out, out_format, starts, k * out_run, value, sign);
    }
  }
}

// How the lines of a transform are read from global memory and written to it.

// As Format in tile_plan.hpp.
enum { COMPLEX_VALUES, REAL_SAMPLES, HALF_SPECTRUM, SPLIT_SPECTRUM };

// The elements that a line of `length` complex values has in this format.
INLINE uint elements_of(uint format, uint length) {
  return format == HALF_SPECTRUM ? length / 2 + 1 : format == SPLIT_SPECTRUM ? length + 1 : length;
}

// Where a line starts, if the array is [outer, elements, run] and lines count through the first and last
// axes.
INLINE uint start_of(uint line, uint elements, uint run) { return line / run * run * elements + line % run; }

// Roots of unity come from tables made in double precision, since a device's sine may be far less accurate.
// The first FINE_ROOTS are all there, and after them every FINE_ROOTS-th.
INLINE Complex root_of(global const Complex* roots, uint k) {
  const Complex fine = roots[k % FINE_ROOTS];
  if (k < FINE_ROOTS) return fine;
  const Complex coarse = roots[FINE_ROOTS + k / FINE_ROOTS];
  return (Complex)(fine.x * coarse.x - fine.y * coarse.y, fine.x * coarse.y + fine.y * coarse.x);
}

// Bins k and length - k of a transform of pairs of samples give twice the bin k of the samples themselves
// (Cooley, Lewis and Welch, 1970). On conjugates, the same formula leads back.
INLINE Pack split_bin(Pack bin, Pack mirror, Complex root) {
  return plus(plus(bin, conjugate(mirror)), times_minus_i(times(minus(bin, conjugate(mirror)), root)));
}

INLINE Pack gather(global const Complex* values, const uint* starts) {
  Lanes re;
  Lanes im;
#pragma unroll
  for (uint lane = 0; lane < LANES; ++lane) {
    const Complex value = values[starts[lane]];
    re.each[lane] = value.x;
    im.each[lane] = value.y;
  }
  return pack_of(re.all, im.all);
}

// Reading value k of each line takes two calls, so that several reads can be under way before any is used.
INLINE Pack fetch_values(global const Real* in, uint format, const uint* starts, uint run, uint k,
                         uint length) {
  if (format == REAL_SAMPLES) {
    Lanes samples;
#pragma unroll
    for (uint lane = 0; lane < LANES; ++lane) samples.each[lane] = in[starts[lane] + k];
    return pack_of(samples.all, 0);
  }
  return gather((global const Complex*)in + (format == HALF_SPECTRUM ? min(k, length - k) : k * run), starts);
}

// `weight` multiplies the real and the imaginary part, and so scales and conjugates. The two formats of
// spectra are read only by inverse transforms.
INLINE Pack finish_values(Pack fetched, global const Real* in, uint format, const uint* starts, uint k,
                          uint length, global const Complex* roots, Complex weight) {
  if (format == HALF_SPECTRUM && 2 * k > length) weight.y = -weight.y;
  // The first and the last bin of real samples are real, whatever they hold.
  if (format != COMPLEX_VALUES && k == 0) weight.y = 0;
  const Pack value = pack_of(fetched.re * weight.x, fetched.im * weight.y);
  if (format != SPLIT_SPECTRUM) return value;
  const Pack mirror = gather((global const Complex*)in + (length - k), starts);
  return split_bin(value, pack_of(mirror.re * weight.x, mirror.im * weight.y), root_of(roots, k));
}

// `sign` multiplies the imaginary part.
INLINE void write_values(global Real* out, uint format, const uint* starts, uint offset, Pack value,
                         Real sign) {
  Lanes re;
  Lanes im;
  re.all = value.re;
  im.all = value.im * sign;
  if (format == REAL_SAMPLES) {
#pragma unroll
    for (uint lane = 0; lane < LANES; ++lane) (out + offset)[starts[lane]] = re.each[lane];
    return;
  }
  global Complex* values = (global Complex*)out + offset;
#pragma unroll
  for (uint lane = 0; lane < LANES; ++lane) values[starts[lane]] = (Complex)(re.each[lane], im.each[lane]);
}

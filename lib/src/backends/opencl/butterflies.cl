// Forward transforms of 2, 3, 4, 5, 7 and 8 values, in place. The radix is a constant wherever these are
// called, so the loops unroll and the values stay in registers.

#define LARGEST_RADIX 8

INLINE void butterfly2(Pack* a, Pack* b) {
  const Pack sum = plus(*a, *b);
  *b = minus(*a, *b);
  *a = sum;
}

INLINE void butterfly4(Pack* v) {
  butterfly2(v, v + 2);
  butterfly2(v + 1, v + 3);
  const Pack even = v[1];
  const Pack odd = times_minus_i(v[3]);
  v[1] = plus(v[2], odd);
  v[3] = minus(v[2], odd);
  v[2] = minus(v[0], even);
  v[0] = plus(v[0], even);
}

INLINE void butterfly8(Pack* v) {
  const Real root_half = NUMBER(0.70710678118654752440);
  Pack even[4] = {v[0], v[2], v[4], v[6]};
  Pack odd[4] = {v[1], v[3], v[5], v[7]};
  butterfly4(even);
  butterfly4(odd);
  odd[1] = scaled(plus(times_minus_i(odd[1]), odd[1]), root_half);
  odd[2] = times_minus_i(odd[2]);
  odd[3] = scaled(minus(times_minus_i(odd[3]), odd[3]), root_half);
#pragma unroll
  for (uint k = 0; k < 4; ++k) {
    v[k] = plus(even[k], odd[k]);
    v[k + 4] = minus(even[k], odd[k]);
  }
}

// The cosine and the sine of k / radix of a turn, for k from 1 to radix - 1.
INLINE Complex odd_root(uint radix, uint k) {
  const uint folded = 2 * k < radix ? k : radix - k;
  const Complex root =
      radix == 3                  ? (Complex)(NUMBER(-0.5), NUMBER(0.86602540378443864676))
      : radix == 5 && folded == 1 ? (Complex)(NUMBER(0.30901699437494742410), NUMBER(0.95105651629515357212))
      : radix == 5                ? (Complex)(NUMBER(-0.80901699437494742410), NUMBER(0.58778525229247312917))
      : folded == 1               ? (Complex)(NUMBER(0.62348980185873353053), NUMBER(0.78183148246802980871))
      : folded == 2               ? (Complex)(NUMBER(-0.22252093395631440429), NUMBER(0.97492791218182360702))
                    : (Complex)(NUMBER(-0.90096886790241912624), NUMBER(0.43388373911755812048));
  return (Complex)(root.x, folded == k ? root.y : -root.y);
}

// Values q and radix - q share a cosine and have opposite sines, and so do the results.
INLINE void odd_butterfly(Pack* v, uint radix) {
  const Pack first = v[0];
  Pack sums[LARGEST_RADIX / 2];
  Pack differences[LARGEST_RADIX / 2];
#pragma unroll
  for (uint q = 1; q < LARGEST_RADIX / 2; ++q) {
    if (2 * q > radix) continue;
    sums[q] = plus(v[q], v[radix - q]);
    differences[q] = times_minus_i(minus(v[q], v[radix - q]));
    v[0] = plus(v[0], sums[q]);
  }
#pragma unroll
  for (uint k = 1; k < LARGEST_RADIX / 2; ++k) {
    if (2 * k > radix) continue;
    Pack even = plus(first, scaled(sums[1], odd_root(radix, k).x));
    Pack odd = scaled(differences[1], odd_root(radix, k).y);
#pragma unroll
    for (uint q = 2; q < LARGEST_RADIX / 2; ++q) {
      if (2 * q > radix) continue;
      const Complex root = odd_root(radix, q * k % radix);
      even = plus(even, scaled(sums[q], root.x));
      odd = plus(odd, scaled(differences[q], root.y));
    }
    v[k] = plus(even, odd);
    v[radix - k] = minus(even, odd);
  }
}

INLINE void butterfly(Pack* v, uint radix) {
  if (radix == 2) {
    butterfly2(v, v + 1);
  } else if (radix == 4) {
    butterfly4(v);
  } else if (radix == 8) {
    butterfly8(v);
  } else {
    odd_butterfly(v, radix);
  }
}

// Complex arithmetic, in double precision if DOUBLE is defined.

#ifdef DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double Real;
typedef double2 Complex;
typedef WIDE(double) Reals;
#define NUMBER(digits) digits
#else
typedef float Real;
typedef float2 Complex;
typedef WIDE(float) Reals;
#define NUMBER(digits) digits##f
#endif

// One value from each of LANES lines.
typedef struct __attribute__((aligned(2 * sizeof(Reals)))) {
  Reals re;
  Reals im;
} Pack;

typedef union {
  Reals all;
  Real each[LANES];
} Lanes;

INLINE Pack pack_of(Reals re, Reals im) {
  const Pack pack = {re, im};
  return pack;
}
INLINE Pack plus(Pack a, Pack b) { return pack_of(a.re + b.re, a.im + b.im); }
INLINE Pack minus(Pack a, Pack b) { return pack_of(a.re - b.re, a.im - b.im); }
INLINE Pack conjugate(Pack a) { return pack_of(a.re, -a.im); }
INLINE Pack times_minus_i(Pack a) { return pack_of(a.im, -a.re); }
INLINE Pack scaled(Pack a, Real by) { return pack_of(a.re * by, a.im * by); }
INLINE Pack product(Pack a, Pack b) { return pack_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re); }
INLINE Pack times(Pack a, Complex b) { return product(a, pack_of(b.x, b.y)); }

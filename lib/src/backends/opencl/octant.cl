// Magnitude and phase of floats, by way of the first octant. A device may flush denormals to zero, so signs
// and order are read from the bits, and tiny pairs are scaled up as integers.

typedef WIDE(float) Floats;
typedef WIDE(uint) Bits;
typedef WIDE(int) Flags;

#if LANES == 1
#define ANY(flags) (flags)
#else
#define ANY(flags) any(flags)
#endif

// As PhaseRange.
enum { FULL_TURN, HALF_TURN, CENTERED };

#define SIGN_BIT 0x80000000u
#define BITS_OF_POWER(exponent) ((uint)(127 + (exponent)) << 23)

typedef struct {
  Floats larger, smaller;    // of |x| and |y|, scaled if tiny or huge
  Flags steep, left, below;  // |y| > |x|, x < 0, y < 0
  Flags tiny, huge;
  bool is_scaled;
} Octant;

// Times 2^90 if tiny, and 2^-70 if huge. A denormal is its bits times 2^-149.
INLINE Floats into_range(Bits bits, Flags tiny, Flags huge) {
  const Floats value = WIDE(as_float)(bits);
  const Floats raised = bits < BITS_OF_POWER(-126) ? WIDE(convert_float)(bits) * 0x1p-59f : value * 0x1p90f;
  return tiny ? raised : huge ? value * 0x1p-70f : value;
}

INLINE Octant octant_of(Floats x, Floats y) {
  const Bits across = WIDE(as_uint)(x) & ~SIGN_BIT;
  const Bits up = WIDE(as_uint)(y) & ~SIGN_BIT;
  Octant pair;
  pair.steep = up > across;
  pair.left = WIDE(as_uint)(x) > SIGN_BIT;
  pair.below = WIDE(as_uint)(y) > SIGN_BIT;
  const Bits larger = pair.steep ? up : across;
  const Bits smaller = pair.steep ? across : up;
  pair.larger = WIDE(as_float)(larger);
  pair.smaller = WIDE(as_float)(smaller);
  // Between these, no square overflows, and one that is flushed was too small to count.
  pair.tiny = (larger != 0) & (larger < BITS_OF_POWER(-45));
  pair.huge = larger > BITS_OF_POWER(60);
  pair.is_scaled = ANY(pair.tiny | pair.huge);
  if (pair.is_scaled) {
    pair.larger = into_range(larger, pair.tiny, pair.huge);
    pair.smaller = into_range(smaller, pair.tiny, pair.huge);
  }
  return pair;
}

INLINE Floats magnitude_of(Octant pair, bool l1) {
  const Floats size =
      l1 ? pair.larger + pair.smaller : sqrt(pair.larger * pair.larger + pair.smaller * pair.smaller);
  if (!pair.is_scaled) return size;
  const Flags denormal = pair.tiny & (size < 0x1p-36f);
  const Floats units = denormal ? size * 0x1p59f + 0.5f : 0;
  return denormal    ? WIDE(as_float)(WIDE(convert_uint)(units))
         : pair.tiny ? size * 0x1p-90f
         : pair.huge ? size * 0x1p70f
                     : size;
}

// From the positive x axis to (x, |y|), in [0, 180] and exact at multiples of 45. The polynomial is that of
// the SIMD back end, within 1.6e-5 degrees.
INLINE Floats upper_degrees(Octant pair) {
  // A device's division need not give 1 for equal numbers.
  const Floats ratio = pair.smaller < pair.larger ? pair.smaller / pair.larger
                       : pair.larger > 0          ? (Floats)1
                                                  : (Floats)0;
  const Floats squared = ratio * ratio;
  Floats sum = -0.381734375f * squared + 1.51816253f;
  sum = sum * squared - 3.01501037f;
  sum = sum * squared + 4.55155694f;
  sum = sum * squared - 6.79346619f;
  sum = sum * squared + 12.2955436f;
  Floats angle = ratio * (sum * (1 - squared) + 45);
  angle = pair.steep ? 90 - angle : angle;
  return pair.left ? 180 - angle : angle;
}

INLINE Floats degrees_of(Octant pair, uint range) {
  Floats angle = upper_degrees(pair);
  if (range == CENTERED) return (pair.below & (angle < 180)) ? 0 - angle : angle;
  const float turn = range == HALF_TURN ? 180 : 360;
  angle = pair.below ? turn - angle : angle;
  return angle < turn ? angle : 0;
}

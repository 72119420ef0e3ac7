// The name, types and results of polar.cl for Arm's integers. LANES is 1. The embedded profile need not have
// 64-bit integers, so a square is a pair of words: (low, high).

#define POLAR integer_polar
typedef int Value;
typedef uchar Phase;
typedef int Values;

// PoCL's abs() is wrong for the most negative int.
INLINE uint size_of(int value) { return min((uint)value, 0 - (uint)value); }

INLINE uint2 wide_product(uint a, uint b) { return (uint2)(a * b, mul_hi(a, b)); }

// squared - a * b, rounded but with its true sign.
INLINE float excess_over(uint2 squared, uint a, uint b) {
  const uint2 product = wide_product(a, b);
  const uint low = squared.x - product.x;
  const uint high = squared.y - product.y - (squared.x < product.x);
  // With a signed low word, a small negative excess is not the difference of two huge floats.
  return (float)as_int(high + (low >> 31)) * 0x1p32f + (float)as_int(low);
}

// Rounded to nearest, exactly. `guess` is right to single precision.
INLINE uint rounded_hypotenuse(uint x, uint y, float guess) {
  if ((x | y) == 0) return 0;
  const uint2 of_x = wide_product(x, x);
  uint2 squared = of_x + wide_product(y, y);
  squared.y += squared.x < of_x.x;
  uint root = (uint)(guess + 0.5f);
  root += (int)(excess_over(squared, root, root) / (2 * guess));  // Newton's step
  // The nearest root r has r (r - 1) < squared <= r (r + 1).
  while (excess_over(squared, root, root + 1) > 0) ++root;
  while (excess_over(squared, root, root - 1) <= 0) --root;
  return root;
}

INLINE void store_polar(int x, int y, uint l1, uint range, uint in_radians, global int* magnitude,
                        global uchar* phase, uint offset, uint room) {
  const Octant pair = octant_of(x, y);
  if (magnitude) {
    const uint size = l1 ? add_sat(size_of(x), size_of(y))
                         : rounded_hypotenuse(size_of(x), size_of(y), magnitude_of(pair, false));
    magnitude[offset] = min(size, (uint)INT_MAX);
  }
  if (!phase) return;
  const float upper = upper_degrees(pair);
  if (range == HALF_TURN) {
    // Only the negative x axis itself has 180, however near to it rounding comes.
    phase[offset] = min((int)(y < 0 ? 180 - upper : upper), y == 0 ? 180 : 179);
  } else {
    phase[offset] = (int)((y < 0 ? 360 - upper : upper) * (256.0f / 360) + 0.5f) % 256;
  }
}

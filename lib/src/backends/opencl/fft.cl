// Complex values lie as [outer, length, inner], and are transformed along the middle axis.

float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
float2 conjugate(float2 z) { return (float2)(z.x, -z.y); }

// One Stockham pass: merges `radix` transforms of length `span`. Roots come from a table that was computed in
// double precision, since a device's own sine may be far less accurate.
#define DEFINE_PASS(radix)                                                                            \
  kernel void pass##radix(uint count, global const float2* in, uint length, uint inner, uint span,    \
                          global const float2* roots, global float2* out) {                           \
    const uint item = get_global_id(0);                                                               \
    if (item >= count) return;                                                                        \
    const uint legs_apart = length / radix;                                                           \
    const uint j = item / inner % legs_apart;                                                         \
    const uint line = item / inner / legs_apart * length * inner + item % inner;                      \
    const uint position = j % span;                                                                   \
    float2 legs[radix];                                                                               \
    for (uint q = 0; q < radix; ++q) {                                                                \
      legs[q] = times(in[line + (j + q * legs_apart) * inner], roots[q * position * (legs_apart / span)]); \
    }                                                                                                 \
    for (uint k = 0; k < radix; ++k) {                                                                \
      float2 sum = legs[0];                                                                           \
      for (uint q = 1; q < radix; ++q) sum += times(legs[q], roots[q * k % radix * legs_apart]);      \
      out[line + ((j - position) * radix + position + k * span) * inner] = sum;                       \
    }                                                                                                 \
  }

DEFINE_PASS(2)
DEFINE_PASS(3)
DEFINE_PASS(4)
DEFINE_PASS(5)
DEFINE_PASS(7)
DEFINE_PASS(8)

// Pads or crops lines, and multiplies them by `factors` unless that is null.
kernel void reshape_lines(uint count, global const float2* in, uint in_length, uint length, uint inner,
                          global const float2* factors, uint conjugate_before, uint conjugate_after,
                          global float2* out) {
  const uint item = get_global_id(0);
  if (item >= count) return;
  const uint j = item / inner % length;
  float2 z = 0;
  if (j < in_length) {
    z = in[(item / inner / length * in_length + j) * inner + item % inner];
    if (conjugate_before) z = conjugate(z);
    if (factors) z = times(z, factors[j]);
  }
  out[item] = conjugate_after ? conjugate(z) : z;
}

kernel void widen(uint count, global const float* in, global float2* out) {
  const uint item = get_global_id(0);
  if (item < count) out[item] = (float2)(in[item], 0);
}

kernel void real_part(uint count, global const float2* in, global float* out) {
  const uint item = get_global_id(0);
  if (item < count) out[item] = in[item].x;
}

// Restores the conjugate half of each real row's spectrum.
kernel void complete_rows(uint count, global const float2* in, uint width, global float2* out) {
  const uint item = get_global_id(0);
  if (item >= count) return;
  const uint k = item % width;
  global const float2* row = in + item / width * (width / 2 + 1);
  out[item] = 2 * k <= width ? row[k] : conjugate(row[width - k]);
}

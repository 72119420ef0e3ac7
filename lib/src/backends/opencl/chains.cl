// The element-wise steps between transforms. LANES is 1.

// As Part.
enum { REAL_PART, IMAGINARY_PART, MAGNITUDE, POWER, DECIBELS, PHASE };

INLINE float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

KERNEL apply_window(uint count, global const float* samples, uint height, uint width,
                    global const float* down, global const float* across, global float* out) {
  FOR_ELEMENTS (i, count) out[i] = samples[i] * (down[i / width % height] * across[i % width]);
}

// The Pedestal is added first, unless `levels` is null. A bin that is not finite gives NaN.
KERNEL take_part(uint count, global const float2* bins, uint first_plane, uint height, uint width,
                 global const float* levels, global const float2* down, global const float2* across,
                 uint part, float lowest_db, global float* out) {
  FOR_ELEMENTS (i, count) {
    float2 bin = bins[i];
    const uint row = i / width;
    if (levels) bin += levels[first_plane + row / height] * times(down[row % height], across[i % width]);
    const Octant pair = octant_of(bin.x, bin.y);
    const float value = part == REAL_PART        ? bin.x
                        : part == IMAGINARY_PART ? bin.y
                        : part == MAGNITUDE      ? magnitude_of(pair, false)
                        : part == POWER          ? bin.x * bin.x + bin.y * bin.y
                        : part == DECIBELS       ? fmax(20 * log10(magnitude_of(pair, false)), lowest_db)
                                                 : degrees_of(pair, CENTERED);
    out[i] = isfinite(bin.x) && isfinite(bin.y) ? value : NAN;
  }
}

// `sign` is -1 for the conjugate gains.
KERNEL apply_gains(uint count, global float2* bins, global const float2* gains, uint gain_count, float sign) {
  FOR_ELEMENTS (i, count) {
    bins[i] = times(bins[i], gains[i % gain_count] * (float2)(1, sign));
  }
}

// The two steps of LucyIterations. This one replaces the blurred estimate.
KERNEL measure_misfit(uint count, global const float* observed, float least, global float* blurred) {
  FOR_ELEMENTS (i, count) blurred[i] = observed[i] < 0 ? 0 : observed[i] / fmax(blurred[i], least) - 1;
}

// `out` may be `estimate`.
KERNEL correct_estimate(uint count, global const float* estimate, global const float* weight,
                        global const float* correction, float least, global float* out) {
  FOR_ELEMENTS (i, count) out[i] = fmax(estimate[i] * (1 + weight[i] * correction[i]), least);
}

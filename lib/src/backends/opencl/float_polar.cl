// The name, types and results of polar.cl for floats.

#define POLAR float_polar
typedef float Value;
typedef float Phase;
typedef Floats Values;

INLINE void store_floats(Floats values, global float* out, uint room) {
#if LANES == 1
  *out = values;
#else
  if (room >= LANES) {
    WIDE(vstore)(values, 0, out);
    return;
  }
  float each[LANES];
  WIDE(vstore)(values, 0, each);
  for (uint lane = 0; lane < room; ++lane) out[lane] = each[lane];
#endif
}

// Writes `room` results at most, from `offset` on.
INLINE void store_polar(Floats x, Floats y, uint l1, uint range, uint in_radians, global float* magnitude,
                        global float* phase, uint offset, uint room) {
  const Octant pair = octant_of(x, y);
  if (magnitude) store_floats(magnitude_of(pair, l1), magnitude + offset, room);
  if (phase) store_floats(degrees_of(pair, range) * (in_radians ? 0.0174532925f : 1), phase + offset, room);
}

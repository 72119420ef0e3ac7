// Magnitude and phase. Either output may be null.

// As PhaseRange.
enum { FULL_TURN, HALF_TURN, CENTERED };

// In [-180, 180], and exact at multiples of 45.
float degrees_of(float x, float y) {
  if (y == 0) return x < 0 ? 180 : 0;
  const float angle = 180 * atan2pi(y, x);
  return x == 0 || fabs(x) == fabs(y) ? round(angle) : clamp(angle, -180.0f, 180.0f);
}

void store_float(float x, float y, uint item, uint l1, uint range, uint in_radians, global float* magnitude,
                 global float* phase) {
  if (magnitude) magnitude[item] = l1 ? fabs(x) + fabs(y) : hypot(x, y);
  if (!phase) return;
  const float turn = range == HALF_TURN ? 180 : 360;
  float angle = degrees_of(x, y);
  if (angle < 0 && range != CENTERED) angle += turn;
  if (angle >= turn) angle = 0;
  if (angle <= -180) angle = 180;
  phase[item] = in_radians ? angle * 0.0174532925f : angle;
}

// Rounded to nearest, exactly.
ulong integer_root(ulong squared) {
  if (squared == 0) return 0;
  ulong root = (ulong)sqrt((float)squared) + 1;
  // Newton's step never lands below the true root's floor.
  root = (root + squared / root) / 2;
  while (root * root > squared) --root;
  return squared > root * (root + 1) ? root + 1 : root;
}

void store_int(int x, int y, uint item, uint l1, uint range, uint in_radians, global int* magnitude,
               global uchar* phase) {
  const ulong across = abs((long)x);
  const ulong up = abs((long)y);
  if (magnitude) magnitude[item] = convert_int_sat(l1 ? across + up : integer_root(across * across + up * up));
  if (!phase) return;
  const float angle = degrees_of(x, y);
  phase[item] = range == HALF_TURN ? (int)(angle < 0 ? angle + 180 : angle)
                                   : (int)((angle + 360) * 256 / 360 + 0.5f) % 256;
}

// Reflects an index into [0, length) without repeating the edge.
int mirrored(int index, int length) {
  if (index >= 0 && index < length) return index;
  const int period = max(2 * length - 2, 1);
  const int folded = abs(index) % period;
  return folded < length ? folded : period - folded;
}

// `pixels` holds `radius` more rows above and below. Differences are taken before they are
// weighted, so a flat region has a gradient of exactly zero.
#define DEFINE_KERNELS(T, Phase)                                                                       \
  kernel void T##_pairs(uint count, global const T* x, global const T* y, uint l1, uint range,         \
                        uint in_radians, global T* magnitude, global Phase* phase) {                   \
    const uint item = get_global_id(0);                                                                \
    if (item < count) store_##T(x[item], y[item], item, l1, range, in_radians, magnitude, phase);      \
  }                                                                                                    \
                                                                                                       \
  kernel void T##_gradients(uint count, global const T* pixels, int width, int radius,                 \
                            global const float* smooth, global const float* slope, uint l1, uint range, \
                            uint in_radians, global T* magnitude, global Phase* phase) {               \
    const uint item = get_global_id(0);                                                                \
    if (item >= count) return;                                                                         \
    const int x = item % width;                                                                        \
    global const T* row = pixels + (item - x) + radius * width;                                        \
    T gx = 0;                                                                                          \
    T gy = 0;                                                                                          \
    for (int along = -radius; along <= radius; ++along) {                                              \
      const int column = mirrored(x + along, width);                                                   \
      for (int tap = 1; tap <= radius; ++tap) {                                                        \
        const T weight = (T)(smooth[abs(along)] * slope[tap]);                                         \
        gx += weight * (row[along * width + mirrored(x + tap, width)] -                                \
                        row[along * width + mirrored(x - tap, width)]);                                \
        gy += weight * (row[tap * width + column] - row[-tap * width + column]);                       \
      }                                                                                                \
    }                                                                                                  \
    store_##T(gx, gy, item, l1, range, in_radians, magnitude, phase);                                  \
  }

DEFINE_KERNELS(float, float)
DEFINE_KERNELS(int, uchar)

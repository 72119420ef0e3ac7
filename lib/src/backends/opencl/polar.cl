// Magnitude and phase of pairs, or of an image's gradients if RADIUS is above 0. Either output may be null.

// Reflects an index into [0, length) without repeating the edge.
INLINE int mirrored(int index, int length) {
  if (index >= 0 && index < length) return index;
  const int period = max(2 * length - 2, 1);
  const int folded = abs(index) % period;
  return folded < length ? folded : period - folded;
}

#if LANES == 1
INLINE Value values_at(global const Value* row, int x, int width) { return row[mirrored(x, width)]; }
#else
INLINE Values values_at(global const Value* row, int x, int width) {
  if (x >= 0 && x + LANES <= width) return WIDE(vload)(0, row + x);
  Value each[LANES];
#pragma unroll 1  // only the ends of a row come here
  for (int lane = 0; lane < LANES; ++lane) each[lane] = row[mirrored(x + lane, width)];
  return WIDE(vload)(0, each);
}
#endif

#if RADIUS == 0

KERNEL POLAR(uint count, global const Value* x, global const Value* y, uint l1, uint range, uint in_radians,
             global Value* magnitude, global Phase* phase) {
  FOR_ELEMENTS (i, count) {
    store_polar(values_at(x, i, count), values_at(y, i, count), l1, range, in_radians, magnitude, phase, i,
                count - i);
  }
}

#else

// Unrolling the 48 vector reads of the widest gradient would take seconds to compile.
#if LANES == 1 || RADIUS == 1
#define UNROLL_TAPS _Pragma("unroll")
#else
#define UNROLL_TAPS _Pragma("unroll 1")
#endif

// A group takes one span of one row. The first row to work on is row `top` of its plane, and `pixels` starts
// `above` rows before it. `taps` holds the smoothing taps and then the sloped ones, from the centre outwards.
KERNEL POLAR(global const Value* pixels, uint above, uint top, uint height, uint width,
             global const float* taps, uint l1, uint range, uint in_radians, global Value* magnitude,
             global Phase* phase) {
  const uint spans = (width + SPAN - 1) / SPAN;
  const uint row = (uint)get_group_id(0) / spans;
  const int y = (top + row) % height;
  global const Value* middle = pixels + (above + row) * width;
  global const Value* upper[RADIUS + 1];
  global const Value* lower[RADIUS + 1];
  Value smooth[RADIUS + 1];
  Value slope[RADIUS + 1];
#pragma unroll
  for (int i = 0; i <= RADIUS; ++i) {
    upper[i] = middle + (mirrored(y - i, height) - y) * (int)width;
    lower[i] = middle + (mirrored(y + i, height) - y) * (int)width;
    smooth[i] = taps[i];
    slope[i] = taps[RADIUS + 1 + i];
  }
  FOR_SPAN (column, (uint)get_group_id(0) % spans, width) {
    // Differences are taken before they are weighted, so a flat region has a gradient of exactly zero.
    const int x = column;
    Values gx = 0;
    Values gy = 0;
    UNROLL_TAPS
    for (int i = 1; i <= RADIUS; ++i) {
      gx += smooth[0] * slope[i] * (values_at(middle, x + i, width) - values_at(middle, x - i, width));
      gy += smooth[0] * slope[i] * (values_at(lower[i], x, width) - values_at(upper[i], x, width));
      UNROLL_TAPS
      for (int j = 1; j <= RADIUS; ++j) {
        const Values up_left = values_at(upper[i], x - j, width);
        const Values up_right = values_at(upper[i], x + j, width);
        const Values down_left = values_at(lower[i], x - j, width);
        const Values down_right = values_at(lower[i], x + j, width);
        gx += smooth[i] * slope[j] * ((up_right - up_left) + (down_right - down_left));
        gy += slope[i] * smooth[j] * ((down_left - up_left) + (down_right - up_right));
      }
    }
    store_polar(gx, gy, l1, range, in_radians, magnitude, phase, row * width + column, width - column);
  }
}

#endif

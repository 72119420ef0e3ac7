// What a tile does on its way in and out, as a pass of its own, for lines that no tile holds: a change of
// format, or padding or cropping with a factor for each value. `factors` may be null. LANES is 1.
KERNEL reshape_lines(uint count, global const Real* in, uint in_format, uint in_length, Real scale,
                     Real in_sign, global Real* out, uint out_format, uint length, Real out_sign, uint inner,
                     global const Complex* roots, global const Complex* factors) {
  const uint elements = elements_of(out_format, length);
  const Complex weight = (Complex)(scale, scale * in_sign);
  FOR_ELEMENTS (item, count) {
    const uint k = item / inner % elements;
    const uint start = item / inner / elements * elements_of(in_format, in_length) * inner + item % inner;
    Pack value = pack_of(0, 0);
    if (out_format == SPLIT_SPECTRUM) {
      global const Complex* bins = (global const Complex*)in;
      value = split_bin(scaled(gather(bins + k % length, &start), NUMBER(0.5)),
                        scaled(gather(bins + (length - k) % length, &start), NUMBER(0.5)), root_of(roots, k));
    } else if (k < in_length) {
      value = fetch_values(in, in_format, &start, inner, k, in_length);
      value = finish_values(value, in, in_format, &start, k, in_length, roots, weight);
      if (factors) value = times(value, factors[k]);
    }
    const uint place = item;
    write_values(out, out_format, &place, 0, value, out_sign);
  }
}

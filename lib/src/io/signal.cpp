#include "phasor/io/signal.hpp"

#include <cmath>

namespace phasor::io {

SignalFormat signal_format(const AudioFormat& format) {
  return {.channels = format.channels,
          .rate = format.rate,
          .full_scale = full_scale(format.type),
          .is_iq = format.is_iq,
          .centre_hz = format.is_iq ? format.centre_hz : 0,
          .first_sample = format.first_frame,
          .fits_single = format.value_type() == ElementType::float32};
}

StatsOptions stats_options(const AudioFormat& format) {
  switch (format.encoding) {
    case Encoding::f32:
    case Encoding::f64:
      return {};
    // The largest values of ITU-T G.711, in 16 bits.
    case Encoding::mulaw:
      return {-32124 / 0x1p15, 32124 / 0x1p15};
    case Encoding::alaw:
      return {-32256 / 0x1p15, 32256 / 0x1p15};
    default:
      const auto bits =
          static_cast<int>(format.valid_bits > 1 ? format.valid_bits : 8 * bytes_of(format.encoding));
      // Most programs scale floats by the highest count, and so never reach the lowest.
      const double highest = 1 - std::ldexp(1, 1 - bits);
      return {-highest, highest};
  }
}

}  // namespace phasor::io

#include <cmath>

#include "core/numeric.hpp"
#include "core/thread_pool.hpp"
#include "phasor/error.hpp"
#include "phasor/rfft2d.hpp"
#include "phasor/units.hpp"

namespace phasor {
namespace {

template <class T>
T part_of_bin(std::complex<double> bin, Part part) {
  // Squares of floats cannot overflow a double, so only doubles need the slower hypot.
  const auto magnitude = [&] { return std::is_same_v<T, float> ? std::sqrt(power_of(bin)) : std::abs(bin); };
  switch (part) {
    case Part::real:
      return static_cast<T>(bin.real());
    case Part::imag:
      return static_cast<T>(bin.imag());
    case Part::magnitude:
      return static_cast<T>(magnitude());
    case Part::power:
      return static_cast<T>(power_of(bin));
    case Part::db:
      return static_cast<T>(std::max(2 * power_to_db(magnitude()), lowest_db));
    default:
      break;
  }
  const auto phase = static_cast<T>(std::atan2(bin.imag() + 0.0, bin.real() + 0.0) * degrees_per_radian);
  return phase <= -180 ? 180 : phase;
}

template <class T>
Array<T> parts(ThreadPool& pool, const ArrayView& bins, Part part) {
  Array<T> values(bins.shape);
  pool.for_ranges(values.size(), 4096, [&](std::size_t begin, std::size_t end) {
    std::vector<std::complex<double>> block(end - begin);
    bins.read(begin, block.size(), block.data());
    for (std::size_t i = begin; i < end; ++i) values[i] = part_of_bin<T>(block[i - begin], part);
  });
  return values;
}

}  // namespace

AnyArray part_of(Engine& engine, const ArrayView& bins, Part part) {
  require_samples(bins);
  if (fits_float32(bins.type)) return parts<float>(engine.pool(), bins, part);
  return parts<double>(engine.pool(), bins, part);
}

Array<Complex> from_polar(const ArrayView& magnitude, const ArrayView& phase, bool radians) {
  require_samples(magnitude);
  require_samples(phase);
  if (magnitude.shape != phase.shape) {
    throw Error(ErrorKind::input, "the phase is " + format_shape(phase.shape) + " but the magnitude is " +
                                      format_shape(magnitude.shape) + "; give two arrays of one shape");
  }
  Array<Complex> values(magnitude);
  const Array<double> angles(phase);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] *= Complex(std::polar(1.0, radians ? angles[i] : angles[i] / degrees_per_radian));
  }
  return values;
}

}  // namespace phasor

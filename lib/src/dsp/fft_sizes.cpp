#include "dsp/fft_sizes.hpp"

#include "backends/fft_math.hpp"

namespace phasor {
namespace {

/// The complex values that the transforms of so many lines need, when each thread takes `together` at once.
double axis_values(std::size_t length, std::size_t lines, std::size_t together, std::size_t threads) {
  // No memory holds a longer line, whose padded length could overflow.
  length = std::clamp<std::size_t>(length, 1, std::size_t{1} << 48);
  const auto own = static_cast<double>(length);
  const auto padded =
      static_cast<double>(is_smooth(length, largest_prime_radix) ? 0 : bluestein_length(length));
  // A length with large factors makes a narrow matrix, whose long columns add to its twiddle factors.
  const double tables = padded > 0 ? own + 1.5 * padded : is_smooth(length, 7) ? own / 2 : 1.5 * own;
  const auto workers = static_cast<double>(std::min(threads, divide_up(lines, together)));
  return tables + workers * (static_cast<double>(std::min(lines, together)) * own + 2 * padded);
}

}  // namespace

double plan_bytes(const Planes& planes, std::size_t real_size, std::size_t threads) {
  constexpr double least_bytes = 1 << 18;
  // A plane's rows fill the lanes of a vector, or wait for a butterfly between them.
  constexpr std::size_t rows_at_once = 16;
  // The work space of a strip and its remainder, and the inverse's copy of the first strip.
  constexpr std::size_t columns_at_once = 96;
  const bool is_odd = planes.width % 2 == 1;
  const std::size_t length = is_odd ? planes.width : planes.width / 2;
  double values = axis_values(length, planes.rows(), planes.height > 1 ? rows_at_once : 1, threads);
  // An odd row is first widened to complex numbers.
  if (is_odd) values += static_cast<double>(std::min(threads, planes.rows())) * static_cast<double>(length);
  if (planes.height > 1)
    values += axis_values(planes.height, planes.count * planes.bins(), columns_at_once, threads);
  return least_bytes + values * 2 * static_cast<double>(real_size);
}

}  // namespace phasor

#include "phasor/axis.hpp"

#include "phasor/memory.hpp"

namespace phasor {

double Axis::at(double index) const {
  const auto length = static_cast<double>(count);
  if (wraps && 2 * index >= length) index -= length;
  return (start + index * extent) / divisions;
}

std::vector<double> Axis::values() const {
  require_memory(static_cast<double>(count) * sizeof(double));
  std::vector<double> places(count);
  for (std::size_t i = 0; i < count; ++i) places[i] = at(static_cast<double>(i));
  return places;
}

Axis Sampling::half_spectrum(std::size_t length) const {
  return {length / 2 + 1, 0, rate, static_cast<double>(length), frequency_unit};
}

Axis Sampling::whole_spectrum(std::size_t length) const {
  return {length, 0, rate, static_cast<double>(length), frequency_unit, true};
}

Axis Sampling::centred_spectrum(std::size_t length, double centre) const {
  const std::size_t below = length / 2;
  const double start = centre * static_cast<double>(length) - static_cast<double>(below) * rate;
  return {length, start, rate, static_cast<double>(length), frequency_unit};
}

Sampling sampling_of_pixels(double size, const std::string& unit) { return {1 / size, "cycles/" + unit}; }

Axis time_axis(std::size_t count, double rate, double first, double hop) {
  return {count, first, hop, rate, "s"};
}

}  // namespace phasor

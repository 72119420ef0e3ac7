#include "phasor/render/scale.hpp"

#include <algorithm>
#include <cmath>

#include "phasor/text.hpp"

namespace phasor::render {
namespace {

double round_step(double least, bool in_degrees) {
  for (const double step : {15, 30, 45, 90, 180}) {
    if (in_degrees && least > 10 && step >= least) return step;
  }
  const double decade = std::pow(10, std::floor(std::log10(least)));
  for (const double multiple : {1, 2, 5}) {
    if (multiple * decade >= least) return multiple * decade;
  }
  return 10 * decade;
}

std::string abbreviated(double value) {
  const double size = std::abs(value);
  if (size >= 1e12) return rounded(value, 3);
  if (size >= 1e9) return rounded(value / 1e9, 8) + "G";
  return size >= 1e6   ? rounded(value / 1e6, 8) + "M"
         : size >= 1e3 ? rounded(value / 1e3, 8) + "k"
                       : rounded(value);
}

std::vector<Tick> logarithmic_ticks(const Scale& axis, double most) {
  const double decades = std::log10(axis.to / axis.from);
  std::vector<Tick> ticks;
  for (auto power = static_cast<int>(std::floor(std::log10(axis.from)));
       std::pow(10, power) <= axis.to * 1.0001; ++power) {
    for (int digit = 1; digit < 10; ++digit) {
      const double value = digit * std::pow(10, power);
      if (value < axis.from * 0.9999 || value > axis.to * 1.0001) continue;
      // Too many decades for a label each.
      if (decades > most &&
          (digit > 1 || power % static_cast<int>(std::ceil(decades / std::max(most, 1.0))) != 0))
        continue;
      const bool labelled = digit == 1 || (3 * decades <= 1.3 * most && (digit == 2 || digit == 5));

      ticks.push_back({axis.position(value), labelled ? abbreviated(value) : ""});
    }
  }
  return ticks;
}

/// 0, and the round numbers that have room for a label.
std::vector<Tick> knee_ticks(const Scale& axis, double most) {
  std::vector<Tick> ticks;
  const auto add = [&](double value) {
    if (value < axis.from || value > axis.to) return;
    if (ticks.empty() || axis.position(value) - ticks.back().position >= 0.6 / most)
      ticks.push_back({axis.position(value), abbreviated(value)});
  };
  add(0);
  for (double value = round_step(axis.knee / 10, false); value <= axis.to;) {
    add(value);
    value = round_step(1.5 * value, false);
  }
  return ticks;
}

}  // namespace

double Scale::position(double value) const {
  return logarithmic ? std::log(std::max(value + knee, 1e-300) / (from + knee)) /
                           std::log((to + knee) / (from + knee))
                     : (value - from) / (to - from);
}

double Scale::value_at(double position) const {
  return logarithmic ? (from + knee) * std::pow((to + knee) / (from + knee), position) - knee
                     : from + (to - from) * position;
}

std::vector<Tick> Scale::ticks(double most) const {
  if (logarithmic && knee > 0 && std::isfinite(to) && to + knee >= 3 * (from + knee))
    return knee_ticks(*this, most);
  if (logarithmic && knee == 0 && from > 0 && std::isfinite(to / from) && to >= 10 * from)
    return logarithmic_ticks(*this, most);
  const double low = std::min(from, to) * shown_scale;
  const double high = std::max(from, to) * shown_scale;
  const double step = round_step((high - low) / std::max(most, 2.0), in_degrees);
  std::vector<Tick> ticks;
  for (int i = 0; step > 0 && i < 1000; ++i) {
    const double value = (std::ceil(low / step - 1e-6) + i) * step;
    if (!(value <= high + step * 1e-6)) break;
    const bool is_long = std::max(std::abs(low), std::abs(high)) >= 1e5 && step >= 1e3;
    ticks.push_back({position(value / shown_scale), is_long ? abbreviated(value) : rounded(value, 11)});
  }
  return ticks;
}

Scale frequency_scale(double from_hz, double to_hz, bool logarithmic) {
  const double highest = std::max(std::abs(from_hz), std::abs(to_hz));
  if (logarithmic || highest <= 3000) return {from_hz, to_hz, "Frequency (Hz)", logarithmic};
  if (highest > 1e9 && to_hz - from_hz > 1e8) return {from_hz, to_hz, "Frequency (GHz)", false, 1e-9};
  return highest > 3e6 ? Scale{from_hz, to_hz, "Frequency (MHz)", false, 1e-6}
                       : Scale{from_hz, to_hz, "Frequency (kHz)", false, 1e-3};
}

Scale time_scale(double from_s, double to_s) {
  const double span = to_s - from_s;
  if (span > 3 * 3600) return {from_s, to_s, "Time (h)", false, 1.0 / 3600};
  if (span > 300) return {from_s, to_s, "Time (min)", false, 1.0 / 60};
  if (to_s < 0.5e-3) return {from_s, to_s, "Time (us)", false, 1e6};
  return to_s < 0.5 ? Scale{from_s, to_s, "Time (ms)", false, 1e3} : Scale{from_s, to_s, "Time (s)"};
}

}  // namespace phasor::render

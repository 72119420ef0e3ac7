#include "ops/delay/delay_options.hpp"

#include <algorithm>
#include <cmath>

#include "core/listener.hpp"
#include "dsp/interpolator.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// From here on a double cannot count samples.
constexpr double delay_limit = 0x1p53;

}  // namespace

bool DelayOptions::interpolates() const {
  return std::ranges::any_of(by, [](double samples) { return samples != std::floor(samples); });
}

std::size_t DelayOptions::longest() const {
  double most = 0;
  for (const double samples : by) most = std::max(most, samples);
  return static_cast<std::size_t>(std::ceil(std::min(most, delay_limit)));
}

double delay_in_samples(double seconds, double rate, bool keeps_fraction, const Notify& notify) {
  if (!(rate > 0))
    throw Error(ErrorKind::input, codes::time_without_rate, "has no sample rate, so a time means nothing");
  const double exact = seconds * rate;
  const double whole = std::round(exact);
  // Decimal times are not exact in binary, so 2.5 ms at 48 kHz is a hair off 120.
  if (std::abs(exact - whole) < std::max(1e-9, 1e-12 * std::abs(exact))) return whole;
  if (keeps_fraction) return exact;
  Listener(notify).note({codes::delay_rounded, rounded(seconds * 1e3, 8) + " ms is " + rounded(exact, 8) +
                                                   " samples, rounded to " + rounded(whole, 16)});
  return whole;
}

void check_delays(const DelayOptions& options, std::size_t channels, std::string_view each) {
  if (channels == 0) throw Error(ErrorKind::usage, "a delay needs at least one channel");
  if (options.by.size() != 1 && options.by.size() != channels) {
    throw Error(ErrorKind::input, "has " + counted(channels, "channel") + " but " +
                                      counted(options.by.size(), "delay") +
                                      " were given; give one, or one for each " + std::string(each));
  }
  for (const double by : options.by) {
    if (!(std::abs(by) < delay_limit))
      throw Error(ErrorKind::usage, "a delay of " + rounded(by) + " samples is out of range");
  }
}

void require_state_allowed(const DelayOptions& options) {
  if (options.interpolates() || std::ranges::min(options.by) < 0)
    throw Error(ErrorKind::usage, "a negative or fractional delay cannot carry state");
}

double shortest_equal_delay(double by, std::uint64_t length, bool tail) {
  const double beyond = static_cast<double>(length) + sound_kernel.taps;
  return std::clamp(by, -beyond, tail ? delay_limit : beyond);
}

}  // namespace phasor

#include "dsp/fractional_delay.hpp"

#include "dsp/kaiser.hpp"

namespace phasor {

FractionalDelay::FractionalDelay(double fraction) : history_(taps - 1) {
  const KaiserWindow window(118);
  for (std::size_t i = 0; i < taps; ++i) {
    const double offset = static_cast<double>(taps - 1 - i) - latency - fraction;
    weights_[i] = sinc(offset) * window(offset / (taps / 2.0));
  }
}

void FractionalDelay::process(double* samples, std::size_t count, std::size_t stride) {
  constexpr std::size_t together = 16;  // sums that stay in registers
  history_.resize(taps - 1 + divide_up(count, together) * together);
  for (std::size_t i = 0; i < count; ++i) history_[taps - 1 + i] = samples[i * stride];
  for (std::size_t start = 0; start < count; start += together) {
    std::array<double, together> sums{};
    for (std::size_t tap = 0; tap < taps; ++tap) {
      for (std::size_t i = 0; i < together; ++i) sums[i] += weights_[tap] * history_[start + tap + i];
    }
    for (std::size_t i = 0; i < std::min(together, count - start); ++i)
      samples[(start + i) * stride] = sums[i];
  }
  history_.erase(history_.begin(), history_.begin() + static_cast<std::ptrdiff_t>(count));
}

}  // namespace phasor

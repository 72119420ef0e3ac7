#pragma once

#include "phasor/array.hpp"
#include "support/testing.hpp"

namespace phasor::testing {

/// value(seconds, channel) as [frames, channels].
template <class T = double, class Value>
Array<T> signal_of(std::size_t frames, std::size_t channels, double rate, const Value& value) {
  Array<T> signal({frames, channels});
  for (std::size_t frame = 0; frame < frames; ++frame) {
    for (std::size_t channel = 0; channel < channels; ++channel)
      signal.row(frame)[channel] = static_cast<T>(value(static_cast<double>(frame) / rate, channel));
  }
  return signal;
}

inline double sine_at(double seconds, double hertz, double amplitude = 1) {
  return amplitude * std::sin(tau * hertz * seconds + 0.7);
}

/// Seeded white noise.
class Hiss {
 public:
  explicit Hiss(double deviation, unsigned seed = 1) : random_(seed), normal_(0, deviation) {}
  double operator()() { return normal_(random_); }

 private:
  std::mt19937 random_;
  std::normal_distribution<double> normal_;
};

/// Hands [frames, channels] to `add` in blocks of uneven sizes, some of them empty.
template <class Add>
void in_blocks(const ArrayView& signal, std::size_t longest, const Add& add) {
  std::mt19937 random(static_cast<unsigned>(longest));
  for (std::size_t start = 0, count = 0; start < signal.shape[0]; start += count) {
    count = std::min<std::size_t>(random() % (longest + 1), signal.shape[0] - start);
    add(ArrayView{entry_of(signal, start).data, signal.type, {count, signal.shape[1]}});
  }
}

/// The result of a meter that is given the whole signal.
template <class Meter>
auto measured(Meter&& meter, const ArrayView& signal) {
  in_blocks(signal, 9000, [&](const ArrayView& block) { meter.add(block); });
  return meter.finish();
}

inline bool is_near(double got, double want, double tolerance) {
  UNSCOPED_INFO("got " << got << ", wanted " << want);
  return std::abs(got - want) <= tolerance;
}

}  // namespace phasor::testing

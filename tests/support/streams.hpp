#pragma once

#include "phasor/stream.hpp"
#include "support/testing.hpp"

namespace phasor::testing {

/// Feeds [frames, channels] in blocks of up to `longest` frames, and holds the stream to its latency().
inline std::vector<double> streamed(StreamProcessor& processor, const ArrayView& input, std::size_t longest,
                                    unsigned seed = 1) {
  std::mt19937 random(seed);
  const std::size_t frames = input.shape[0];
  const std::size_t channels = input.shape[1];
  std::vector<double> out;
  std::size_t emitted = 0;
  const StreamProcessor::Emit emit = [&](const ArrayView& block) {
    out.resize(out.size() + block.size());
    block.read(0, block.size(), out.data() + out.size() - block.size());
    emitted += block.shape[0];
  };
  std::size_t most_held = 0;
  for (std::size_t start = 0, count = 0; start < frames; start += count) {
    count = std::min<std::size_t>(random() % (longest + 1), frames - start);
    processor.process({entry_of(input, start).data, input.type, {count, channels}}, emit);
    most_held = std::max(most_held, start + count - std::min(emitted, start + count));
  }
  REQUIRE(most_held <= processor.latency());
  processor.finish(emit);
  return out;
}

/// The largest difference, leaving out `margin` values at either end; infinite if the sizes differ.
inline double largest_error(const std::vector<double>& got, const std::vector<double>& want,
                            std::size_t margin = 0) {
  if (got.size() != want.size()) return HUGE_VAL;
  double largest = 0;
  for (std::size_t i = margin; i + margin < got.size(); ++i) {
    const double error = std::abs(got[i] - want[i]);
    largest = std::isnan(error) ? HUGE_VAL : std::max(largest, error);
  }
  return largest;
}

/// value(i) for each i below `count`.
template <class Value>
std::vector<double> sampled(std::size_t count, const Value& value) {
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = value(static_cast<double>(i));
  return values;
}

/// [frames, 1].
inline ArrayView mono(const std::vector<double>& samples) {
  return {samples.data(), ElementType::float64, {samples.size(), 1}};
}

}  // namespace phasor::testing

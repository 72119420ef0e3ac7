#include "phasor/render/waveform.hpp"

#include <cmath>

#include "core/halving_history.hpp"
#include "phasor/stream.hpp"

namespace phasor::render {

struct Waveform::State {
  struct Extremes {
    double lowest = HUGE_VAL;
    double highest = -HUGE_VAL;

    void merge(const Extremes& other) {
      lowest = std::min(lowest, other.lowest);
      highest = std::max(highest, other.highest);
    }
  };
  /// Several for each pixel of a wide figure.
  static constexpr std::size_t most_stretches = 8192;

  std::size_t channels;
  HalvingHistory<Extremes> stretches{channels, most_stretches};
};

Waveform::Waveform(std::size_t channels) : state_(std::make_unique<State>(State{channels})) {}
Waveform::Waveform(const Waveform& other) : state_(std::make_unique<State>(*other.state_)) {}
Waveform::~Waveform() = default;

Waveform& Waveform::operator=(const Waveform& other) {
  if (this != &other) *state_ = *other.state_;
  return *this;
}

void Waveform::add(const ArrayView& block) {
  const std::size_t channels = state_->channels;
  const std::size_t frames = frames_of(block, channels);
  const Array<double> samples(block);
  for (std::size_t done = 0, count = 0; done < frames; done += count) {
    count = std::min<std::uint64_t>(frames - done, state_->stretches.room());
    state_->stretches.add(count, [&](std::span<State::Extremes> row) {
      for (std::size_t frame = done; frame < done + count; ++frame) {
        const double* values = &samples[frame * channels];
        for (std::size_t channel = 0; channel < channels; ++channel)
          row[channel].merge({values[channel], values[channel]});
      }
    });
  }
}

Figure Waveform::figure(double rate) const {
  const auto& stretches = state_->stretches;
  std::vector<Series> series;
  for (std::size_t channel = 0; channel < state_->channels; ++channel) {
    std::vector<double> outline;
    for (std::size_t i = 0; i < stretches.rows(); ++i)
      outline.insert(outline.end(), {stretches.row(i)[channel].lowest, stretches.row(i)[channel].highest});
    series.push_back({"ch" + std::to_string(channel), 0,
                      static_cast<double>(stretches.steps_per_row()) / rate / 2, std::move(outline)});
  }
  return line_figure(time_scale(0, static_cast<double>(stretches.steps()) / rate), "Amplitude",
                     std::move(series));
}

}  // namespace phasor::render

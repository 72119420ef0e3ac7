#include "phasor/render/waveform.hpp"

#include "phasor/stream.hpp"

namespace phasor::render {

void Waveform::add(const ArrayView& block) {
  constexpr std::size_t most_stretches = 8192;
  const std::size_t frames = frames_of(block, extremes_.size());
  const Array<double> samples(block);
  for (std::size_t frame = 0; frame < frames; ++frame, ++frames_) {
    const bool full = frames_ == most_stretches * stretch_;
    if (full) stretch_ *= 2;
    const bool opens = (frames_ & (stretch_ - 1)) == 0;
    for (std::size_t channel = 0; channel < extremes_.size(); ++channel) {
      std::vector<double>& pairs = extremes_[channel];
      for (std::size_t i = 0; full && i < most_stretches; i += 2) {
        pairs[i] = std::min(pairs[2 * i], pairs[2 * i + 2]);
        pairs[i + 1] = std::max(pairs[2 * i + 1], pairs[2 * i + 3]);
      }
      if (full) pairs.resize(most_stretches);
      const double sample = samples[frame * extremes_.size() + channel];
      if (opens) pairs.insert(pairs.end(), 2, sample);
      pairs[pairs.size() - 2] = std::min(pairs[pairs.size() - 2], sample);
      pairs.back() = std::max(pairs.back(), sample);
    }
  }
}

Figure Waveform::figure(double rate) const {
  std::vector<Series> series;
  for (const std::vector<double>& pairs : extremes_) {
    series.push_back(
        {"ch" + std::to_string(series.size()), 0, static_cast<double>(stretch_) / rate / 2, pairs});
  }
  return line_figure(time_scale(0, static_cast<double>(frames_) / rate), "Amplitude", std::move(series));
}

}  // namespace phasor::render

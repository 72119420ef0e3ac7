#include <numeric>

#include "backends/backend.hpp"
#include "core/numeric.hpp"
#include "dsp/deinterleave.hpp"
#include "phasor/audio_spectrum.hpp"
#include "phasor/error.hpp"

namespace phasor {
namespace {

/// Enough frames to keep lanes and threads busy, and few enough to stay in the cache.
std::size_t frames_per_batch(std::size_t channels, const Framing& framing) {
  if (channels == 0 || framing.count(framing.frame) == 0)
    throw Error(ErrorKind::usage, "a stream needs a channel");
  const std::size_t span = std::max(framing.frame, framing.hop);
  return std::max<std::size_t>(1, (std::size_t{1} << (span > 2048 ? 18 : 17)) / span / channels);
}

}  // namespace

ShortTimeSpectra::ShortTimeSpectra(Engine& engine, std::size_t channels, const Framing& framing,
                                   Window window, Receive receive)
    : engine_(engine),
      framing_(framing),
      receive_(std::move(receive)),
      batch_(frames_per_batch(channels, framing)),
      window_(Shape{framing.frame}),
      pending_({channels, (batch_ - 1) * framing.hop + framing.frame}),
      bins_({batch_ * channels, framing.frame / 2 + 1}),
      power_(bins_.shape()) {
  // Scaled so that a sine's bin has the sine's amplitude.
  const std::vector<double> weights = make_window(window, framing.frame);
  const double gain = std::accumulate(weights.begin(), weights.end(), 0.0) / 2;
  for (std::size_t i = 0; i < weights.size(); ++i) window_[i] = static_cast<float>(weights[i] / gain);
}

void ShortTimeSpectra::add(const ArrayView& block) {
  const std::size_t capacity = pending_.shape().back();
  const std::size_t size = block.size() / pending_.shape().front();
  for (std::size_t done = 0; done < size;) {
    const std::size_t skipped = std::min(to_skip_, size - done);
    to_skip_ -= skipped;
    done += skipped;
    const std::size_t count = std::min(capacity - filled_, size - done);
    if (count > 0) deinterleave(block, done, count, samples_ + done, pending_, filled_);
    done += count;
    filled_ += count;
    if (filled_ == capacity) transform(batch_);
  }
  samples_ += size;
}

void ShortTimeSpectra::finish() {
  for (std::size_t channel = 0; channel < pending_.shape().front(); ++channel) {
    std::fill(pending_.row(channel) + filled_, pending_.row(channel + 1), 0.0F);
  }
  if (const std::size_t count = framing_.count(samples_) - frames_; count > 0) transform(count);
}

void ShortTimeSpectra::transform(std::size_t count) {
  const std::size_t channels = pending_.shape().front();
  const std::size_t frame = framing_.frame;
  const auto windowed = [&](std::size_t row, float* out) {
    const float* samples = pending_.row(row % channels) + row / channels * framing_.hop;
    const float* window = window_.data();
    for (std::size_t i = 0; i < frame; ++i) out[i] = samples[i] * window[i];
  };
  engine_.backend().forward({count * channels, 1, frame}, {nullptr, 0, windowed}, bins_.data());

  const std::size_t size = frame / 2 + 1;
  engine_.pool().for_ranges(count * channels, ThreadPool::grain_for(size),
                            [&](std::size_t begin, std::size_t end) {
                              std::transform(bins_.row(begin), bins_.row(end), power_.row(begin),
                                             [](Complex bin) { return power_of(bin); });
                            });
  for (std::size_t row = 0; row < count * channels; ++row) {
    const std::span<float> power(power_.row(row), size);
    // These two bins have no negative twin to add.
    power.front() /= 2;
    if (frame % 2 == 0) power.back() /= 2;
    receive_(row % channels, power);
  }

  frames_ += count;
  const std::size_t consumed = std::min(filled_, count * framing_.hop);
  to_skip_ = count * framing_.hop - consumed;
  filled_ -= consumed;
  for (std::size_t channel = 0; channel < channels; ++channel) {
    std::copy_n(pending_.row(channel) + consumed, filled_, pending_.row(channel));
  }
}

}  // namespace phasor

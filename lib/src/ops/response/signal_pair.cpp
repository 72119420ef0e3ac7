#include "ops/response/signal_pair.hpp"

#include <algorithm>
#include <cmath>

#include "core/numeric.hpp"
#include "phasor/stream.hpp"

namespace phasor {

float* SignalPair::Queue::extend(std::size_t count) {
  if (end + count > samples.size()) {
    if (begin > 0) std::copy(samples.data() + begin, samples.data() + end, samples.data());
    end -= std::exchange(begin, 0);
    // The spare room keeps that copy rare.
    if (const std::size_t wanted = end + end / 4 + count; wanted > samples.size())
      samples.resize({wanted + end / 4});
  }
  return samples.data() + std::exchange(end, end + count);
}

SignalPair::SignalPair(const BlockSource& first, const BlockSource* second, double step,
                       const std::array<std::string, 2>& names)
    : first_(first), second_(second), names_(names), step_(step) {
  if (!first || (second != nullptr && !*second))
    throw Error(ErrorKind::usage, "a source of blocks is missing");
  if (step != 1 && second == nullptr)
    throw Error(ErrorKind::usage, "the channels of one stream have one rate");
  if (step != 1) resampler_.emplace(sound_kernel, step);
}

std::span<const float> SignalPair::peek(Side side, std::size_t count) {
  const Queue& queue = queues_[side];
  while (queue.held().size() < count && !queue.has_ended) read_block(side);
  return queue.held().first(std::min(count, queue.held().size()));
}

std::array<std::span<const float>, 2> SignalPair::peek(std::size_t count) {
  peek(b, count);  // first, since reading b can move what is held of a
  return {peek(a, count), peek(b, count)};
}

void SignalPair::drop(Side side, std::uint64_t count) {
  while (count > 0 && !peek(side, 1).empty()) {
    const std::size_t dropped = std::min<std::uint64_t>(count, queues_[side].held().size());
    queues_[side].begin += dropped;
    count -= dropped;
  }
}

void SignalPair::read_block(Side side) {
  const std::size_t channels = second_ == nullptr ? 2 : 1;
  const ArrayView block = side == b && second_ != nullptr ? (*second_)() : first_();
  const std::size_t frames = block.size() > 0 ? frames_of(block, channels) : 0;
  if (block.type != ElementType::float32) {
    block_.resize(block.size());
    block.read(0, block_.size(), block_.data());
  }
  const float* samples = block.type == ElementType::float32 ? block.as<float>() : block_.data();
  if (channels == 2) {
    append(queues_[a], a, samples, frames, 2);
    append(queues_[b], b, frames > 0 ? samples + 1 : samples, frames, 2);
  } else if (side == b && resampler_) {
    append(unresampled_, b, samples, frames, 1);
    resample_b();
  } else {
    append(queues_[side], side, samples, frames, 1);
  }
}

void SignalPair::append(Queue& queue, Side side, const float* samples, std::size_t count,
                        std::size_t stride) {
  constexpr float largest = 1e15F;  // its square still fits a float
  float* out = queue.extend(count);
  for (std::size_t i = 0; i < count; ++i) out[i] = samples[i * stride];
  if (const std::size_t bad = find_beyond(out, count, largest); bad < count) {
    throw Error(ErrorKind::input,
                std::string(std::isnan(out[bad]) ? "NaN" : "infinity or a value above 1e15") + " at sample " +
                    std::to_string(queue.received + bad) + " of " + (side == a ? "A" : "B") +
                    "; replace it with a finite value",
                names_[side]);
  }
  queue.received += count;
  queue.has_ended = count == 0;
}

void SignalPair::resample_b() {
  const std::size_t unseen = unresampled_.has_ended ? 0 : resampler_->taps();
  const double known = static_cast<double>(unresampled_.received) - static_cast<double>(unseen);
  const auto ready =
      std::max(resampled_, static_cast<std::uint64_t>(std::max(0.0, std::ceil(known / step_))));
  const std::size_t count = ready - resampled_;
  const std::uint64_t dropped = unresampled_.received - unresampled_.held().size();
  resampler_->run(unresampled_.held(), 0, {queues_[b].extend(count), count}, Border::silence, resampled_,
                  dropped);
  resampled_ = ready;
  queues_[b].has_ended = unresampled_.has_ended;
  const std::int64_t spent =
      resampler_->first_tap(static_cast<double>(ready) * step_) - static_cast<std::int64_t>(dropped);
  unresampled_.begin += std::clamp<std::int64_t>(spent, 0, std::ssize(unresampled_.held()));
}

}  // namespace phasor

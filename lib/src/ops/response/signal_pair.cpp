#include "ops/response/signal_pair.hpp"

#include <algorithm>
#include <cmath>

#include "dsp/vector_loops.hpp"
#include "phasor/stream.hpp"

namespace phasor {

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
  const Stream& stream = streams_[side];
  while (stream.samples.size() < count && !stream.has_ended) read_block(side);
  return stream.held().first(std::min(count, stream.samples.size()));
}

std::array<std::span<const float>, 2> SignalPair::peek(std::size_t count) {
  peek(b, count);  // first, since reading b can move what is held of a
  return {peek(a, count), peek(b, count)};
}

void SignalPair::drop(Side side, std::uint64_t count) {
  StreamBuffer& samples = streams_[side].samples;
  for (const std::uint64_t end = samples.start() + count; samples.start() < end && !peek(side, 1).empty();)
    samples.drop_before(std::min(end, samples.end()));
}

void SignalPair::read_block(Side side) {
  const ArrayView block = side == b && second_ != nullptr ? (*second_)() : first_();
  const std::size_t frames = block.size() > 0 ? frames_of(block, second_ == nullptr ? 2 : 1) : 0;
  if (second_ != nullptr) {
    Stream& stream = side == b && resampler_ ? unresampled_ : streams_[side];
    check_latest(stream, side, stream.samples.append(block, 0, frames));
    if (&stream == &unresampled_) resample_b();
    return;
  }
  block_.resize(2 * frames);
  if (frames > 0) read_floats(block, 0, block_.size(), block_.data());
  split_stereo(block_.data(), frames, streams_[a].samples.extend<float>(frames).data(),
               streams_[b].samples.extend<float>(frames).data());
  for (const Side each : {a, b}) check_latest(streams_[each], each, frames);
}

void SignalPair::check_latest(Stream& stream, Side side, std::size_t count) const {
  const std::uint64_t first = stream.samples.end() - count;
  about(names_[side], [&] {
    require_within(stream.samples.from<float>(first), largest_float_sample, first, 1, side == a ? "A" : "B");
  });
  stream.has_ended = count == 0;
}

void SignalPair::resample_b() {
  StreamBuffer& in = unresampled_.samples;
  StreamBuffer& out = streams_[b].samples;
  const std::size_t unseen = unresampled_.has_ended ? 0 : resampler_->taps();
  const double known = static_cast<double>(in.end()) - static_cast<double>(unseen);
  const std::uint64_t done = out.end();
  const auto ready = std::max(done, static_cast<std::uint64_t>(std::max(0.0, std::ceil(known / step_))));
  resampler_->run(unresampled_.held(), 0, out.extend<float>(ready - done), Border::silence, done, in.start());
  streams_[b].has_ended = unresampled_.has_ended;
  const std::int64_t still_needed = resampler_->first_tap(static_cast<double>(ready) * step_);
  in.drop_before(std::clamp<std::int64_t>(still_needed, 0, static_cast<std::int64_t>(in.end())));
}

}  // namespace phasor

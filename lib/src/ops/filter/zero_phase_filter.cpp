#include "ops/filter/zero_phase_filter.hpp"

#include <algorithm>

#include "core/numeric.hpp"
#include "core/thread_pool.hpp"
#include "dsp/vector_loops.hpp"
#include "ops/filter/hum.hpp"
#include "phasor/rfft2d.hpp"

namespace phasor {

ZeroPhaseFilter::ZeroPhaseFilter(Engine& engine, std::size_t channels, FilterDesign design,
                                 ConvolverOptions options)
    : engine_(engine),
      channels_(channels),
      design_(std::move(design)),
      options_(options),
      layout_(engine, channels, 2 * design_.reach() + 1, options),
      edge_(design_.hums().empty() ? design_.reach() + 1 : 2 * design_.reach()),
      recent_({0, channels}) {
  options_.skip = 2 * design_.reach();
}

double ZeroPhaseFilter::bytes_needed(std::uint64_t frames) const {
  const double held = sizeof(float) * static_cast<double>(channels_) *
                      static_cast<double>(std::min<std::uint64_t>(frames, edge_));
  if (frames < edge_) {
    // The mirrored samples, their bins and gains, and a plan, which is larger if the length is awkward.
    const double floats_per_frame = frames < 2 || fast_length(frames - 1) == frames - 1 ? 9 : 25;
    return held + floats_per_frame * sizeof(float) * static_cast<double>(frames);
  }
  const double taps = sizeof(float) * 2 * static_cast<double>(design_.reach());
  return held + std::max(design_.bytes_for_taps(), layout_.bytes(1) + std::max(taps, 2 * held));
}

std::size_t ZeroPhaseFilter::latency() const {
  return std::max(edge_ - 1, design_.reach() + layout_.latency);
}

void ZeroPhaseFilter::process(const ArrayView& block, const Emit& emit) {
  const std::size_t count = frames_of(block, channels_);
  const std::size_t taken = convolver_ ? 0 : std::min<std::uint64_t>(count, edge_ - received_);
  if (!convolver_) {
    if (const std::size_t room = recent_.shape()[0]; received_ + taken > room)
      recent_.resize({std::min<std::size_t>(edge_, received_ + taken + room / 4), channels_});
    remember(frames_in(block, channels_, 0, taken));
    if (received_ < edge_) return;
    start_convolving(emit);
  }
  const ArrayView rest = frames_in(block, channels_, taken, count - taken);
  remember(rest);
  convolver_->process(rest, emit);
}

void ZeroPhaseFilter::finish(const Emit& emit) {
  if (!convolver_) return filter_whole(emit);
  convolver_->process(beyond(End::finish), emit);
  convolver_->finish(emit);
}

void ZeroPhaseFilter::remember(const ArrayView& block) {
  const std::size_t count = block.shape[0];
  for (std::size_t done = count - std::min(count, edge_); done < count;) {
    const std::size_t place = (received_ + done) % edge_;
    const std::size_t run = std::min(count - done, edge_ - place);
    read_floats(block, done * channels_, run * channels_, recent_.row(place));
    done += run;
  }
  received_ += count;
}

void ZeroPhaseFilter::start_convolving(const Emit& emit) {
  require_memory(bytes_needed(edge_) - static_cast<double>(recent_.size() * sizeof(float)));
  convolver_.emplace(engine_, channels_, design_.taps(engine_), options_);
  convolver_->process(beyond(End::start), emit);
  convolver_->process(recent_, emit);
}

Array<float> ZeroPhaseFilter::beyond(End end) const {
  const std::size_t reach = design_.reach();
  const std::size_t oldest = received_ % edge_;
  Array<float> frames({reach, channels_});
  engine_.pool().for_ranges(channels_, ThreadPool::grain_for(edge_),
                            [&](std::size_t first, std::size_t last) {
                              Array<float> inward({edge_});
                              for (std::size_t channel = first; channel < last; ++channel) {
                                for (std::size_t i = 0; i < edge_; ++i) inward[i] = recent_.row(i)[channel];
                                std::rotate(inward.begin(), &inward[oldest], inward.end());
                                if (end == End::finish) std::ranges::reverse(inward);
                                // What is left is its own mirror image, in which each tone runs backwards.
                                for (const Hum& hum : take_out_hum(engine_, design_.hums(), inward))
                                  add_hum({hum.amplitude, -hum.frequency}, {inward.data(), reach + 1});
                                for (std::size_t i = 0; i < reach; ++i)
                                  frames.row(i)[channel] = inward[end == End::start ? reach - i : i + 1];
                              }
                            });
  return frames;
}

void ZeroPhaseFilter::filter_whole(const Emit& emit) {
  const std::size_t size = received_;
  if (size == 0) return;
  recent_.resize({size, channels_});
  require_memory(bytes_needed(size) - static_cast<double>(recent_.size() * sizeof(float)));
  // Mirrored at both ends, the signal repeats, so one period of it meets the whole filter.
  const std::size_t period = std::max<std::size_t>(1, 2 * size - 2);
  const Array<float> gains = design_.gains(period);
  RealFft<float> fft(engine_, {period});
  Array<float> samples({period});
  Array<Complex> bins({fft.bin_count()});
  for (std::size_t channel = 0; channel < channels_; ++channel) {
    for (std::size_t i = 0; i < size; ++i) samples[i] = recent_.row(i)[channel];
    take_out_hum(engine_, design_.hums(), {samples.data(), size});
    for (std::size_t i = size; i < period; ++i) samples[i] = samples[period - i];
    fft.forward(samples, bins);
    for (std::size_t k = 0; k < bins.size(); ++k) bins[k] *= options_.gain * gains[k];
    fft.inverse(bins, samples);
    for (std::size_t i = 0; i < size; ++i) recent_.row(i)[channel] = samples[i];
  }
  // In blocks, so that what the receiver makes of them stays small.
  for (std::size_t first = 0, step = ThreadPool::grain_for(channels_); first < size; first += step)
    emit({recent_.row(first), ElementType::float32, {std::min(step, size - first), channels_}});
}

}  // namespace phasor

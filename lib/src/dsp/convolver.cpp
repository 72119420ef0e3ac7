#include "dsp/convolver.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstring>

#include "backends/backend.hpp"
#include "backends/chains.hpp"
#include "core/numeric.hpp"
#include "core/thread_pool.hpp"
#include "dsp/vector_loops.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// A transform this many times as long as the kernel spends under an eighth of its work on the overlap.
constexpr std::size_t transform_per_tap = 8;
/// Below this length, the calls cost more than the arithmetic.
constexpr std::size_t shortest_useful_transform = 2048;
/// With more parts, their products outweigh the transforms.
constexpr std::size_t most_kernel_parts = 16;
/// Several tasks for each thread even out the threads' speeds.
constexpr std::size_t convolver_tasks_per_thread = 4;
/// A trip to a device pays from about this many samples on.
constexpr std::size_t samples_per_device_trip = 1 << 20;
/// Bounds the memory of a batch of long hops, or of many channels.
constexpr std::size_t most_batch_samples = 1 << 22;
/// Hops start on a cache line.
constexpr std::size_t hop_multiple = 16;

std::size_t taps_of_kernel(const ArrayView& kernel, std::size_t channels) {
  if (channels == 0) throw Error(ErrorKind::usage, "a stream needs a channel");
  require_samples(kernel);
  const std::size_t taps = kernel.shape.empty() ? 1 : kernel.shape.back();
  if (kernel.shape.size() <= 2 && (kernel.size() == taps || kernel.size() == taps * channels)) return taps;
  throw Error(ErrorKind::input, "has " + counted(channels, "channel") + " but the kernel is " +
                                    format_shape(kernel.shape) +
                                    "; give a kernel of one channel, or of one for each");
}

/// Copies one channel of interleaved frames, or two if there is a next one, to the rows of `rows`.
void split_pair(const float* frames, std::size_t channels, std::size_t first, Array<float>& rows) {
  const std::size_t count = rows.shape().back();
  if (channels == 2) return split_stereo(frames, count, rows.row(0), rows.row(1));
  for (std::size_t channel = first; channel < std::min(channels, first + 2); ++channel) {
    float* row = rows.row(channel - first);
    if (channels == 1) std::copy_n(frames, count, row);
    for (std::size_t i = 0; channels > 1 && i < count; ++i) row[i] = frames[i * channels + channel];
  }
}

/// The reverse, for the last `count` samples of the rows.
void merge_pair(const Array<float>& rows, std::size_t count, std::size_t channels, std::size_t first,
                float* frames) {
  if (channels == 2) return merge_stereo(rows.row(1) - count, rows.row(2) - count, count, frames);
  for (std::size_t channel = first; channel < std::min(channels, first + 2); ++channel) {
    const float* row = rows.row(channel - first + 1) - count;
    if (channels == 1) std::copy_n(row, count, frames);
    for (std::size_t i = 0; channels > 1 && i < count; ++i) frames[i * channels + channel] = row[i];
  }
}

}  // namespace

ConvolverLayout::ConvolverLayout(const Engine& engine, std::size_t its_channels, std::size_t taps,
                                 const ConvolverOptions& options)
    : channels(its_channels), threads(engine.pool().size()) {
  assert(channels > 0 && taps > 0 && std::has_single_bit(options.longest_transform));
  // A device has no cache to stay in, and keeps a whole kernel's gains to itself.
  const bool on_device = engine.backend().chains() != nullptr;
  const std::size_t longest = std::max(options.longest_transform, on_device ? std::bit_ceil(2 * taps) : 0);
  if (2 * taps <= longest) {
    length = std::min(longest, std::max(shortest_useful_transform, std::bit_ceil(transform_per_tap * taps)));
    hop = (length - taps + 1) / hop_multiple * hop_multiple;
  } else {
    hop = std::max(longest / 2, std::bit_ceil(divide_up(taps, most_kernel_parts)));
    length = 2 * hop;
    parts = divide_up(taps, hop);
  }
  grain = ThreadPool::grain_for(hop * std::min(channels, pair));
  batch = on_device ? divide_up(samples_per_device_trip, hop * channels)
                    : divide_up(convolver_tasks_per_thread * threads * grain, pairs());
  batch = std::min(batch, divide_up(most_batch_samples, hop * channels));
  threads = std::min(threads, divide_up(batch * pairs(), grain));
  latency = (options.live ? hop : batch * hop) - 1;
}

double ConvolverLayout::bytes(std::size_t kernels) const {
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  // A worker has its samples, its bins, and a plan whose scratch and tables take about three rows.
  const double workers = real(threads) * real((pair + 4) * length);
  const double spectra =
      (real(kernels) * real(parts) + real(channels) * real(kept_spectra())) * real(2 * stride());
  return sizeof(float) * (workers + spectra + real(channels) * real(overlap() + 2 * batch * hop));
}

Convolver::Convolver(Engine& engine, std::size_t channels, const ArrayView& kernel,
                     const ConvolverOptions& options)
    : engine_(engine),
      options_(options),
      layout_(engine, channels, taps_of_kernel(kernel, channels), options) {
  const std::size_t kernels = kernel.shape.size() == 2 ? kernel.shape[0] : 1;
  require_memory(layout_.bytes(kernels));
  for (std::size_t slots = engine.pool().slots_for(layout_.threads); workers_.size() < slots;) {
    workers_.push_back({RealFft<float>(engine, {layout_.length}), Array<Complex>({layout_.length / 2 + 1}),
                        Array<float>({ConvolverLayout::pair, layout_.length})});
  }
  gains_ = Array<Complex>({kernels, layout_.parts, layout_.stride()});
  transform_kernel(kernel);
  spectra_ = Array<Complex>({channels, layout_.kept_spectra(), layout_.stride()});
  pending_ = Array<float>({layout_.overlap() + layout_.batch * layout_.hop, channels});
  std::fill(pending_.begin(), pending_.row(layout_.overlap()), 0.0F);
  out_ = Array<float>({layout_.batch * layout_.hop, channels});

  Chains* chains = engine.backend().chains();
  if (chains == nullptr || kernels > 1) return;
  const Planes rows{layout_.batch * channels, 1, layout_.length};
  device_chain_ = chains->gain_chain(rows, {gains_.data(), ElementType::complex64, {1, rows.bins()}});
  if (device_chain_) device_rows_ = Array<float>({rows.count, rows.width});
}

Convolver::~Convolver() = default;

void Convolver::transform_kernel(const ArrayView& kernel) {
  const std::size_t kernels = gains_.shape()[0];
  const std::size_t taps = kernel.size() / kernels;
  const std::size_t part_size = layout_.parts > 1 ? layout_.hop : taps;
  const auto transform = [&](std::size_t row, std::size_t, std::size_t slot) {
    const std::size_t start = row % layout_.parts * part_size;
    const std::size_t count = std::min(part_size, taps - start);
    const std::span samples(workers_[slot].samples.data(), layout_.length);
    kernel.read(row / layout_.parts * taps + start, count, samples.data());
    for (float& tap : samples.first(count)) tap *= options_.gain / static_cast<float>(layout_.length);
    std::ranges::fill(samples.subspan(count), 0.0F);
    workers_[slot].fft.forward(samples, {gains_.row(row), layout_.length / 2 + 1});
  };
  engine_.pool().for_ranges(kernels * layout_.parts, 1, workers_.size(), transform);
}

void Convolver::process(const ArrayView& block, const Emit& emit) {
  const std::size_t channels = layout_.channels;
  const std::size_t capacity = layout_.batch * layout_.hop;
  for (std::size_t done = 0, frames = frames_of(block, channels); done < frames;) {
    const std::size_t count = std::min(capacity - filled_, frames - done);
    read_floats(block, done * channels, count * channels, pending_.row(layout_.overlap() + filled_));
    done += count;
    filled_ += count;
    if (filled_ == capacity) convolve(capacity, emit);
  }
  if (options_.live && filled_ >= layout_.hop) convolve(filled_ - filled_ % layout_.hop, emit);
}

void Convolver::finish(const Emit& emit) {
  while (filled_ + options_.tail > 0) {
    std::fill(pending_.row(layout_.overlap() + filled_), pending_.end(), 0.0F);
    const std::size_t silent = std::min<std::uint64_t>(options_.tail, layout_.batch * layout_.hop - filled_);
    options_.tail -= silent;
    filled_ += silent;
    convolve(filled_, emit);
  }
}

void Convolver::rescale(float factor) {
  for (float& sample : std::span(pending_.data(), pending_.row(layout_.overlap() + filled_)))
    sample *= factor;
  for (Complex& bin : spectra_) bin *= factor;
}

void Convolver::convolve(std::size_t frames, const Emit& emit) {
  const std::size_t segments = divide_up(frames, layout_.hop);
  device_chain_ ? convolve_on_device(segments) : convolve_on_threads(segments);
  const std::uint64_t before = segments_done_ * layout_.hop;
  const std::size_t skipped =
      std::min<std::uint64_t>(options_.skip - std::min(options_.skip, before), frames);
  segments_done_ += segments;
  filled_ -= frames;
  std::memmove(pending_.data(), pending_.row(frames),
               (layout_.overlap() + filled_) * layout_.channels * sizeof(float));
  if (skipped < frames) emit({out_.row(skipped), ElementType::float32, {frames - skipped, layout_.channels}});
}

void Convolver::convolve_on_threads(std::size_t segments) {
  const std::size_t pairs = layout_.pairs();
  const auto for_each_pair = [&](void (Convolver::*step)(Worker&, std::size_t, std::size_t)) {
    const auto task = [&](std::size_t begin, std::size_t end, std::size_t slot) {
      for (std::size_t i = begin; i < end; ++i)
        (this->*step)(workers_[slot], i / pairs, i % pairs * ConvolverLayout::pair);
    };
    engine_.pool().for_ranges(segments * pairs, layout_.grain, workers_.size(), task);
  };
  if (layout_.parts == 1) return for_each_pair(&Convolver::convolve_segment);
  for_each_pair(&Convolver::keep_spectra);
  for_each_pair(&Convolver::sum_parts);
}

void Convolver::convolve_segment(Worker& worker, std::size_t segment, std::size_t first_channel) {
  const std::size_t channels = layout_.channels;
  split_pair(pending_.row(segment * layout_.hop), channels, first_channel, worker.samples);
  for (std::size_t channel = first_channel; channel < std::min(channels, first_channel + 2); ++channel) {
    const std::span samples(worker.samples.row(channel - first_channel), layout_.length);
    worker.fft.forward(samples, worker.bins);
    multiply_bins(worker.bins, gains_of(channel, 0));
    worker.fft.inverse(worker.bins, samples, 1);
  }
  merge_pair(worker.samples, layout_.hop, channels, first_channel, out_.row(segment * layout_.hop));
}

void Convolver::keep_spectra(Worker& worker, std::size_t segment, std::size_t first_channel) {
  const std::size_t channels = layout_.channels;
  split_pair(pending_.row(segment * layout_.hop), channels, first_channel, worker.samples);
  for (std::size_t channel = first_channel; channel < std::min(channels, first_channel + 2); ++channel) {
    worker.fft.forward(std::span(worker.samples.row(channel - first_channel), layout_.length),
                       {kept_spectrum(segments_done_ + segment, channel), worker.bins.size()});
  }
}

void Convolver::sum_parts(Worker& worker, std::size_t segment, std::size_t first_channel) {
  const std::size_t channels = layout_.channels;
  const std::uint64_t newest = segments_done_ + segment;
  if ((newest + 1) * layout_.hop <= options_.skip) return;
  for (std::size_t channel = first_channel; channel < std::min(channels, first_channel + 2); ++channel) {
    constexpr std::size_t bins_in_cache = 1024;
    for (std::size_t first = 0; first < worker.bins.size(); first += bins_in_cache) {
      const std::span sums(&worker.bins[first], std::min(bins_in_cache, worker.bins.size() - first));
      std::ranges::fill(sums, Complex{});
      for (std::size_t part = 0; part < layout_.parts && part <= newest; ++part)
        add_products(sums, kept_spectrum(newest - part, channel) + first, gains_of(channel, part) + first);
    }
    worker.fft.inverse(worker.bins, {worker.samples.row(channel - first_channel), layout_.length}, 1);
  }
  merge_pair(worker.samples, layout_.hop, channels, first_channel, out_.row(segment * layout_.hop));
}

void Convolver::convolve_on_device(std::size_t segments) {
  const std::size_t channels = layout_.channels;
  const auto segment_of = [&](std::size_t row, float* out) {
    // The device takes a whole batch. Rows that have not come yet repeat the last one.
    const float* frames = pending_.row(std::min(row / channels, segments - 1) * layout_.hop) + row % channels;
    for (std::size_t i = 0; i < layout_.length; ++i) out[i] = frames[i * channels];
  };
  device_chain_->apply({nullptr, 0, segment_of}, device_rows_.data());
  for (std::size_t row = 0; row < segments * channels; ++row) {
    const float* hop = device_rows_.row(row) + layout_.overlap();
    float* frames = out_.row(row / channels * layout_.hop) + row % channels;
    for (std::size_t i = 0; i < layout_.hop; ++i) frames[i * channels] = hop[i];
  }
}

Complex* Convolver::kept_spectrum(std::uint64_t segment, std::size_t channel) {
  return spectra_.row(channel * layout_.kept_spectra() + segment % layout_.kept_spectra());
}

const Complex* Convolver::gains_of(std::size_t channel, std::size_t part) const {
  return gains_.row(channel % gains_.shape()[0] * layout_.parts + part);
}

}  // namespace phasor

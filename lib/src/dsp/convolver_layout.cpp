#include <bit>
#include <cassert>

#include "backends/backend.hpp"
#include "core/numeric.hpp"
#include "core/thread_pool.hpp"
#include "dsp/convolver.hpp"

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

}  // namespace

ConvolverLayout::ConvolverLayout(Engine& engine, std::size_t its_channels, std::size_t taps,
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

}  // namespace phasor

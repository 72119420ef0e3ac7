#include "dsp/cross_spectrum.hpp"

#include <cassert>

#include "dsp/vector_loops.hpp"

namespace phasor {
namespace {

constexpr SignalFormat cross_format{.channels = 2, .fits_single = true};

FrameOptions cross_frames(std::size_t frame, Taper window) {
  return {.framing = {frame, divide_up(frame, 2), true}, .window = window, .channels_together = true};
}

}  // namespace

CrossSpectrum::CrossSpectrum(Engine& engine, std::size_t frame, Taper window)
    : transform_(engine, cross_format, cross_frames(frame, window),
                 [this](const Tile& tile) { add_tile(tile); }),
      sums_(transform_.lanes()) {}

double CrossSpectrum::bytes_for(const Engine& engine, std::size_t frame, std::uint64_t samples) {
  const FrameOptions options = cross_frames(frame, Window::hann);
  const FrameLayout layout(cross_format, options);
  const std::size_t sums =
      std::min(layout.lanes, divide_up(options.framing.count(samples), layout.frames_per_tile)) + 1;
  return FrameTransform::bytes_for(engine, cross_format, options, samples) +
         static_cast<double>(sums) * static_cast<double>(layout.bins) * sizeof(CrossBin);
}

void CrossSpectrum::add(std::span<const float> a, std::span<const float> b) {
  assert(a.size() == b.size());
  constexpr std::size_t frames_in_cache = 4096;
  for (std::size_t first = 0; first < a.size(); first += frames_in_cache) {
    const std::size_t count = std::min(frames_in_cache, a.size() - first);
    pairs_.resize(2 * count);
    merge_stereo(&a[first], &b[first], count, pairs_.data());
    transform_.add({pairs_.data(), ElementType::float32, {count, 2}});
  }
}

void CrossSpectrum::add_tile(const Tile& tile) {
  assert(tile.narrow != nullptr);
  Array<double>& sums = sums_[tile.lane];
  if (sums.size() == 0) sums = Array<double>({4, tile.bins}, 0);
  for (std::size_t frame = 0; frame < tile.frames; ++frame) {
    const Complex* a = tile.narrow + frame * tile.bins;
    add_cross_powers({a, tile.bins}, tile.gain(0), a + tile.frames * tile.bins, tile.gain(1), sums.data());
  }
}

std::vector<CrossBin> CrossSpectrum::finish() {
  transform_.finish();
  std::vector<CrossBin> bins(transform_.bins());
  for (const Array<double>& sums : sums_) {
    for (std::size_t k = 0; sums.size() > 0 && k < bins.size(); ++k) {
      bins[k].cross += std::complex(sums.row(0)[k], sums.row(1)[k]);
      bins[k].power_a += sums.row(2)[k];
      bins[k].power_b += sums.row(3)[k];
    }
  }
  return bins;
}

}  // namespace phasor

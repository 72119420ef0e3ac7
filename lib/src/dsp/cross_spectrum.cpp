#include "dsp/cross_spectrum.hpp"

#include <cassert>

#include "dsp/vector_loops.hpp"

namespace phasor {
namespace {

constexpr SignalFormat cross_format{.channels = 2, .fits_single = true};

FrameOptions cross_frames(std::size_t frame, Taper window) {
  return {.framing = {frame, divide_up(frame, 2), true}, .window = window};
}

FrameOptions with_channels_together(FrameOptions frames) {
  frames.channels_together = true;
  return frames;
}

}  // namespace

CrossSpectrum::CrossSpectrum(Engine& engine, std::size_t frame, Taper window)
    : CrossSpectrum(engine, cross_frames(frame, window)) {}

CrossSpectrum::CrossSpectrum(Engine& engine, FrameOptions frames)
    : transform_(engine, cross_format, with_channels_together(std::move(frames)),
                 [this](const Tile& tile) { add_tile(tile); }),
      sums_(transform_.lanes()) {}

double CrossSpectrum::bytes_for(const Engine& engine, std::size_t frame, std::uint64_t samples) {
  const FrameOptions options = with_channels_together(cross_frames(frame, Window::hann));
  const FrameLayout layout(cross_format, options);
  const std::size_t sums =
      std::min(layout.lanes, divide_up(options.framing.count(samples), layout.frames_per_tile)) + 2;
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

std::vector<CrossBin> CrossSpectrum::take_sums() {
  std::vector<CrossBin> bins(transform_.bins());
  for (Array<double>& lane : sums_) {
    const Array<double> sums = std::exchange(lane, {});
    for (std::size_t k = 0; sums.size() > 0 && k < bins.size(); ++k)
      bins[k].merge({{sums.row(0)[k], sums.row(1)[k]}, sums.row(2)[k], sums.row(3)[k]});
  }
  total_.resize(bins.size());
  for (std::size_t k = 0; k < bins.size(); ++k) total_[k].merge(bins[k]);
  return bins;
}

std::vector<CrossBin> CrossSpectrum::latest() {
  transform_.flush();
  return take_sums();
}

std::vector<CrossBin> CrossSpectrum::finish() {
  transform_.finish();
  take_sums();
  return std::move(total_);
}

}  // namespace phasor

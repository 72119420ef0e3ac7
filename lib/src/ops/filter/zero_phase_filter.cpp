#include "ops/filter/zero_phase_filter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/numeric.hpp"
#include "core/thread_pool.hpp"
#include "dsp/fft_sizes.hpp"
#include "dsp/oscillator.hpp"
#include "phasor/fft.hpp"
#include "phasor/rfft2d.hpp"
#include "phasor/window.hpp"

namespace phasor {
namespace {

/// Each tone costs five passes, so among many notches only the strongest are measured.
constexpr std::size_t most_hums = 48;
/// With fewer cycles, a tone cannot be told from its own mirror image.
constexpr double fewest_hum_cycles = 4;

/// The real part of amplitude * exp(2πi * frequency * n).
struct Hum {
  std::complex<double> amplitude;
  double frequency;
};

/// The complex amplitude, at sample 0, of a tone seen through a Hann window from sample `start` on.
std::complex<double> demodulate(std::span<const float> samples, std::span<const float> window,
                                std::size_t start, const Oscillator<float>& tone) {
  const auto windowed = [x = &samples[start], weights = window.data()](std::size_t i) {
    return x[i] * weights[i];
  };
  constexpr double hann_gain = 4;  // the window halves a tone, and so does leaving out its mirror image
  return tone.correlate(window.size(), windowed) * std::conj(tone.at(static_cast<double>(start))) *
         (hann_gain / static_cast<double>(window.size()));
}

void keep_strongest(Engine& engine, std::vector<FilterBand>& bands, std::span<const float> samples,
                    std::span<const float> window) {
  const std::size_t length = std::bit_ceil(window.size());
  Array<float> windowed({length}, 0);
  for (std::size_t i = 0; i < window.size(); ++i) windowed[i] = samples[i] * window[i];
  Array<Complex> bins({length / 2 + 1});
  RealFft<float>(engine, {length}).forward(windowed, bins);
  std::vector<std::pair<double, FilterBand>> ranked;
  for (const FilterBand& band : bands) {
    const auto bin_of = [&](double frequency) {
      return std::lround(std::min(frequency, 0.5) * static_cast<double>(length));
    };
    double strongest = 0;
    for (long bin = bin_of(band.low); bin <= bin_of(band.high); ++bin)
      strongest = std::max(strongest, power_of<double>(bins[bin]));
    ranked.emplace_back(strongest, band);
  }
  std::ranges::stable_sort(ranked, std::greater{}, &std::pair<double, FilterBand>::first);
  bands.resize(most_hums);
  for (std::size_t i = 0; i < most_hums; ++i) bands[i] = ranked[i].second;
}

/// Measures the steady tone in each band, and subtracts it from the samples. A mirror would break such a tone
/// at the end of a signal, and the break would pass through a notch.
std::vector<Hum> take_out_hum(Engine& engine, const std::vector<FilterBand>& bands,
                              std::span<float> samples) {
  const std::size_t size = samples.size();
  std::vector<FilterBand> measured = bands;
  std::erase_if(measured, [&](const FilterBand& band) {
    return (band.low + band.high) / 2 * static_cast<double>(size) < fewest_hum_cycles;
  });
  if (measured.empty()) return {};
  const std::vector<double> hann = make_window(Window::hann, size - size / 4);
  const std::vector<float> window(hann.begin(), hann.end());
  if (measured.size() > most_hums) keep_strongest(engine, measured, samples, window);

  std::vector<Hum> hums;
  for (const FilterBand& band : measured) {
    // The phase that the hum gains between two looks at it gives its true frequency.
    const Oscillator<float> nominal((band.low + band.high) / 2);
    const auto apart = static_cast<std::size_t>(
        std::min(static_cast<double>(size - window.size()), 0.5 / (band.high - band.low)));
    const double gained = std::arg(demodulate(samples, window, apart, nominal) *
                                   std::conj(demodulate(samples, window, 0, nominal)));
    const double frequency =
        std::clamp(nominal.frequency() + gained / (2 * pi * static_cast<double>(apart)), band.low, band.high);
    const Oscillator<float> tone(frequency);
    hums.push_back({demodulate(samples, window, 0, tone), frequency});
    tone.add(-hums.back().amplitude, samples);
  }
  return hums;
}

/// Measuring hum takes twice as many frames as mirroring does.
std::size_t edge_frames(const FilterDesign& design) {
  return design.hums().empty() ? design.reach() + 1 : 2 * design.reach();
}

}  // namespace

ZeroPhaseFilter::ZeroPhaseFilter(Engine& engine, std::size_t channels, FilterDesign design,
                                 ConvolverOptions options)
    : engine_(engine),
      channels_(channels),
      design_(std::move(design)),
      options_(options),
      layout_(engine, channels, 2 * design_.reach() + 1, options),
      edge_(edge_frames(design_)),
      recent_(ElementType::float32, channels) {
  options_.skip = 2 * design_.reach();
}

double ZeroPhaseFilter::bytes_for(const Engine& engine, std::size_t channels, const FilterDesign& design,
                                  const ConvolverOptions& options, std::uint64_t frames) {
  const std::size_t kept = std::min<std::uint64_t>(frames, edge_frames(design));
  const double edge = sizeof(float) * static_cast<double>(channels) * static_cast<double>(kept);
  const double buffer = StreamBuffer::headroom * edge;
  if (frames < edge_frames(design)) {
    constexpr double floats_per_frame = 5;  // the mirrored samples, their bins and the gains
    return buffer + edge + floats_per_frame * sizeof(float) * static_cast<double>(kept) +
           plan_bytes({1, 1, std::max<std::size_t>(kept, 2) * 2 - 2}, sizeof(float));
  }
  const std::size_t taps = 2 * design.reach() + 1;
  const double convolver = ConvolverLayout(engine, channels, taps, options).bytes(1);
  return buffer + std::max(design.bytes_for_taps(),
                           convolver + std::max(sizeof(float) * static_cast<double>(taps), 2 * edge));
}

void ZeroPhaseFilter::require_room() const {
  const auto held = static_cast<double>(recent_.size() * channels_ * sizeof(float));
  require_memory(bytes_for(engine_, channels_, design_, options_, recent_.size()) -
                 StreamBuffer::headroom * held);
}

std::size_t ZeroPhaseFilter::latency() const {
  return std::max(edge_ - 1, design_.reach() + layout_.latency);
}

void ZeroPhaseFilter::process(const ArrayView& block, const Emit& emit) {
  const std::size_t count = frames_of(block, channels_);
  const std::size_t taken = convolver_ ? 0 : std::min<std::uint64_t>(count, edge_ - recent_.end());
  if (!convolver_) {
    remember(frames_in(block, channels_, 0, taken));
    if (recent_.end() < edge_) return;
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
  if (recent_.end() + count > edge_) recent_.drop_before(recent_.end() + count - edge_);
  recent_.append(block, 0, count);
}

void ZeroPhaseFilter::start_convolving(const Emit& emit) {
  require_room();
  convolver_.emplace(engine_, channels_, design_.taps(engine_), options_);
  convolver_->process(beyond(End::start), emit);
  convolver_->process(recent_.held(), emit);
}

Array<float> ZeroPhaseFilter::beyond(End end) const {
  const std::size_t reach = design_.reach();
  const std::span<const float> held = recent_.from<float>(recent_.start());
  Array<float> frames({reach, channels_});
  const auto extend_channels = [&](std::size_t first, std::size_t last) {
    Array<float> inward({edge_});
    for (std::size_t channel = first; channel < last; ++channel) {
      for (std::size_t i = 0; i < edge_; ++i) inward[i] = held[i * channels_ + channel];
      if (end == End::finish) std::ranges::reverse(inward);
      // What is left is its own mirror image, in which each tone runs backwards.
      for (const Hum& hum : take_out_hum(engine_, design_.hums(), inward))
        Oscillator<float>(-hum.frequency).add(hum.amplitude, {inward.data(), reach + 1});
      for (std::size_t i = 0; i < reach; ++i)
        frames.row(i)[channel] = inward[end == End::start ? reach - i : i + 1];
    }
  };
  engine_.pool().for_ranges(channels_, ThreadPool::grain_for(edge_), extend_channels);
  return frames;
}

void ZeroPhaseFilter::filter_whole(const Emit& emit) {
  const std::size_t size = recent_.size();
  if (size == 0) return;
  require_room();
  Array<float> frames(recent_.held());
  // Mirrored at both ends, the signal repeats, so one period of it meets the whole filter.
  const std::size_t period = std::max<std::size_t>(1, 2 * size - 2);
  const Array<float> gains = design_.gains(period);
  RealFft<float> fft(engine_, {period});
  Array<float> samples({period});
  Array<Complex> bins({fft.bin_count()});
  for (std::size_t channel = 0; channel < channels_; ++channel) {
    for (std::size_t i = 0; i < size; ++i) samples[i] = frames.row(i)[channel];
    take_out_hum(engine_, design_.hums(), {samples.data(), size});
    for (std::size_t i = size; i < period; ++i) samples[i] = samples[period - i];
    fft.forward(samples, bins);
    for (std::size_t k = 0; k < bins.size(); ++k) bins[k] *= options_.gain * gains[k];
    fft.inverse(bins, samples);
    for (std::size_t i = 0; i < size; ++i) frames.row(i)[channel] = samples[i];
  }
  // In blocks, so that what the receiver makes of them stays small.
  for (std::size_t first = 0, step = ThreadPool::grain_for(channels_); first < size; first += step)
    emit({frames.row(first), ElementType::float32, {std::min(step, size - first), channels_}});
}

}  // namespace phasor

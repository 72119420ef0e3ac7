#include <bit>

#include "core/listener.hpp"
#include "core/thread_pool.hpp"
#include "ops/spectrum/distortion_figures.hpp"
#include "ops/spectrum/power_sums.hpp"
#include "ops/spectrum/steadiness.hpp"
#include "phasor/stream.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// Kaiser's window is so narrow that frames a quarter apart still see mostly different samples.
constexpr std::size_t distortion_hops_per_frame = 4;
/// One frame of noise has no bin this far above the median of its neighbours.
constexpr double least_tone_ratio = 100;
/// With fewer cycles than this, no window both parts the harmonics and keeps its side lobes 60 dB down.
constexpr double fewest_cycles = 6;
/// A tone's power over this many cycles is the same wherever they start, to within 2%.
constexpr double cycles_per_level = 4;

/// A second resolves 20 Hz from the offset, and 65,536 samples give the noise to 0.05 dB.
std::size_t distortion_frame(double rate) {
  return std::bit_ceil(static_cast<std::size_t>(std::clamp(rate, 0x1p16, 0x1p20)));
}

WelchOptions distortion_averaging(double rate, const DistortionOptions& options) {
  const std::size_t frame = options.frame > 0 ? options.frame : distortion_frame(rate);
  return {.frame = frame,
          .window = options.window.value_or(Window::kaiser),
          .detrend = Detrend::mean,
          .hop = divide_up(frame, distortion_hops_per_frame),
          .is_precise = true};
}

}  // namespace

struct DistortionMeter::State {
  State(Engine& its_engine, const SignalFormat& its_format, const DistortionOptions& its_options)
      : engine(its_engine),
        format(its_format),
        options(its_options),
        welch(distortion_averaging(format.rate, options)),
        average(engine, format, welch),
        history(format.channels) {}

  void warn(const Message& message) const { Listener(options).warn(message); }

  std::string in_channel(std::size_t channel) const {
    const std::size_t number = channel < options.labels.size() ? options.labels[channel].number : channel;
    return format.channels > 1 ? " in channel " + std::to_string(number) : "";
  }

  [[noreturn]] void fail_few_cycles(const AudioSpectrum& spectrum, double needed) const {
    const std::string cause = "fewer than " + rounded(std::ceil(needed)) + " cycles of its tone";
    if (spectrum.samples > spectrum.frame)
      throw Error(ErrorKind::input, codes::too_slow_for_frame, "has " + cause + " in a frame");
    throw Error(ErrorKind::input, "has " + cause + "; record more of them");
  }

  /// The strongest tone within the limits or, failing that, anywhere.
  std::optional<Tone> tone_of(const AudioSpectrum& spectrum, const ToneFinder& finder,
                              std::size_t channel) const {
    const Axis hertz = spectrum.frequencies();
    const std::span<const double> power = spectrum.channel(channel);
    for (const auto& [low, high] : {std::pair(options.min_hz, options.max_hz), std::pair(0.0, format.rate)}) {
      const FoundTones found = finder.find(power, {1, hertz.index_of(low), hertz.index_of(high), true});
      const Tone tone = found.tones.empty() ? Tone{0, 0} : found.tones.front();
      // In a long recording that is rumble, but a short capture holds little but its tone.
      if (found.slow_amplitude > tone.amplitude && spectrum.samples <= spectrum.frame &&
          low < hertz.at(finder.slowest_bin()) &&
          square(found.slow_amplitude) > least_tone_ratio * median_around(power, 0, 256)) {
        fail_few_cycles(spectrum, fewest_cycles);
      }
      if (square(tone.amplitude) >
          least_tone_ratio * median_around(power, static_cast<std::size_t>(tone.bin), 256))
        return tone;
    }
    return std::nullopt;
  }

  /// The lobes of the offset, the tone and its harmonics must not overlap. A short clip gets a narrower
  /// window where they would.
  AudioSpectrum resolved(AudioSpectrum spectrum) const {
    const ToneFinder finder(spectrum.window, spectrum.frame, false);
    double cycles = HUGE_VAL;
    for (std::size_t channel = 0; channel < format.channels; ++channel)
      cycles = std::min(cycles, tone_of(spectrum, finder, channel).value_or(Tone{HUGE_VAL, 0}).bin);
    const double needed = 2 * main_lobe_bins(spectrum.window);
    if (cycles >= needed) return spectrum;
    if (options.window || spectrum.samples > spectrum.frame) fail_few_cycles(spectrum, needed);
    if (cycles < fewest_cycles - 0.1) fail_few_cycles(spectrum, fewest_cycles);

    spectrum.window = {Window::kaiser, pi * std::sqrt(square(cycles / 2) - 1)};
    spectrum.power = clip_power(engine, format, start,
                                {.window = spectrum.window, .detrend = Detrend::mean, .is_precise = true});
    const double side_lobe = window_response(spectrum.window, std::hypot(1.43, spectrum.window.beta / pi));
    warn("has only " + rounded(cycles, 2) + " cycles of its tone, which limits the figures to about " +
         rounded(-power_to_db(square(side_lobe)) - 10, 2) + " dB; record " + rounded(std::ceil(needed)) +
         " or more");
    return spectrum;
  }

  void check_steadiness(std::size_t channel, const Distortion& figures) const {
    // Near half the rate the samples beat as slowly as a low tone does.
    const double slowest_hz =
        std::max(format.rate / static_cast<double>(samples),
                 std::min(figures.tone.frequency_hz, format.rate / 2 - figures.tone.frequency_hz));
    const auto steady = history.steady_part(channel, cycles_per_level * format.rate / slowest_hz);
    // Where noise is a good part of the power, the level varies by itself.
    if (!steady || figures.snr_db < 6) return;
    const auto seconds = [&](std::uint64_t samples) {
      return rounded(static_cast<double>(samples) / format.rate);
    };
    warn({codes::unsteady_tone,
          "has a tone that starts, stops or changes its level" + in_channel(channel) +
              ", which counts as noise",
          {{"start", seconds(format.first_sample + steady->first)}, {"duration", seconds(steady->count)}}});
  }

  Engine& engine;
  SignalFormat format;
  DistortionOptions options;
  WelchOptions welch;
  WelchAverage average;
  LevelHistory history;
  /// The samples, while they are no more than a frame.
  Array<double> start{{0, format.channels}};
  std::uint64_t samples = 0;
};

DistortionMeter::DistortionMeter(Engine& engine, const SignalFormat& format,
                                 const DistortionOptions& options) {
  require_valid(format);
  require_real(format, "one-sided spectrum to measure");
  if (options.harmonics < 2) throw Error(ErrorKind::usage, "the first harmonic that counts is the second");
  state_ = std::make_unique<State>(engine, format, options);
}

DistortionMeter::~DistortionMeter() = default;

void DistortionMeter::add(const ArrayView& block) {
  State& state = *state_;
  state.average.add(block);
  const std::size_t channels = state.format.channels;
  const std::size_t size = frames_of(block, channels);
  const std::size_t at_once = ThreadPool::grain_for(channels);
  for (std::size_t done = 0; done < size; done += at_once) {
    Array<double> frames({std::min(at_once, size - done), channels});
    block.read(done * channels, frames.size(), frames.data());
    state.history.add(frames);
    const std::uint64_t before = std::exchange(state.samples, state.samples + frames.shape()[0]);
    if (state.samples > state.welch.frame) continue;
    state.start.resize({state.samples, channels});
    std::ranges::copy(frames, state.start.row(before));
  }
}

DistortionReport DistortionMeter::finish() {
  const State& state = *state_;
  DistortionReport report{state.resolved(state_->average.finish()), {}};
  const ToneFinder finder(report.spectrum.window, report.spectrum.frame, false);
  for (std::size_t channel = 0; channel < state.format.channels; ++channel) {
    std::optional<Distortion>& figures = report.channels.emplace_back();
    if (const std::optional<Tone> tone = state.tone_of(report.spectrum, finder, channel)) {
      figures = distortion_figures(report.spectrum, channel, finder, *tone, state.options);
      state.check_steadiness(channel, *figures);
      if (figures->hidden_harmonic > 0) {
        state.warn("has a tone" + state.in_channel(channel) + " whose harmonic " +
                   std::to_string(figures->hidden_harmonic) +
                   " folds onto the tone or onto 0 Hz, and is left out; use a tone that is no simple "
                   "fraction of the rate");
      }
    } else {
      state.warn("holds no tone" + state.in_channel(channel));
    }
  }
  if (std::ranges::none_of(report.channels, &std::optional<Distortion>::has_value))
    throw Error(ErrorKind::input,
                "holds no tone that rises above its noise; give a recording of a steady sine");
  return report;
}

double bytes_needed(const Engine& engine, const DistortionOptions& options, const SignalFormat& format,
                    std::optional<std::uint64_t> frames) {
  require_valid(format);
  const WelchOptions welch = distortion_averaging(format.rate, options);
  const auto kept = static_cast<double>(std::min<std::uint64_t>(welch.frame, frames.value_or(long_stream)));
  return bytes_needed(engine, welch, format, frames) +
         2 * kept * static_cast<double>(format.channels) * sizeof(double);
}

}  // namespace phasor

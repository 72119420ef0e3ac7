#include <numeric>

#include "core/listener.hpp"
#include "dsp/correlation.hpp"
#include "dsp/octave_smoothing.hpp"
#include "dsp/tone_finder.hpp"
#include "ops/spectrum/power_sums.hpp"
#include "phasor/audio_spectrum.hpp"
#include "phasor/stream.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// Steady noise does not stray this far above its average, in a band of several bins or over a whole end.
constexpr double surprising_ratio = 4;
/// Lacking this share of what it holds, the average reads 1.8 dB low. Hann's window does so between its
/// frames.
constexpr double lacking_share = 0.5;
/// Sound with less than this share of the energy would hardly show in the average.
constexpr double notable_energy_share = 1e-3;
/// Twice the width of a tone's main lobe.
constexpr std::size_t end_bins_per_band = 8;
/// A fade of an eighth keeps a steady tone's splatter under the notable share.
constexpr double fades_per_end = 8;

FrameOptions welch_frames(const WelchOptions& options) {
  const std::size_t hop = options.hop > 0 ? options.hop : options.frame - options.frame / 2;
  // A window that is narrower than Hann's leaves gaps between its frames.
  const bool has_gaps = main_lobe_bins(options.window) > main_lobe_bins(Window::hann);
  return {.framing = {options.frame, hop, true},
          .window = options.window,
          .detrend = options.detrend,
          .is_precise = options.is_precise,
          .measures_steps = has_gaps && options.ringing == 0 && Listener(options)};
}

/// Welch's average stands for the whole signal only if what its windows fade or drop is more of the same.
/// This holds those samples against it. Powers are relative to a full-scale tone.
class AverageCheck {
 public:
  AverageCheck(Engine& engine, const SignalFormat& format, const AudioSpectrum& average,
               const FrameOptions& frames)
      : engine_(engine),
        format_(format),
        average_(average),
        frames_(frames),
        squares_(make_window(average.window, average.frame)) {
    const double sum = std::accumulate(squares_.begin(), squares_.end(), 0.0);
    for (double& weight : squares_) weight *= weight;
    squares_sum_ = std::accumulate(squares_.begin(), squares_.end(), 0.0);
    bandwidth_bins_ = static_cast<double>(average.frame) * squares_sum_ / square(sum);
    const Axis hertz = average.frequencies();
    for (std::size_t bin = 0; bin < hertz.count; ++bin) {
      const double frequency = (hertz.at(static_cast<double>(bin)) - average.centre_hz) / average.rate;
      step_gains_.push_back(square(2 * std::sin(pi * frequency)) / bandwidth_bins_);
    }
  }

  /// Whether the [frames, channels] from `position` on hold sound that the average lacks.
  bool lacks(const Array<double>& piece, std::uint64_t position) const {
    const std::size_t count = piece.shape()[0];
    if (count < 2) return false;
    std::vector<double> missing(count);
    std::vector<double> window(count);
    for (std::size_t i = 0; i < count; ++i) {
      missing[i] = std::max(0.0, 1 - weight_of(position + i));
      window[i] = std::sqrt(missing[i]) * end_fade(i, count, static_cast<double>(count) / fades_per_end);
    }
    const double missing_samples = std::accumulate(missing.begin(), missing.end(), 0.0);
    if (missing_samples < 1) return false;
    // What the average may hold, over which the piece is both no chance and a real loss.
    const double allowance = std::max(surprising_ratio * missing_samples, lacking_share * averaged_samples());
    const Array<double> spectra = clip_power(engine_, format_, piece,
                                             {.detrend = std::max(frames_.detrend, Detrend::mean),
                                              .own_window = [&] { return window; },
                                              .padded_length = average_.frame,
                                              .is_precise = average_.is_precise});
    const double to_energy =
        square(std::accumulate(window.begin(), window.end(), 0.0)) / static_cast<double>(average_.frame);
    const std::size_t width = divide_up(end_bins_per_band * average_.frame, count);
    for (std::size_t signal = 0; signal < average_.channels(); ++signal) {
      const std::span<const double> known = average_.channel(signal);
      double lacking = 0;
      for (std::size_t from = 0; from < known.size(); from += width) {
        // The piece's tones are wider than the average's, so the bands on either side count too.
        const double held = sum_of(known, from - std::min(from, width), from + 2 * width) / bandwidth_bins_;
        const double energy = to_energy * sum_of({spectra.row(signal), known.size()}, from, from + width);
        if (energy > allowance * held) lacking += energy;
      }
      // Once a trend is out, the average no longer shows how large the rounding is.
      const double rounding =
          square(rounding_share(average_.is_precise) * piece.row(count - 1)[signal] / format_.full_scale);
      // The fade hides a click at the very end, which the steps still show.
      if (lacking > notable_power(signal) * averaged_samples() + rounding * static_cast<double>(count) ||
          step_energy(piece, missing, signal) > allowance * step_power(signal))
        return true;
    }
    return false;
  }

  /// Whether a signal whose steps have this variance holds twice as much as the average does.
  bool lacks_steps(std::size_t signal, double variance) const {
    return tone_factor() * variance > 2 * step_power(signal);
  }

 private:
  static double sum_of(std::span<const double> power, std::size_t from, std::size_t to) {
    return std::accumulate(power.data() + from, power.data() + std::min(to, power.size()), 0.0);
  }
  double tone_factor() const { return format_.is_iq ? 1 : 2; }
  /// Those over which a sound's energy is spread.
  double averaged_samples() const {
    return average_.is_held ? squares_sum_ : static_cast<double>(average_.samples);
  }

  /// How much a sample counts, where 1 is its fair share.
  double weight_of(std::uint64_t position) const {
    const std::size_t hop = frames_.framing.hop;
    double sum = 0;
    for (std::uint64_t frame = std::min(position / hop + 1, average_.frames);
         frame-- > 0 && position - frame * hop < squares_.size();)
      sum += squares_[position - frame * hop];
    if (average_.is_held) return sum;
    return sum * static_cast<double>(average_.samples) /
           (squares_sum_ * static_cast<double>(average_.frames));
  }

  double rounding_power(std::size_t signal) const {
    return square(rounding_share(average_.is_precise)) * sum_of(average_.channel(signal), 0, SIZE_MAX);
  }

  /// An offset is no sound, and would hide what is.
  double notable_power(std::size_t signal) const {
    const std::span<const double> known = average_.channel(signal);
    const double offset_bin = average_.frequencies().index_of(average_.centre_hz);
    const double lobe = main_lobe_bins(average_.window);
    double sound = 0;
    for (std::size_t bin = 0; bin < known.size(); ++bin) {
      if (std::abs(static_cast<double>(bin) - offset_bin) >= lobe) sound += known[bin];
    }
    return notable_energy_share * sound / bandwidth_bins_ + rounding_power(signal);
  }

  /// The power of the steps from sample to sample, by Parseval's theorem. An offset or a drift hardly adds to
  /// it.
  double step_power(std::size_t signal) const {
    return std::inner_product(step_gains_.begin(), step_gains_.end(), average_.channel(signal).begin(),
                              rounding_power(signal));
  }

  double step_energy(const Array<double>& piece, std::span<const double> weights, std::size_t signal) const {
    const std::size_t steps = weights.size() - 1;
    double energy = 0;
    for (std::size_t channel = signal; channel < signal + (format_.is_iq ? 2 : 1); ++channel) {
      const double slope = (piece.row(steps)[channel] - piece.row(0)[channel]) / static_cast<double>(steps);
      const double rounding = rounding_share(average_.is_precise) * std::abs(piece.row(steps)[channel]);
      for (std::size_t i = 0; i < steps; ++i)
        energy += weights[i] *
                  (square(piece.row(i + 1)[channel] - piece.row(i)[channel] - slope) - square(rounding));
    }
    return tone_factor() * energy / square(format_.full_scale);
  }

  Engine& engine_;
  const SignalFormat& format_;
  const AudioSpectrum& average_;
  FrameOptions frames_;
  /// Of the window.
  std::vector<double> squares_;
  double squares_sum_;
  double bandwidth_bins_;
  std::vector<double> step_gains_;
};

}  // namespace

std::span<const double> AudioSpectrum::channel(std::size_t index) const {
  if (index >= channels())
    throw Error(ErrorKind::usage, "the spectrum has " + counted(channels(), "channel") + ", counted from 0");
  if (frame == 0 || power.shape()[1] != frequencies().count || !(rate > 0))
    throw Error(ErrorKind::usage, "the spectrum's powers do not fit its frame and rate");
  return {power.row(index), power.shape()[1]};
}

Axis AudioSpectrum::frequencies() const {
  return SignalFormat{.rate = rate, .is_iq = is_iq, .centre_hz = centre_hz}.frequencies(frame);
}

double AudioSpectrum::noise_bandwidth_hz() const { return bin_hz() * noise_bandwidth_bins(window, frame); }

struct WelchAverage::State {
  State(Engine& its_engine, const SignalFormat& its_format, const WelchOptions& its_options)
      : engine(its_engine),
        format(its_format),
        options(its_options),
        framing(welch_frames(options).framing),
        sums(engine, format, welch_frames(options), options.holds_max),
        transform(sums.transform()),
        head(ElementType::float64, format.channels) {}

  AudioSpectrum average_of(Array<double> power, std::uint64_t frames, std::size_t frame) const {
    for (double& value : power) value /= options.holds_max ? 1 : static_cast<double>(frames);
    return {std::move(power),       format.rate,      frame,        options.window,
            transform.samples(),    frames,           format.is_iq, format.is_iq ? format.centre_hz : 0,
            transform.is_precise(), options.holds_max};
  }

  AudioSpectrum spectrum_of_clip() const {
    FrameOptions whole = welch_frames(options);
    whole.is_precise = transform.is_precise();
    return average_of(clip_power(engine, format, transform.waiting(), whole), 1, transform.samples());
  }

  void check(const AudioSpectrum& average) const {
    const AverageCheck test(engine, format, average, welch_frames(options));
    const auto warn = [&](Code code, const std::string& text) {
      Listener(options).warn({code, text, {{"samples", std::to_string(average.samples)}}});
    };
    const auto span_text = [&](std::uint64_t count) {
      return counted(count, "sample") + " (" + rounded(static_cast<double>(count) / format.rate, 3) + " s)";
    };
    const auto piece = [&](const ArrayView& frames, std::size_t from, std::size_t to) {
      return Array<double>(ArrayView{frames.as<double>() + std::min(from, to) * format.channels,
                                     ElementType::float64,
                                     {to - std::min(from, to), format.channels}});
    };

    const Array<double> waiting = transform.waiting();
    const std::size_t held = waiting.shape()[0];
    const bool is_clip = transform.frames() == 0;
    const std::size_t tail = is_clip ? held / 2 : held;
    if (test.lacks(piece(waiting, held - tail, held - std::min(held, options.ringing)),
                   average.samples - tail)) {
      if (is_clip)
        return warn(codes::sound_faded_by_window,
                    "has sound near its end that the window fades, so the spectrum lacks it");
      return warn(codes::sound_after_last_frame,
                  "has sound in its last " + span_text(tail) + " that no whole frame of " +
                      std::to_string(average.frame) + " holds in full, so the spectrum lacks it");
    }
    if (test.lacks(piece(head.held(), options.ringing, average.frame / 2), options.ringing))
      return warn(codes::sound_faded_by_window, "has sound in its first " + span_text(average.frame / 2) +
                                                    " that the window fades, so the spectrum lacks it");
    for (std::size_t signal = 0; !is_clip && signal < average.channels(); ++signal) {
      if (test.lacks_steps(signal, sums.step_power(signal)))
        return warn(codes::sound_faded_by_window,
                    "has sound between two frames, where the window fades it, so the spectrum lacks it");
    }
  }

  Engine& engine;
  SignalFormat format;
  WelchOptions options;
  Framing framing;
  PowerSums sums;
  FrameTransform& transform;
  /// The first half of the first frame, if anybody listens.
  StreamBuffer head;
  /// Of the frames that `latest` has handed out.
  Array<double> total;
  std::uint64_t frames_in_total = 0;
};

WelchAverage::WelchAverage(Engine& engine, std::size_t channels, double rate, const WelchOptions& options)
    : WelchAverage(engine, SignalFormat{channels, rate}, options) {}

WelchAverage::WelchAverage(Engine& engine, const SignalFormat& format, const WelchOptions& options)
    : state_(std::make_unique<State>(engine, format, options)) {}

WelchAverage::~WelchAverage() = default;

void WelchAverage::add(const ArrayView& block) {
  State& state = *state_;
  state.transform.add(block);
  if (!state.options.notify && !state.options.warn) return;
  state.head.append(
      block, 0,
      std::min(frames_of(block, state.format.channels), state.framing.frame / 2 - state.head.size()));
}

std::optional<AudioSpectrum> WelchAverage::latest() {
  State& state = *state_;
  state.transform.flush();
  if (state.transform.frames() == 0 && state.transform.samples() > 0) return state.spectrum_of_clip();
  const std::uint64_t frames =
      state.transform.frames() - std::exchange(state.frames_in_total, state.transform.frames());
  if (frames == 0) return std::nullopt;
  Array<double> recent = state.sums.take();
  state.sums.merge(state.total, recent);
  if (state.options.holds_max) std::ranges::copy(state.total, recent.begin());
  return state.average_of(std::move(recent), frames, state.framing.frame);
}

AudioSpectrum WelchAverage::finish() {
  State& state = *state_;
  state.transform.finish();
  state.transform.require_signal();
  const bool is_clip = state.transform.frames() == 0;
  if (!is_clip) state.sums.merge(state.total, state.sums.take());
  AudioSpectrum average =
      is_clip ? state.spectrum_of_clip()
              : state.average_of(std::move(state.total), state.transform.frames(), state.framing.frame);
  if (Listener(state.options)) state.check(average);
  return average;
}

AudioSpectrum smoothed(AudioSpectrum spectrum, double per_octave) {
  require_real({.is_iq = spectrum.is_iq}, "octaves to smooth over");
  for (std::size_t channel = 0; channel < spectrum.channels(); ++channel)
    std::ranges::copy(octave_means(spectrum.channel(channel), per_octave), spectrum.power.row(channel));
  spectrum.smoothed_per_octave = per_octave;
  return spectrum;
}

double bytes_needed(const Engine& engine, const WelchOptions& options, const SignalFormat& format,
                    std::optional<std::uint64_t> frames) {
  const FrameOptions each = welch_frames(options);
  const std::uint64_t samples = frames.value_or(long_stream);
  const std::size_t frame = std::min<std::uint64_t>(options.frame, samples);
  // A clip, or what the frames leave at an end, is transformed alone. Beside it are the average, the first
  // samples and the last, and three windows.
  const double rows =
      (Listener(options) ? 2.5 : 0.5) * static_cast<double>(format.channels) + (Listener(options) ? 3 : 0);
  return PowerSums::bytes_for(engine, format, each, samples) + clip_power_bytes(engine, format, frame, each) +
         rows * static_cast<double>(frame) * sizeof(double);
}

}  // namespace phasor

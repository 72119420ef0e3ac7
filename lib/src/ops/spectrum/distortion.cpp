#include <bit>

#include "core/listener.hpp"
#include "core/thread_pool.hpp"
#include "dsp/sine_fit.hpp"
#include "ops/spectrum/distortion_figures.hpp"
#include "ops/spectrum/even_spectrum.hpp"
#include "ops/spectrum/steadiness.hpp"
#include "phasor/stream.hpp"
#include "phasor/text.hpp"

// The figures come from a spectrum whose window fades the ends of the record, and hides all that lies close
// to the tone or to 0 Hz. That is right for one steady tone in steady noise. To test it, a sine is also
// fitted to each stretch of the samples. What the sines leave is measured with every sample counting alike,
// and has to agree with the spectrum's noise.
namespace phasor {
namespace {

/// Kaiser's window is so narrow that frames a quarter apart still see mostly different samples.
constexpr std::size_t distortion_hops_per_frame = 4;
/// One frame of noise has no bin this far above the median of so many bins on either side.
constexpr double least_tone_ratio = 100;
constexpr std::size_t tone_neighbour_bins = 256;
/// With fewer cycles than this, no window both parts the harmonics and keeps its side lobes 60 dB down.
constexpr double fewest_cycles = 6;
constexpr double cycles_uncertainty = 0.1;
/// The first side lobe of Kaiser's window lies at hypot(this, beta / π), and all of them hold this much more.
constexpr double first_side_lobe_bins = 1.43;
constexpr double all_side_lobes_db = 10;
/// A channel with less than this share of the loudest one's tone holds only hum or crosstalk.
constexpr double idle_power_share = 1e-3;

/// A fit to fewer samples would take some of the noise with it.
constexpr std::size_t shortest_fitted_stretch = 4096;
constexpr std::size_t most_fitted_harmonics = 50;
/// The spectrum's noise stands if it is within 0.25 dB of the fit's.
constexpr double agreeing_noise_share = 0.06;
/// A flaw is reported once it holds this share of the noise, which moves the figures by 0.5 dB.
constexpr double notable_noise_share = 0.11;
/// The most that the residual's spectrum spills over a limit of frequency.
constexpr double spilled_share = 0.02;
/// Below this share of the tone lie the side lobes of the usual window.
constexpr double faintest_noise_share = 1e-14;
/// Steady noise does not hold this many times more under the tone's lobe than beside it.
constexpr double close_noise_ratio = 4;
/// A steady tone's amplitude stays within this share, and so many of the deviations that noise gives it.
constexpr double steady_amplitude_share = 0.03;
constexpr double steady_amplitude_deviations = 8;
/// Bursts that leave no steady part of this share of the record are its usual noise, such as the crests of
/// hum.
constexpr double least_steady_share = 0.2;
/// Lossy coding overshoots full scale by a little.
constexpr double full_scale_overshoot = 1.05;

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

std::size_t fitted_stretch(const WelchOptions& welch) {
  return std::clamp<std::size_t>(welch.frame, shortest_fitted_stretch, SIZE_MAX / 4);
}

/// The strongest tone within the limits or, failing that, anywhere. In a short record, it may be too slow to
/// measure, and then has a bin of 0.
std::optional<Tone> strongest_tone(const AudioSpectrum& spectrum, const ToneFinder& finder,
                                   std::size_t channel, const DistortionOptions& options) {
  const Axis hertz = spectrum.frequencies();
  const std::span<const double> power = spectrum.channel(channel);
  const auto stands_out = [&](const Tone& tone) {
    return square(tone.amplitude) >
           least_tone_ratio * median_around(power, static_cast<std::size_t>(tone.bin), tone_neighbour_bins);
  };
  for (const auto& [low, high] : {std::pair(options.min_hz, options.max_hz), std::pair(0.0, spectrum.rate)}) {
    const FoundTones found = finder.find(power, {1, hertz.index_of(low), hertz.index_of(high), true});
    const Tone tone = found.tones.empty() ? Tone{0, 0} : found.tones.front();
    // In a long recording that is rumble, but a short capture holds little but its tone.
    if (const Tone slow{0, found.slow_amplitude}; slow.amplitude > tone.amplitude &&
                                                  spectrum.samples <= spectrum.frame &&
                                                  low < hertz.at(finder.slowest_bin()) && stands_out(slow))
      return slow;
    if (stands_out(tone)) return tone;
  }
  return std::nullopt;
}

/// What the sine fits have found in one channel. Full scale is 1.
struct FittedChannel {
  ToneHistory history;
  /// In cycles per sample, of the latest stretch with a tone.
  std::optional<double> frequency;
  double weakest = HUGE_VAL;
  double strongest = 0;
  double lowest_sample = HUGE_VAL;
  double highest_sample = -HUGE_VAL;

  /// Leaves the residual.
  void fit(std::span<double> samples, std::size_t harmonics) {
    history.add(samples);
    const auto [lowest, highest] = std::ranges::minmax(samples);
    lowest_sample = std::min(lowest_sample, lowest);
    highest_sample = std::max(highest_sample, highest);
    const SineFit sine = frequency ? subtract_sine(samples, *frequency, harmonics) : SineFit{0, 0};
    if (frequency) frequency = sine.frequency;
    weakest = std::min(weakest, sine.amplitude);
    strongest = std::max(strongest, sine.amplitude);
  }
};

}  // namespace

struct DistortionMeter::State {
  State(Engine& its_engine, const SignalFormat& its_format, const DistortionOptions& its_options)
      : engine(its_engine),
        format(its_format),
        options(its_options),
        listener(options),
        welch(distortion_averaging(format.rate, options)),
        stretch(fitted_stretch(welch)),
        average(engine, format, welch),
        unfitted(ElementType::float64, format.channels),
        fitted(format.channels),
        residual(engine, {format.channels, format.rate}, stretch, Detrend::mean) {}

  /// A stretch is fitted once another has followed it, so that the last one is never short.
  void add(const ArrayView& block) {
    const std::size_t size = frames_of(block, format.channels);
    for (std::size_t done = 0, count = 0; done < size; done += count) {
      count = std::min(size - done, 2 * stretch - unfitted.size());
      unfitted.append(block, done, count);
      average.add({unfitted.from<double>(unfitted.end() - count).data(),
                   ElementType::float64,
                   {count, format.channels}});
      if (unfitted.size() < 2 * stretch) continue;
      if (const std::optional<AudioSpectrum> latest = average.latest()) follow_tones(*latest);
      fit(stretch);
    }
  }

  void follow_tones(const AudioSpectrum& spectrum) {
    const ToneFinder finder(spectrum.window, spectrum.frame, false);
    for (std::size_t channel = 0; channel < format.channels; ++channel) {
      if (const std::optional<Tone> tone = strongest_tone(spectrum, finder, channel, options))
        fitted[channel].frequency = tone->bin / static_cast<double>(spectrum.frame);
    }
  }

  void fit(std::size_t count) {
    const std::span<const double> frames = unfitted.from<double>(unfitted.start());
    Array<double> left({count, format.channels});
    engine.pool().for_ranges(format.channels, 1, [&](std::size_t channel, std::size_t) {
      Array<double> samples(Shape{count});
      for (std::size_t i = 0; i < count; ++i)
        samples[i] = frames[i * format.channels + channel] / format.full_scale;
      fitted[channel].fit(samples, std::min(options.harmonics, most_fitted_harmonics));
      for (std::size_t i = 0; i < count; ++i) left.row(i)[channel] = samples[i];
    });
    unfitted.drop_before(unfitted.start() + count);
    residual.add(left);
  }

  std::string in_channel(std::size_t channel) const {
    const std::size_t number = channel < options.labels.size() ? options.labels[channel].number : channel;
    return format.channels > 1 ? " in channel " + std::to_string(number) : "";
  }

  [[noreturn]] static void fail_few_cycles(const AudioSpectrum& spectrum, double needed) {
    const std::string cause = "fewer than " + rounded(std::ceil(needed)) + " cycles of its tone";
    if (spectrum.samples > spectrum.frame)
      throw Error(ErrorKind::input, codes::too_slow_for_frame, "has " + cause + " in a frame");
    throw Error(ErrorKind::input, "has " + cause + "; record more of them");
  }

  /// The hum in an idle channel is no tone, if it has too few cycles for the window.
  std::vector<std::optional<Tone>> tones_of(const AudioSpectrum& spectrum) const {
    const ToneFinder finder(spectrum.window, spectrum.frame, false);
    std::vector<std::optional<Tone>> tones;
    double loudest = 0;
    for (std::size_t channel = 0; channel < format.channels; ++channel) {
      tones.push_back(strongest_tone(spectrum, finder, channel, options));
      loudest = std::max(loudest, tones.back().value_or(Tone{0, 0}).amplitude);
    }
    for (std::optional<Tone>& tone : tones) {
      if (tone && tone->bin < 2 * main_lobe_bins(spectrum.window) &&
          square(tone->amplitude / loudest) < idle_power_share)
        tone.reset();
      if (tone && tone->bin == 0) fail_few_cycles(spectrum, fewest_cycles);
    }
    return tones;
  }

  /// The lobes of the offset, the tone and its harmonics must not overlap. A short clip gets a narrower
  /// window where they would.
  AudioSpectrum resolved(AudioSpectrum spectrum) const {
    double cycles = HUGE_VAL;
    for (const std::optional<Tone>& tone : tones_of(spectrum))
      cycles = std::min(cycles, tone ? tone->bin : HUGE_VAL);
    const double needed = 2 * main_lobe_bins(spectrum.window);
    if (cycles >= needed) return spectrum;
    if (options.window || spectrum.samples > spectrum.frame) fail_few_cycles(spectrum, needed);
    if (cycles < fewest_cycles - cycles_uncertainty) fail_few_cycles(spectrum, fewest_cycles);

    spectrum.window = {Window::kaiser, pi * std::sqrt(square(cycles / 2) - 1)};
    spectrum.power = clip_power(engine, format, Array<double>(unfitted.held()),
                                {.window = spectrum.window, .detrend = Detrend::mean, .is_precise = true});
    const double side_lobe =
        window_response(spectrum.window, std::hypot(first_side_lobe_bins, spectrum.window.beta / pi));
    listener.warn("has only " + rounded(cycles, 2) +
                  " cycles of its tone, which limits the figures to about " +
                  rounded(-power_to_db(square(side_lobe)) - all_side_lobes_db, 2) + " dB; record " +
                  rounded(std::ceil(needed)) + " or more");
    return spectrum;
  }

  /// One channel's figures, beside what the fitted sines left of it. Powers are relative to a full-scale
  /// sine.
  struct Comparison {
    std::size_t channel;
    Distortion& figures;
    const PowerShares& left;
    /// From a tone to the end of its lobe in the spectrum.
    double lobe_hz;
    /// Within the limits of frequency.
    double fitted_noise;

    double spectrum_noise() const { return figures.tone.power / std::pow(10, figures.snr_db / 10); }
    double around(double hertz, double reach) const {
      return left.between(channel, hertz - reach, hertz + reach);
    }
    double sinad_with(double noise) const {
      double all = noise;
      for (const Component& harmonic : figures.harmonics) all += harmonic.power;
      return -power_to_db(all / figures.tone.power);
    }
    void take_noise(double noise) const {
      figures.snr_db = -power_to_db(noise / figures.tone.power);
      figures.sinad_db = sinad_with(noise);
    }
  };

  /// Warns, and returns false, if the tone is not one steady sine.
  bool check_steadiness(const Comparison& both) const {
    const FittedChannel& fits = fitted[both.channel];
    const Component& tone = both.figures.tone;
    const auto samples = static_cast<double>(unfitted.end());
    const double noise = std::max(both.fitted_noise, faintest_noise_share * tone.power);
    const double close = both.around(tone.frequency_hz, both.lobe_hz);
    const double beside = std::min(both.around(tone.frequency_hz - 2 * both.lobe_hz, both.lobe_hz),
                                   both.around(tone.frequency_hz + 2 * both.lobe_hz, both.lobe_hz));
    const bool is_modulated =
        close > close_noise_ratio * beside && close - beside > notable_noise_share * noise;
    const double amplitude = std::sqrt(tone.power);
    const double deviation =
        std::sqrt(both.around(0, format.rate) / std::min(samples, static_cast<double>(stretch)));
    const bool changes_level = std::max(fits.strongest - amplitude, amplitude - fits.weakest) >
                               steady_amplitude_share * amplitude + steady_amplitude_deviations * deviation;

    const bool hides_noise = (1 - notable_noise_share) * both.fitted_noise > both.spectrum_noise();

    const auto steady = fits.history.steady_part(tone.frequency_hz / format.rate);
    const bool has_burst = steady && static_cast<double>(steady->count) > least_steady_share * samples &&
                           (hides_noise || 2 * steady->burst_energy / samples > notable_noise_share * noise);
    if (steady && (is_modulated || changes_level || has_burst)) {
      const auto seconds = [&](std::uint64_t count) {
        return rounded(static_cast<double>(count) / format.rate, 6);
      };
      listener.warn(
          {codes::unsteady_tone,
           "has a click, or a tone that starts, stops or changes" + in_channel(both.channel) +
               ", which counts as noise",
           {{"start", seconds(format.first_sample + steady->first)}, {"duration", seconds(steady->count)}}});
      return !is_modulated && !changes_level;
    }

    if (!changes_level && !(is_modulated && hides_noise)) return true;
    listener.warn("has a tone" + in_channel(both.channel) +
                  " whose level or frequency wavers, or that has sidebands within " +
                  rounded(both.lobe_hz, 2) +
                  " Hz, and the figures take that as part of the tone; as noise, it gives a SINAD of " +
                  rounded(both.sinad_with(both.fitted_noise), 3) + " dB");
    return false;
  }

  /// Takes the fit's noise where the spectrum has missed some, or has counted too much.
  void correct_noise(const Comparison& both) const {
    Distortion& figures = both.figures;
    const double missed = both.fitted_noise - both.spectrum_noise();
    const double outside = both.around(0, format.rate) - both.fitted_noise;
    const double allowed = agreeing_noise_share * both.spectrum_noise() + spilled_share * outside +
                           faintest_noise_share * figures.tone.power;
    if (std::abs(missed) <= allowed ||
        (!figures.harmonics.empty() && figures.harmonics.back().harmonic > most_fitted_harmonics))
      return;
    both.take_noise(both.fitted_noise);

    // Hum just beyond the offset's lobe still lies partly under it.
    const double hidden_hz = 1.5 * both.lobe_hz;
    const double hidden =
        both.left.between(both.channel, options.min_hz, std::max(options.min_hz, hidden_hz));
    if (missed < notable_noise_share * both.fitted_noise || hidden < missed / 2) return;
    listener.note({codes::noise_near_zero,
                   "has hum or drift below " + rounded(hidden_hz, 2) + " Hz" + in_channel(both.channel) +
                       ", which counts as noise",
                   {{"above", rounded(2 * both.lobe_hz, 2)}}});
    const std::span<const double> bins = both.left.channel(both.channel);
    const auto end =
        std::min(bins.size(), static_cast<std::size_t>(both.left.frequencies.index_of(hidden_hz)) + 1);
    const double peak_hz = both.left.frequencies.at(
        static_cast<double>(std::ranges::max_element(bins.first(end)) - bins.begin()));
    // A drift is strongest at under one cycle in the record, and is no spur.
    if (peak_hz < 1.5 * both.left.resolution_hz || hidden <= figures.worst_spur.power) return;
    figures.worst_spur = {peak_hz, hidden};
    figures.sfdr_db = -power_to_db(hidden / figures.tone.power);
  }

  /// What the fitted sines left shows how the noise is spread over frequency.
  void weigh_noise(const Comparison& both) const {
    if (options.weighting == Weighting::none || both.fitted_noise <= 0) return;
    const std::span<const double> bins = both.left.channel(both.channel);
    PowerShares weighted{Array<double>(ArrayView::of(bins, {1, bins.size()})), both.left.frequencies};
    weighted.apply(options.weighting);
    both.take_noise(both.spectrum_noise() * weighted.between(0, options.min_hz, options.max_hz) /
                    both.fitted_noise);
  }

  /// Whether ENOB can be counted in each channel.
  void check_full_scale(DistortionReport& report) const {
    double largest = 0;
    double strongest = 0;
    for (std::size_t channel = 0; channel < format.channels; ++channel) {
      if (!report.channels[channel]) continue;
      largest = std::max({largest, fitted[channel].highest_sample, -fitted[channel].lowest_sample});
      strongest = std::max(strongest, std::sqrt(report.channels[channel]->tone.power));
    }
    if (options.is_full_scale_known) {
      if (strongest > full_scale_overshoot)
        listener.warn({codes::unknown_full_scale, "has a tone of " + rounded(strongest, 3) +
                                                      " times full scale, so its ENOB is too low"});
    } else if (largest <= 1) {
      listener.note({codes::unknown_full_scale, "states no full scale, so its ENOB is counted against ±1"});
    } else {
      listener.warn(
          {codes::unknown_full_scale, "has values beyond ±1 and states no full scale, so it has no ENOB"});
      for (std::optional<Distortion>& figures : report.channels) {
        if (figures) figures->has_full_scale = false;
      }
    }
  }

  DistortionReport finish() {
    DistortionReport report{resolved(average.finish()), {}};
    const AudioSpectrum& spectrum = report.spectrum;
    const std::vector<std::optional<Tone>> tones = tones_of(spectrum);
    if (std::ranges::none_of(tones, [](const std::optional<Tone>& tone) { return tone.has_value(); }))
      throw Error(ErrorKind::input,
                  "holds no tone that rises above its noise; give a recording of a steady sine");
    for (std::size_t channel = 0; channel < format.channels; ++channel) {
      if (tones[channel] && !fitted[channel].frequency)
        fitted[channel].frequency = tones[channel]->bin / static_cast<double>(spectrum.frame);
    }
    fit(unfitted.size());
    const PowerShares left = residual.finish(0);

    const ToneFinder finder(spectrum.window, spectrum.frame, false);
    for (std::size_t channel = 0; channel < format.channels; ++channel) {
      std::optional<Distortion>& figures = report.channels.emplace_back();
      if (!tones[channel]) {
        listener.warn("holds no tone" + in_channel(channel));
        continue;
      }
      figures = distortion_figures(spectrum, channel, finder, *tones[channel], options);
      const Comparison both{channel, *figures, left, main_lobe_bins(spectrum.window) * spectrum.bin_hz(),
                            left.between(channel, options.min_hz, options.max_hz)};
      if (check_steadiness(both)) correct_noise(both);
      weigh_noise(both);
      if (figures->hidden_harmonic > 0) {
        listener.warn("has a tone" + in_channel(channel) + " whose harmonic " +
                      std::to_string(figures->hidden_harmonic) +
                      " folds onto the tone or onto 0 Hz, and is left out; use a tone that is no simple "
                      "fraction of the rate");
      }
    }
    check_full_scale(report);
    return report;
  }

  Engine& engine;
  SignalFormat format;
  DistortionOptions options;
  Listener listener;
  WelchOptions welch;
  std::size_t stretch;
  WelchAverage average;
  StreamBuffer unfitted;
  std::vector<FittedChannel> fitted;
  EvenSpectrum residual;
};

DistortionMeter::DistortionMeter(Engine& engine, const SignalFormat& format,
                                 const DistortionOptions& options) {
  require_valid(format);
  require_real(format, "one-sided spectrum to measure");
  if (options.harmonics < 2) throw Error(ErrorKind::usage, "the first harmonic that counts is the second");
  state_ = std::make_unique<State>(engine, format, options);
}

DistortionMeter::~DistortionMeter() = default;

void DistortionMeter::add(const ArrayView& block) { state_->add(block); }

DistortionReport DistortionMeter::finish() { return state_->finish(); }

double bytes_needed(const Engine& engine, const DistortionOptions& options, const SignalFormat& format,
                    std::optional<std::uint64_t> frames) {
  require_valid(format);
  const WelchOptions welch = distortion_averaging(format.rate, options);
  const SignalFormat doubles{format.channels, format.rate};
  const std::uint64_t samples = frames.value_or(long_stream);
  const auto held = static_cast<double>(std::min<std::uint64_t>(2 * fitted_stretch(welch), samples));
  // The samples that wait, and their residual; and two copies of a channel on each thread.
  const double rows = (StreamBuffer::headroom + 1) * static_cast<double>(format.channels) +
                      2 * static_cast<double>(std::min<std::size_t>(format.channels, engine.pool().size()));
  return bytes_needed(engine, welch, doubles, frames) + rows * held * sizeof(double) +
         EvenSpectrum::bytes_for(engine, doubles, fitted_stretch(welch), samples);
}

}  // namespace phasor

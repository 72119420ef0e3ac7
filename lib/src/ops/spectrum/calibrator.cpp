#include <numeric>

#include "core/listener.hpp"
#include "dsp/frame_transform.hpp"
#include "dsp/tone_finder.hpp"
#include "phasor/levels.hpp"
#include "phasor/text.hpp"
#include "phasor/units.hpp"

namespace phasor {
namespace {

/// Short enough for a tone of a second to fill several frames, and long enough to resolve 125 Hz.
constexpr double calibration_frame_s = 0.125;
/// In a frame of the calibrator's tone, little else is heard.
constexpr double least_tone_share = 0.8;
/// Frames within 3 dB of the loudest ones hold the tone for their whole length, or nearly.
constexpr double steady_power_share = 0.5;
/// A tone that lasts for a twentieth of the recording or less is a passing whistle.
constexpr std::size_t most_frames_per_tone_frame = 20;
constexpr Window calibration_window = Window::blackman_harris;
/// A calibrator's own harmonics reach about 1% of its tone. A soft overload that adds this much takes 0.3 dB
/// from it.
constexpr double purest_clipped_share = 0.012;
constexpr std::size_t calibration_harmonics = 5;
/// Between the quartiles of the frames. Noise that a frame may hold gives half of this.
constexpr double steady_calibration_db = 0.4;
/// Calibrators give 1 kHz or its octaves, or 1000 radians a second for vibration, to within 3%.
constexpr double vibration_calibrator_hz = 1000 / (2 * pi);
constexpr double calibrator_tolerance_octaves = 0.04;
/// A safety track may be this much quieter than its microphone's own. Leakage between microphones is far
/// more.
constexpr double leakage_db = 15;

/// A frame's tone. Its power is 0 if no one tone fills the frame.
struct CalibratorFrame {
  double power = 0;
  double bin = 0;
  /// The amplitude of its harmonics over its own.
  double distortion = 0;
};

FrameOptions calibration_frames(const SignalFormat& format) {
  require_valid(format);
  require_real(format, "calibrator's tone");
  const std::size_t frame =
      fast_length(static_cast<std::size_t>(std::clamp(format.rate * calibration_frame_s, 64.0, 0x1p20)));
  return {{frame, frame / 2, true}, calibration_window, Detrend::mean};
}

bool is_calibrator_frequency(double hertz) {
  const auto is_octave_of = [&](double base_hz) {
    return std::abs(std::remainder(std::log2(hertz / base_hz), 1)) < calibrator_tolerance_octaves;
  };
  return is_octave_of(1000) || (hertz < 1000 && is_octave_of(vibration_calibrator_hz));
}

}  // namespace

struct CalibratorMeter::State {
  State(Engine& engine, const SignalFormat& format, const CalibratorOptions& options,
        const FrameOptions& frames)
      : wanted(options.channels),
        listener(options),
        hertz(format.frequencies(frames.framing.frame)),
        finder(calibration_window, frames.framing.frame, false),
        bandwidth_bins(noise_bandwidth_bins(calibration_window, frames.framing.frame)),
        transform(
            engine, format, frames, [this](const Tile& tile) { measure(tile); },
            [this](std::size_t count) { keep(count); }),
        batch(format.channels, std::vector<CalibratorFrame>(transform.frames_per_batch())),
        channels(format.channels) {
    for (std::size_t channel = 0; options.channels.empty() && channel < format.channels; ++channel)
      wanted.push_back(channel);
    if (std::ranges::max(wanted) >= format.channels)
      throw Error(ErrorKind::input, "has " + counted(format.channels, "channel") + ", counted from 0");
  }

  /// What the harmonics' lobes hold beyond the noise around them.
  double harmonic_power(std::span<const double> powers, double bin) const {
    const auto lobe = static_cast<std::size_t>(main_lobe_bins(calibration_window));
    double sum = 0;
    for (std::size_t harmonic = 2; harmonic <= calibration_harmonics && bin > 2 * static_cast<double>(lobe);
         ++harmonic) {
      const auto centre = static_cast<std::size_t>(std::lround(bin * static_cast<double>(harmonic)));
      if (centre + lobe >= powers.size()) break;
      const double mean_noise = median_around(powers, centre, 4 * lobe) / std::numbers::ln2;
      for (const double power : powers.subspan(centre - lobe, 2 * lobe + 1)) sum += power - mean_noise;
    }
    return std::max(0.0, sum) / bandwidth_bins;
  }

  void measure(const Tile& tile) {
    std::vector<double> powers(tile.bins);
    for (std::size_t frame = 0; frame < tile.frames; ++frame) {
      tile.each_power(frame, [&](std::size_t bin, float power) { powers[bin] = power; });
      const std::vector<Tone> tones =
          finder.find(powers, {1, 0, static_cast<double>(tile.bins), false}).tones;
      const Tone tone = tones.empty() ? Tone{0, 0} : tones[0];
      const double all = std::accumulate(powers.begin(), powers.end(), 0.0) / bandwidth_bins;
      batch[tile.first_channel][tile.first_in_batch + frame] =
          square(tone.amplitude) > least_tone_share * all
              ? CalibratorFrame{square(tone.amplitude * tile.gain()), tone.bin,
                                std::sqrt(harmonic_power(powers, tone.bin)) / tone.amplitude}
              : CalibratorFrame{};
    }
  }

  void keep(std::size_t frames) {
    for (std::size_t channel = 0; channel < channels.size(); ++channel)
      channels[channel].insert(channels[channel].end(), batch[channel].data(),
                               batch[channel].data() + frames);
  }

  /// The power of a channel's tone.
  double tone_of(std::size_t channel) const {
    const std::vector<CalibratorFrame>& frames = channels[channel];
    const std::string where = channels.size() > 1 ? " in channel " + std::to_string(channel) : "";
    // Hum before the calibrator is switched on is a tone too, but a far weaker one.
    const double loudest = frames.empty() ? 0 : std::ranges::max(frames, {}, &CalibratorFrame::power).power;
    std::vector<std::size_t> steady;
    for (std::size_t i = 0; i < frames.size(); ++i) {
      if (frames[i].power > steady_power_share * loudest) steady.push_back(i);
    }
    if (steady.size() * most_frames_per_tone_frame <= frames.size())
      throw Error(ErrorKind::input, codes::no_calibration_tone, "holds no steady tone" + where);
    const auto quantile = [&](const std::vector<CalibratorFrame>& of, double CalibratorFrame::*member,
                              double fraction) {
      std::vector<double> values(steady.size());
      std::ranges::transform(steady, values.begin(), [&](std::size_t i) { return of[i].*member; });
      return percentile(std::move(values), fraction);
    };
    const double power = quantile(frames, &CalibratorFrame::power, 0.5);
    const double tone_hz = hertz.at(quantile(frames, &CalibratorFrame::bin, 0.5));
    const double distortion = quantile(frames, &CalibratorFrame::distortion, 0.5);
    const double spread_db = power_to_db(quantile(frames, &CalibratorFrame::power, 0.75) /
                                         quantile(frames, &CalibratorFrame::power, 0.25));
    double elsewhere_db = 0;
    for (const std::vector<CalibratorFrame>& other : channels)
      elsewhere_db =
          std::max(elsewhere_db, power_to_db(quantile(other, &CalibratorFrame::power, 0.5) / power));

    const std::string tone = "has a tone of " + rounded(tone_hz) + " Hz at " +
                             rounded(round_to_places(power_to_db(power), 2), 5) + " dBFS" + where;
    if (!is_calibrator_frequency(tone_hz)) {
      listener.warn(tone +
                    ", but calibrators give 1 kHz or an octave of it; if this is hum, switch the calibrator "
                    "on and record it again");
    } else if (elsewhere_db > leakage_db) {
      listener.warn({codes::leaked_calibration_tone,
                     tone + ", which is " + rounded(elsewhere_db, 2) +
                         " dB louder in another channel, and may have leaked from there"});
    } else if (distortion > purest_clipped_share) {
      listener.warn(tone + ", with " + rounded(100 * distortion, 2) +
                    "% of distortion; if it was clipped, record it and the sound again with less gain");
    } else if (spread_db > steady_calibration_db) {
      listener.warn(tone + ", whose level varies by " + rounded(spread_db, 2) +
                    " dB; turn automatic gain off, seat the calibrator, and record it again");
    } else {
      listener.note(tone + ", which is taken as the calibrator's");
    }
    return power;
  }

  std::vector<std::size_t> wanted;
  Listener listener;
  Axis hertz;
  ToneFinder finder;
  double bandwidth_bins;
  FrameTransform transform;
  /// For each channel.
  std::vector<std::vector<CalibratorFrame>> batch;
  std::vector<std::vector<CalibratorFrame>> channels;
};

CalibratorMeter::CalibratorMeter(Engine& engine, const SignalFormat& format, const CalibratorOptions& options)
    : state_(std::make_unique<State>(engine, format, options, calibration_frames(format))) {}

CalibratorMeter::~CalibratorMeter() = default;

void CalibratorMeter::add(const ArrayView& block) { state_->transform.add(block); }

std::vector<LevelScale> CalibratorMeter::finish(double decibels) {
  state_->transform.finish();
  std::vector<LevelScale> scales;
  scales.reserve(state_->wanted.size());
  for (const std::size_t channel : state_->wanted)
    scales.push_back(
        {.gain = std::pow(10, decibels / 20) / std::sqrt(state_->tone_of(channel)), .is_spl = true});
  return scales;
}

double bytes_needed(const Engine& engine, const CalibratorOptions&, const SignalFormat& format,
                    std::optional<std::uint64_t> frames) {
  const FrameOptions each = calibration_frames(format);
  const std::uint64_t samples = frames.value_or(long_stream);
  const std::uint64_t kept = each.framing.count(samples) + FrameLayout(format, each).frames_per_batch();
  return FrameTransform::bytes_for(engine, format, each, samples) +
         static_cast<double>(kept * format.channels * sizeof(CalibratorFrame));
}

}  // namespace phasor

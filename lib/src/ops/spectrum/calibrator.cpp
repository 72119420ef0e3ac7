#include <numeric>

#include "dsp/frame_transform.hpp"
#include "dsp/tone_finder.hpp"
#include "phasor/levels.hpp"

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

}  // namespace

struct CalibratorMeter::State {
  State(Engine& engine, const SignalFormat& format, std::size_t frame)
      : finder(calibration_window, frame, false),
        bandwidth_bins(noise_bandwidth_bins(calibration_window, frame)),
        transform(
            engine, format, {{frame, frame / 2, true}, calibration_window, Detrend::mean},
            [this](const Tile& tile) { measure(tile); }, [this](std::size_t frames) { keep(frames); }),
        batch({format.channels, transform.frames_per_batch()}),
        tone_powers(format.channels) {}

  /// Each frame's tone, or 0 if no one tone fills the frame.
  void measure(const Tile& tile) {
    std::vector<double> powers(tile.bins);
    for (std::size_t frame = 0; frame < tile.frames; ++frame) {
      tile.each_power(frame, [&](std::size_t bin, float power) { powers[bin] = power; });
      const std::vector<Tone> tones =
          finder.find(powers, {1, 0, static_cast<double>(tile.bins), false}).tones;
      const double tone = tones.empty() ? 0 : square(tones[0].amplitude);
      const double all = std::accumulate(powers.begin(), powers.end(), 0.0) / bandwidth_bins;
      batch.row(tile.first_channel)[tile.first_in_batch + frame] =
          tone > least_tone_share * all ? tone * square(tile.gain()) : 0;
    }
  }

  void keep(std::size_t frames) {
    for (std::size_t channel = 0; channel < tone_powers.size(); ++channel) {
      std::copy_if(batch.row(channel), batch.row(channel) + frames, std::back_inserter(tone_powers[channel]),
                   [](double power) { return power > 0; });
    }
  }

  ToneFinder finder;
  double bandwidth_bins;
  FrameTransform transform;
  Array<double> batch;
  std::vector<std::vector<double>> tone_powers;
};

CalibratorMeter::CalibratorMeter(Engine& engine, const SignalFormat& format) {
  require_valid(format);
  require_real(format, "calibrator's tone");
  const auto frame = static_cast<std::size_t>(std::clamp(format.rate * calibration_frame_s, 64.0, 0x1p20));
  state_ = std::make_unique<State>(engine, format, fast_length(frame));
}

CalibratorMeter::~CalibratorMeter() = default;

void CalibratorMeter::add(const ArrayView& block) { state_->transform.add(block); }

std::vector<LevelScale> CalibratorMeter::finish(double decibels) {
  state_->transform.finish();
  std::vector<LevelScale> scales;
  for (std::vector<double>& powers : state_->tone_powers) {
    // Hum before the calibrator is switched on is a tone too, but a far weaker one.
    const double loudest = powers.empty() ? 0 : std::ranges::max(powers);
    std::erase_if(powers, [&](double power) { return power < steady_power_share * loudest; });
    if (powers.size() * most_frames_per_tone_frame <= state_->transform.frames()) {
      const bool has_several = state_->tone_powers.size() > 1;
      throw Error(
          ErrorKind::input, codes::no_calibration_tone,
          "holds no steady tone" + (has_several ? " in channel " + std::to_string(scales.size()) : ""));
    }
    scales.push_back(
        {.gain = std::pow(10, decibels / 20) / std::sqrt(percentile(powers, 0.5)), .is_spl = true});
  }
  return scales;
}

}  // namespace phasor

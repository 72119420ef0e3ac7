#include "core/listener.hpp"
#include "ops/spectrum/power_sums.hpp"
#include "ops/spectrum/unheard_tail.hpp"
#include "phasor/audio_spectrum.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

FrameOptions welch_frames(const WelchOptions& options) {
  const std::size_t hop = options.hop > 0 ? options.hop : options.frame - options.frame / 2;
  return {.framing = {options.frame, hop, true},
          .window = options.window,
          .detrend = options.detrend,
          .is_precise = options.is_precise};
}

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
        sums(engine, format, welch_frames(options)),
        transform(sums.transform()) {}

  AudioSpectrum average_of(Array<double> power, std::uint64_t frames, std::size_t frame) const {
    for (double& value : power) value /= static_cast<double>(frames);
    return {std::move(power),      format.rate, frame,        options.window,
            transform.samples(),   frames,      format.is_iq, format.is_iq ? format.centre_hz : 0,
            transform.is_precise()};
  }

  AudioSpectrum spectrum_of_clip() const {
    FrameOptions whole = welch_frames(options);
    whole.is_precise = transform.is_precise();
    return average_of(clip_power(engine, format, transform.waiting(), whole), 1, transform.samples());
  }

  void report_tail(const AudioSpectrum& average) const {
    const Array<double> waiting = transform.waiting();
    const std::size_t covered =
        std::min(waiting.shape()[0], framing.frame - std::min(framing.frame, framing.hop));
    const std::size_t count = waiting.shape()[0] - covered;
    const Array<double> tail(ArrayView{waiting.row(covered),
                                       ElementType::float64,
                                       {count - std::min(count, options.ringing), format.channels}});
    if (!holds_unheard_sound(engine, format, average, tail, options.detrend)) return;
    Listener(options).warn(
        {codes::sound_after_last_frame, "has sound in its last " + counted(count, "sample") + " (" +
                                            rounded(static_cast<double>(count) / format.rate, 3) +
                                            " s) that no whole frame of " + std::to_string(framing.frame) +
                                            " holds, so the spectrum lacks it"});
  }

  Engine& engine;
  SignalFormat format;
  WelchOptions options;
  Framing framing;
  PowerSums sums;
  FrameTransform& transform;
  /// Of the frames that `latest` has handed out.
  Array<double> total;
  std::uint64_t frames_in_total = 0;
};

WelchAverage::WelchAverage(Engine& engine, std::size_t channels, double rate, const WelchOptions& options)
    : WelchAverage(engine, SignalFormat{channels, rate}, options) {}

WelchAverage::WelchAverage(Engine& engine, const SignalFormat& format, const WelchOptions& options)
    : state_(std::make_unique<State>(engine, format, options)) {}

WelchAverage::~WelchAverage() = default;

void WelchAverage::add(const ArrayView& block) { state_->transform.add(block); }

std::optional<AudioSpectrum> WelchAverage::latest() {
  State& state = *state_;
  state.transform.flush();
  if (state.transform.frames() == 0 && state.transform.samples() > 0) return state.spectrum_of_clip();
  const std::uint64_t frames =
      state.transform.frames() - std::exchange(state.frames_in_total, state.transform.frames());
  if (frames == 0) return std::nullopt;
  Array<double> recent = state.sums.take();
  add_scaled(state.total, recent);
  return state.average_of(std::move(recent), frames, state.framing.frame);
}

AudioSpectrum WelchAverage::finish() {
  State& state = *state_;
  state.transform.finish();
  state.transform.require_signal();
  if (state.transform.frames() == 0) return state.spectrum_of_clip();
  add_scaled(state.total, state.sums.take());
  AudioSpectrum average =
      state.average_of(std::move(state.total), state.transform.frames(), state.framing.frame);
  if (Listener(state.options)) state.report_tail(average);
  return average;
}

double bytes_needed(const Engine& engine, const WelchOptions& options, const SignalFormat& format,
                    std::optional<std::uint64_t> frames) {
  const FrameOptions each = welch_frames(options);
  const std::uint64_t samples = frames.value_or(long_stream);
  const std::size_t frame = std::min<std::uint64_t>(options.frame, samples);
  // A clip, or what the frames leave at an end, is transformed alone. The average is held beside it.
  const double average = static_cast<double>(format.channels) * static_cast<double>(frame) * sizeof(double);
  return PowerSums::bytes_for(engine, format, each, samples) + clip_power_bytes(engine, format, frame, each) +
         average;
}

}  // namespace phasor

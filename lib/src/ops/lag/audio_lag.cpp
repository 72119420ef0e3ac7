#include <algorithm>
#include <cmath>

#include "core/listener.hpp"
#include "core/thread_pool.hpp"
#include "ops/fft/planes.hpp"
#include "ops/lag/audio_match.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// Leaves room for the sums of the longest transform.
constexpr double lag_headroom = 1e12;
/// A lag this near a whole number is one, as far as it can be measured.
constexpr double whole_lag_tolerance = 1e-3;
constexpr double widest_rate_ratio = 1e4;

std::size_t channels_of_signal(const ArrayView& signal) {
  require_samples(signal);
  if (signal.shape.size() > 2)
    throw Error(ErrorKind::usage, "a signal is [channels, samples], not " + format_shape(signal.shape));
  return signal.shape.size() == 2 ? signal.shape[0] : 1;
}

Array<float> downsampled(Engine& engine, Sound sound, double step) {
  Array<float> out({static_cast<std::size_t>(std::ceil(static_cast<double>(sound.size()) / step))});
  resample_on_threads<float>(engine, {sound_kernel, step}, sound, 0, out);
  return out;
}

/// `step` is the number of a's own samples in one of the match's.
void report_changes(const AudioMatch& match, double step, const AudioLagOptions& options) {
  const std::vector<LagChange>& changes = match.changes;
  const bool creeps = changes.empty() && std::abs(match.creep) > 1;
  if ((changes.size() > 1 || creeps) && !options.drift) {
    double least = 0;
    double most = 0;
    for (const LagChange& change : changes) {
      least = std::min(least, change.by);
      most = std::max(most, change.by);
    }
    const double spread = step * (creeps ? round_to_places(std::abs(match.creep), 1) : most - least);
    return Listener(options).warn(
        {codes::lag_keeps_changing,
         "the lag keeps changing, by " + rounded(spread) + " samples or more, so no one lag fits"});
  }
  for (const LagChange& change : changes) {
    const double samples = step * (change.is_later ? change.by : -change.by);
    const double at = static_cast<double>(options.first_sample) + step * static_cast<double>(change.at);
    const std::string time = options.rate > 0 ? rounded(round_to_places(at / options.rate, 3), 12) + "s"
                                              : rounded(std::round(at), 16) + "smp";
    Listener(options).warn({codes::lag_jumps,
                            "the lag jumps by " + rounded(samples, 8) + " samples at " + time +
                                " in A, as after a dropout, and the result is right only " +
                                (change.is_later ? "before" : "after") + " that",
                            {{"time", time}}});
  }
}

AudioLag lag_at_one_rate(Engine& engine, Sound a, Sound b, double step, const AudioLagOptions& options) {
  const LagRange range{-options.max_lag / step, options.max_lag / step};
  const std::optional<AudioMatch> drifting =
      options.drift ? find_drifting_lag(engine, a, b, range.latest) : std::nullopt;
  AudioMatch match = drifting ? *drifting : match_whole_samples(engine, a, b, range);
  if (!drifting) refine_and_test(engine, a, b, range, match);
  AudioLag lag = match.lag;
  lag.samples *= step;
  report_changes(match, step, options);
  if (lag.confidence < doubtful_confidence) {
    if (match.refusal) Listener(options).warn(*match.refusal);
    Listener(options).warn(
        {options.drift ? codes::doubtful_despite_drift : codes::doubtful_audio_lag,
         "the match is doubtful: the inputs are unrelated or featureless, or another lag fits nearly "
         "as well"});
  } else if (options.drift && !drifting) {
    Listener(options).warn(
        "the drift is taken as 0, since measuring it needs shared sound in two places or more");
  }
  return lag;
}

template <class T>
Array<T> aligned(Engine& engine, const ArrayView& b, double first, double step, int polarity,
                 std::size_t length) {
  const std::size_t channels = channels_of_signal(b);
  const std::size_t size = b.size() / channels;
  Array<T> out(b.shape.size() == 2 ? Shape{channels, length} : Shape{length});
  const bool is_whole =
      std::abs(first - std::round(first)) + std::abs(step - 1) * static_cast<double>(length) <
      whole_lag_tolerance;
  const auto resampler = is_whole ? std::nullopt : std::optional(Resampler<T>(sound_kernel, step));
  Array<T> converted_line({b.as<T>() != nullptr ? 0 : size});
  for (std::size_t channel = 0; channel < channels; ++channel) {
    if (b.as<T>() == nullptr) b.read(channel * size, size, converted_line.data());
    const std::span line(b.as<T>() != nullptr ? b.as<T>() + channel * size : converted_line.data(), size);
    const std::span row(out.row(channel), length);
    resampler ? resample_on_threads<T>(engine, *resampler, line, first, row)
              : Shifter<T>(sound_kernel, -std::round(first)).run(line, row, Border::silence);
    // The kernel rings on beyond the ends, where b has nothing.
    for (std::size_t i = 0; i < length; ++i)
      row[i] =
          covers(first + static_cast<double>(i) * step, size) ? static_cast<T>(polarity) * row[i] + T{0} : 0;
  }
  return out;
}

}  // namespace

void check_rate_ratio(double ratio) {
  if (!(ratio > 0)) throw Error(ErrorKind::usage, "the ratio of two rates must be above 0");
  if (std::max(ratio, 1 / ratio) > widest_rate_ratio) {
    throw Error(ErrorKind::input, "the rates differ more than " + rounded(widest_rate_ratio, 8) +
                                      " times; check that both are right");
  }
}

MonoSound::MonoSound(const ArrayView& signal) {
  const bool is_column = signal.shape.size() == 2 && signal.shape[1] == 1 && signal.size() > 0;
  const std::size_t channels = is_column ? 1 : channels_of_signal(signal);
  const std::size_t size = signal.size() / channels;
  const float* floats = signal.as<float>();
  constexpr auto limit = static_cast<float>(std::numeric_limits<float>::max() / lag_headroom);
  if (floats == nullptr || find_beyond(floats, signal.size(), limit) < signal.size())
    require_float_range(signal, lag_headroom);
  if (floats != nullptr && channels == 1) {
    samples_ = {floats, size};
    return;
  }
  owned_ = Array<float>({size}, 0);
  samples_ = owned_;
  std::vector<float> run(std::min<std::size_t>(size, 4096));
  for (std::size_t first = 0; first < size; first += run.size()) {
    const std::size_t count = std::min(run.size(), size - first);
    for (std::size_t channel = 0; channel < channels; ++channel) {
      signal.read(channel * size + first, count, run.data());
      for (std::size_t i = 0; i < count; ++i) owned_[first + i] += run[i] / static_cast<float>(channels);
    }
  }
}

template <class T>
void resample_on_threads(Engine& engine, const Resampler<T>& resampler, std::span<const T> line, double first,
                         std::span<T> out) {
  engine.pool().for_ranges(
      out.size(), 16 * ThreadPool::grain_for(resampler.taps()), [&](std::size_t begin, std::size_t end) {
        resampler.run(line, first, out.subspan(begin, end - begin), Border::silence, begin);
      });
}
template void resample_on_threads(Engine&, const Resampler<float>&, Sound, double, std::span<float>);

AudioLag measure_audio_lag(Engine& engine, const ArrayView& a, const ArrayView& b,
                           const AudioLagOptions& options) {
  if (!(options.max_lag >= 0)) throw Error(ErrorKind::usage, "the largest lag cannot be negative");
  const double ratio = options.rate_ratio;
  check_rate_ratio(ratio);
  const MonoSound mono_a(a);
  const MonoSound mono_b(b);
  if (ratio == 1) return lag_at_one_rate(engine, mono_a.samples(), mono_b.samples(), 1, options);
  // The two share only the band of the slower one, so the faster one comes down to it.
  if (ratio > 1)
    return lag_at_one_rate(engine, mono_a.samples(), downsampled(engine, mono_b.samples(), ratio), 1,
                           options);
  return lag_at_one_rate(engine, downsampled(engine, mono_a.samples(), 1 / ratio), mono_b.samples(),
                         1 / ratio, options);
}

double bytes_needed(const Engine& engine, const AudioLagOptions& options, const Shape& a, const Shape& b) {
  const double ratio = options.rate_ratio;
  check_rate_ratio(ratio);
  const auto length_of = [](const Shape& shape) {
    return shape.empty() ? 1 : static_cast<double>(shape.back());
  };
  const auto mix_of = [&](const Shape& shape) {
    return shape.size() == 2 && shape[0] > 1 ? length_of(shape) : 0;
  };
  // At the lower of the two rates.
  const double slow_a = length_of(a) * std::min(1.0, ratio);
  const double slow_b = length_of(b) / std::max(1.0, ratio);
  const double copies = mix_of(a) + mix_of(b) + (ratio < 1 ? slow_a : 0) + (ratio > 1 ? slow_b : 0);
  return sizeof(float) * copies + (options.drift ? drift_bytes(engine, slow_b) : 0) +
         match_bytes(engine, std::min(slow_a + slow_b, std::max(slow_a, slow_b) + options.max_lag));
}

AnyArray align_audio(Engine& engine, const ArrayView& b, const AudioLag& lag, std::size_t length,
                     double rate_ratio) {
  check_rate_ratio(rate_ratio);
  const double first = lag.samples * rate_ratio;
  if (!(std::abs(first) < 0x1p52 && std::abs(lag.drift_ppm) < 1e6 / 2) || std::abs(lag.polarity) != 1)
    throw Error(ErrorKind::usage, "the lag, its drift or its polarity is out of range");
  require_finite(b);
  const double step = (1 + lag.drift_ppm / 1e6) * rate_ratio;
  if (fits_float32(b.type)) return aligned<float>(engine, b, first, step, lag.polarity, length);
  return aligned<double>(engine, b, first, step, lag.polarity, length);
}

}  // namespace phasor

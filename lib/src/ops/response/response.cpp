#include "phasor/response.hpp"

#include <algorithm>
#include <cmath>

#include "core/listener.hpp"
#include "dsp/octave_smoothing.hpp"
#include "ops/lag/audio_match.hpp"
#include "ops/response/checked_average.hpp"
#include "ops/response/impulse.hpp"
#include "ops/response/signal_pair.hpp"
#include "phasor/stream.hpp"
#include "phasor/text.hpp"
#include "phasor/units.hpp"

namespace phasor {
namespace {

/// The stretch in which the latency is sought, and its bounds in samples.
constexpr double latency_search_s = 30;
constexpr double shortest_latency_search = 1 << 16;
constexpr double longest_latency_search = 1 << 21;
constexpr std::size_t response_block = 1 << 14;
/// Unrelated signals have a coherence of about 1 over the frames.
constexpr std::uint64_t fewest_response_frames = 4;
constexpr std::size_t whole_stream = std::numeric_limits<std::size_t>::max();

/// A clip too short to stand out from chance can still match this well.
constexpr double clear_match_height = 0.5;

std::size_t latency_search_span(double rate, std::size_t frame) {
  const double wanted = std::clamp(latency_search_s * rate, shortest_latency_search, longest_latency_search);
  return std::max(static_cast<std::size_t>(wanted), 4 * frame);
}

void require_usable(const ResponseOptions& options, double rate) {
  if (!(rate > 0 && std::isfinite(rate))) throw Error(ErrorKind::usage, "a response needs a rate above 0");
  if (options.frame < 2 || options.frame > whole_stream / 8)
    throw Error(ErrorKind::usage, "the frame is out of range");
}

class ResponseMeter {
 public:
  ResponseMeter(Engine& engine, SignalPair& pair, double rate, const ResponseOptions& options)
      : engine_(engine), pair_(pair), options_(options), frame_(options.frame) {
    response_.rate = rate;
  }

  Response measure(bool holds_all) {
    const auto [a, b] = pair_.peek(holds_all ? whole_stream : 1);
    if (a.empty() || b.empty()) about(options_.names[a.empty() ? 0 : 1], [] { require_samples({}); });
    response_.latency = options_.latency ? *options_.latency : find_latency(holds_all);
    if (std::abs(static_cast<double>(response_.latency)) > 0x1p53) fail_beyond_end();
    if (options_.impulse) find_impulse(a, b);
    pair_.drop(response_.latency < 0 ? SignalPair::a : SignalPair::b, std::abs(response_.latency));
    average_the_rest();
    describe(average_->finish());
    return std::move(response_);
  }

 private:
  [[noreturn]] void fail_beyond_end() const {
    throw Error(ErrorKind::input, codes::latency_beyond_end,
                "a latency of " + rounded(static_cast<double>(response_.latency), 16) +
                    " samples leaves nothing to compare");
  }

  /// Slides along until the signals match. What it passes is averaged as if there were no latency.
  std::int64_t find_latency(bool holds_all) {
    const std::size_t span = holds_all ? whole_stream : latency_search_span(response_.rate, frame_);
    for (std::uint64_t passed = 0;; passed += span / 2) {
      const auto [a, b] = pair_.peek(span);
      const AudioMatch match = match_whole_samples(engine_, a, b, {-HUGE_VAL, HUGE_VAL});
      if (match.significance >= beyond_chance || match.height > clear_match_height) {
        const auto latency = static_cast<std::int64_t>(match.lag.samples);
        if (latency != 0) report_latency(latency, passed);
        if (latency != 0) average_.reset();
        return latency;
      }
      if (a.size() < span || b.size() < span) break;
      add(a.first(span / 2), b.first(span / 2));
    }
    Listener(options_).warn(
        {codes::no_latency_found, "the signals match at no latency that was tried, so none is taken out"});
    signals_match_ = false;
    return 0;
  }

  void report_latency(std::int64_t latency, std::uint64_t passed) const {
    std::string text = "a latency of " + std::to_string(latency) +
                       (std::abs(latency) == 1 ? " sample (" : " samples (") +
                       rounded(1e3 * static_cast<double>(latency) / response_.rate, 6) + " ms) is taken out";
    if (passed > 0)
      text += ", and the first " + rounded(static_cast<double>(passed) / response_.rate) +
              " s, where nothing matches";
    Listener(options_).note({codes::latency_taken_out, text});
  }

  void add(Sound a, Sound b) {
    if (!average_) average_.emplace(engine_, frame_, response_.rate, options_);
    average_->add(a, b);
    pair_.drop(SignalPair::a, a.size());
    pair_.drop(SignalPair::b, b.size());
  }

  void average_the_rest() {
    if (!average_) {
      const auto [a, b] = pair_.peek(frame_);
      if (a.empty() || b.empty()) fail_beyond_end();
      frame_ = std::min(a.size(), b.size());
    }
    while (true) {
      const auto [a, b] = pair_.peek(response_block);
      const std::size_t count = std::min(a.size(), b.size());
      if (count == 0) break;
      add(a.first(count), b.first(count));
    }
    // If b goes on, then a was played into silence, and its end, such as the top of a sweep, needs frames
    // too.
    const Sound after = response_.latency >= 0 ? pair_.peek(SignalPair::b, frame_) : Sound();
    if (!after.empty()) average_->add(std::vector<float>(after.size()), after);
  }

  void find_impulse(Sound a, Sound b) {
    if (response_.latency >= std::ssize(b) || -response_.latency >= std::ssize(a)) fail_beyond_end();
    Impulse impulse =
        fit_impulse(engine_, a, b, response_.latency, std::min(frame_, std::max(a.size(), b.size())));
    response_.impulse = std::move(impulse.taps);
    response_.impulse_start = impulse.start;
    if (impulse.start < 0) {
      Listener(options_).warn("B comes before A, so the impulse response starts " +
                              counted(-impulse.start, "sample") + " before time 0");
    } else if (impulse.is_cut_at_start) {
      Listener(options_).warn(
          {codes::response_before_zero, "part of the impulse response lies before time 0, and is left out"});
    }
  }

  void report_doubt(const std::vector<CrossBin>& bins) {
    const Listener listener(options_);
    const std::string few =
        "holds only " + counted(response_.frames, "frame") + ", so the coherence says little";
    // One frame with no window is how a blow is measured.
    if (response_.frames == 1 && options_.window == Window::none) return listener.note(few);
    if (response_.frames < fewest_response_frames) return listener.warn({codes::few_response_frames, few});
    if (!signals_match_) return;
    if (const std::optional<Message> doubt = average_->doubt(bins)) listener.warn(*doubt);
  }

  /// Returns the part of b's power that a explains, in each bin.
  std::vector<double> smooth(std::vector<CrossBin>& bins) {
    const auto means_of = [&](const auto& get) {
      std::vector<std::decay_t<std::invoke_result_t<decltype(get), CrossBin>>> values;
      values.reserve(bins.size());
      for (const CrossBin& bin : bins) values.push_back(std::invoke(get, bin));
      return octave_means(std::span(std::as_const(values)), options_.smooth_per_octave);
    };
    const auto cross = means_of(&CrossBin::cross);
    const auto power_a = means_of(&CrossBin::power_a);
    const auto power_b = means_of(&CrossBin::power_b);
    auto explained = means_of(&CrossBin::explained_power);
    response_.mean_coherence = means_of(&CrossBin::coherence);
    response_.smoothed_per_octave = options_.smooth_per_octave;
    for (std::size_t k = 0; k < bins.size(); ++k) bins[k] = {cross[k], power_a[k], power_b[k]};
    return explained;
  }

  void describe(std::vector<CrossBin> bins) {
    if (std::ranges::all_of(bins, [](const CrossBin& bin) { return bin.power_a == 0; }))
      throw Error(ErrorKind::input, "A is silent, so it shows no response; give the signal that went in as A",
                  options_.names[0]);
    response_.frames = average_->frames();
    report_doubt(bins);
    const std::vector<double> explained =
        options_.smooth_per_octave != 0 ? smooth(bins) : std::vector<double>();
    response_.frequencies = Sampling{response_.rate}.half_spectrum(frame_);
    const auto turn = [&](std::size_t from) {
      return std::arg(bins[from + 1].cross * std::conj(bins[from].cross));
    };
    for (std::size_t k = 0; k < bins.size(); ++k) {
      const CrossBin& bin = bins[k];
      const double power_gain =
          explained.empty() ? power_of(bin.cross / bin.power_a) : explained[k] / bin.power_a;
      response_.gain_db.push_back(bin.power_a > 0 ? power_to_db(power_gain) : lowest_db);
      const double phase =
          std::arg(bin.cross + std::complex(0.0, 0.0)) * degrees_per_radian;  // -0 would give -180
      response_.phase_deg.push_back(phase);
      response_.coherence.push_back(bin.coherence());
      const bool has_below = k > 0;
      const bool has_above = k + 1 < bins.size();
      const double slope =
          ((has_below ? turn(k - 1) : 0) + (has_above ? turn(k) : 0)) / (has_below && has_above ? 2 : 1);
      response_.group_delay_ms.push_back(0 - 1e3 * slope / (2 * pi * response_.frequencies.step()));
    }
  }

  Engine& engine_;
  SignalPair& pair_;
  const ResponseOptions& options_;
  std::size_t frame_;
  bool signals_match_ = true;
  std::optional<CheckedAverage> average_;
  Response response_;
};

BlockSource as_one_block(ArrayView signal) {
  return [signal]() mutable { return std::exchange(signal, {}); };
}

/// b on a's clock. Its first sample stays where it is, and so does the latency at the start.
Array<float> without_drift(Engine& engine, Sound a, Sound b, const Listener& listener) {
  const std::optional<AudioMatch> match = find_drifting_lag(engine, a, b, HUGE_VAL);
  if (!match) {
    listener.warn("the drift is taken as 0, since measuring it needs shared sound in two places or more");
    return Array<float>(ArrayView{b.data(), ElementType::float32, {b.size()}});
  }
  listener.note("a drift of " + rounded(round_to_places(match->lag.drift_ppm, 3), 7) + " ppm is taken out");
  const double step = 1 + match->lag.drift_ppm / 1e6;
  Array<float> stretched({static_cast<std::size_t>(std::ceil(static_cast<double>(b.size()) / step))});
  resample_on_threads<float>(engine, {sound_kernel, step}, b, 0, stretched);
  return stretched;
}

Response measure_pair(Engine& engine, const BlockSource& first, const BlockSource* second, double rate,
                      const ResponseOptions& options, bool holds_all) {
  require_usable(options, rate);
  const double step = options.rate_of_b == 0 ? 1 : options.rate_of_b / rate;
  check_rate_ratio(step);
  if (options.impulse && options.expected_samples > 0)
    require_memory(bytes_needed(engine, options, {.rate = rate}, options.expected_samples / 2));
  SignalPair pair(first, second, step, options.names);
  if (!options.drift) return ResponseMeter(engine, pair, rate, options).measure(holds_all || options.impulse);
  const auto [a, b] = pair.peek(whole_stream);
  const Array<float> stretched = without_drift(engine, a, b, Listener(options));
  const BlockSource from_a = as_one_block({a.data(), ElementType::float32, {a.size()}});
  const BlockSource from_b = as_one_block(stretched);
  SignalPair on_one_clock(from_a, &from_b, 1, options.names);
  return ResponseMeter(engine, on_one_clock, rate, options).measure(true);
}

}  // namespace

Response measure_response(Engine& engine, const ArrayView& a, const ArrayView& b, double rate,
                          const ResponseOptions& options) {
  const BlockSource second = as_one_block(b);
  return measure_pair(engine, as_one_block(a), &second, rate, options, true);
}

Response measure_streamed_response(Engine& engine, const BlockSource& a, const BlockSource& b, double rate,
                                   const ResponseOptions& options) {
  return measure_pair(engine, a, &b, rate, options, false);
}

Response measure_streamed_response(Engine& engine, const BlockSource& a_and_b, double rate,
                                   const ResponseOptions& options) {
  return measure_pair(engine, a_and_b, nullptr, rate, options, false);
}

double bytes_needed(const Engine& engine, const ResponseOptions& options, const SignalFormat& format,
                    std::optional<std::uint64_t> frames) {
  require_usable(options, format.rate);
  const bool holds_all = options.impulse || options.drift;
  const std::uint64_t samples = frames.value_or(holds_all ? 0 : long_stream);
  const std::size_t frame = std::clamp<std::uint64_t>(samples, 2, options.frame);
  const std::size_t ahead =
      options.latency ? frame + response_block : latency_search_span(format.rate, frame);
  const double held = 2 * static_cast<double>(holds_all ? samples : std::min<std::uint64_t>(samples, ahead));
  const double buffers = (options.drift ? 2 : 1) * StreamBuffer::headroom * sizeof(float) * held;
  const double search = options.latency && !options.drift ? 0 : match_bytes(engine, held);
  return buffers + (options.drift ? drift_bytes(engine, held / 2) : 0) +
         CheckedAverage::bytes_for(engine, frame, format.rate, options, samples) +
         std::max(search, options.impulse ? impulse_bytes_per_sample * held : 0);
}

}  // namespace phasor

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/thread_pool.hpp"
#include "dsp/sums.hpp"
#include "ops/lag/audio_match.hpp"
#include "ops/lag/lag_line.hpp"

// Drift smears the correlation of two whole recordings, but hardly that of a short probe. One probe, sought
// in all of b, anchors the search. Probes all along the overlap then give points for a line, and give better
// ones once b has been stretched by that line. Last, all of b is stretched and matched, which settles the
// lag, the polarity and the confidence.
namespace phasor {
namespace {

/// A little over the stated limit, since a line through two rough points is steeper than the truth.
constexpr double steepest_drift = 1.2 * most_drift_ppm / 1e6;
/// At 100 ppm the usual probe is smeared by three samples. Shorter ones suit more drift, and longer ones
/// noise.
constexpr std::size_t usual_probe = 32768;
constexpr std::size_t shortest_probe = 256;
constexpr std::size_t probe_length_step = 8;
constexpr std::size_t most_probes = 32;
constexpr std::size_t anchor_tries = 5;
/// Points lie within this many samples of their line, and as far again as a warming clock wanders.
constexpr double point_tolerance = 2;
constexpr double clock_wander = 0.5e-6;
/// Two sure probes, or many faint ones.
constexpr double enough_votes = 1.5;
constexpr int stretched_rounds = 2;

double real_of(std::size_t count) { return static_cast<double>(count); }

double vote_for(const AudioMatch& match) {
  constexpr double by_chance = 4.5;
  constexpr double faintest = 0.1;
  return faintest +
         std::clamp((match.significance - by_chance) / (2 * (beyond_chance - by_chance)), 0.0, 1.0);
}

/// Where the liveliest probe starts in each of `count` equal parts of [begin, end).
std::vector<std::size_t> liveliest_probes(Engine& engine, Sound a, std::size_t begin, std::size_t end,
                                          std::size_t probe, std::size_t count) {
  std::vector<std::size_t> starts(std::min(count, (end - begin) / probe));
  engine.pool().for_ranges(starts.size(), 1, [&](std::size_t part, std::size_t) {
    const std::size_t part_size = (end - begin) / starts.size();
    double liveliest = -1;
    for (std::size_t offset = 0; offset + probe <= part_size; offset += probe / 2) {
      // Differences, so that rumble does not count.
      const float* run = &a[begin + part * part_size + offset];
      const auto life =
          sum_in_lanes(probe - 1, [run](std::size_t i) { return std::abs(run[i + 1] - run[i]); });
      if (life <= liveliest) continue;
      liveliest = life;
      starts[part] = run - a.data();
    }
  });
  return starts;
}

class DriftSearch {
 public:
  DriftSearch(Engine& engine, Sound a, Sound b, double max_lag)
      : engine_(engine), a_(a), b_(b), max_lag_(max_lag) {}

  /// Tries anchors with probes of this length. True once the answer is beyond doubt.
  bool try_probes(std::size_t probe) {
    const auto starts = liveliest_probes(engine_, a_, 0, a_.size(), probe, anchor_tries);
    return std::ranges::any_of(starts, [&](std::size_t start) {
      const AudioMatch anchor = seek(start, probe, 0, max_lag_ + steepest_drift * real_of(start + probe));
      return anchor.significance >= beyond_chance && follow(anchor.lag.samples, probe);
    });
  }

  /// Follows the lag through the overlap, from one that holds somewhere in it.
  bool follow(double anchor, std::size_t probe) {
    const double begin = std::max(0.0, -anchor);
    const double end = std::max(begin, std::min(real_of(a_.size()), real_of(b_.size()) - anchor));
    const auto starts = liveliest_probes(engine_, a_, static_cast<std::size_t>(begin),
                                         static_cast<std::size_t>(end), probe, most_probes);
    const double tolerance = point_tolerance + clock_wander * (end - begin);
    std::vector<LagPoint> points(starts.size());
    engine_.pool().for_ranges(starts.size(), 1, [&](std::size_t i, std::size_t) {
      const AudioMatch match = seek(starts[i], probe, anchor, steepest_drift * (end - begin) + 8 * tolerance);
      points[i] = {real_of(starts[i] + probe / 2), match.lag.samples, match.height > 0 ? vote_for(match) : 0};
    });
    LagAgreement agreement = fit(points, tolerance, real_of(probe) / 2);
    for (int round = 0; round < stretched_rounds && agreement.votes >= enough_votes; ++round) {
      const LagLine line = agreement.line;
      const Resampler<float> stretcher(sound_kernel, 1 + line.slope);
      const auto radius =
          static_cast<std::size_t>(64 + 2 * tolerance + std::abs(line.slope) * real_of(probe));
      engine_.pool().for_ranges(starts.size(), 1, [&](std::size_t i, std::size_t) {
        points[i] = measure_stretched(stretcher, line, starts[i], probe, radius);
      });
      agreement = fit(points, tolerance, 0);
    }
    if (agreement.votes < enough_votes) return false;
    const AudioMatch match = match_stretched(agreement.line);
    if (best_ && match.height <= best_->height) return false;
    best_ = match;
    return match.lag.confidence >= doubtful_confidence || 4 * agreement.points >= 3 * points.size();
  }

  std::optional<AudioLag> best() const { return best_ ? std::optional(best_->lag) : std::nullopt; }

 private:
  static LagAgreement fit(std::vector<LagPoint> points, double tolerance, double blur) {
    std::erase_if(points, [](const LagPoint& point) { return point.vote == 0; });
    return fit_lag_line(points, steepest_drift, tolerance, blur);
  }

  /// The most significant whole lag of a probe, within `radius` of `centre`. A long b is searched in pieces,
  /// so that a loud one does not drown the others.
  AudioMatch seek(std::size_t start, std::size_t probe, double centre, double radius) const {
    const auto place = [&](double lag) {
      return static_cast<std::size_t>(std::clamp(real_of(start) + lag, 0.0, real_of(b_.size())));
    };
    const std::size_t begin = place(centre - radius);
    const std::size_t end = place(centre + radius + real_of(probe));
    const std::size_t step = std::max(8 * probe, 4 * usual_probe);
    std::vector<AudioMatch> matches(divide_up(end - begin, step) + 1);
    engine_.pool().for_ranges(end - begin, step, [&](std::size_t offset, std::size_t) {
      const std::size_t first = begin + offset;
      const double shift = real_of(first) - real_of(start);
      AudioMatch& match = matches[offset / step];
      match = match_whole_samples(engine_, a_.subspan(start, probe),
                                  b_.subspan(first, std::min(step + probe, end - first)),
                                  {centre - radius - shift, centre + radius - shift});
      match.lag.samples += shift;
    });
    return std::ranges::max(matches, {}, &AudioMatch::significance);
  }

  LagPoint measure_stretched(const Resampler<float>& stretcher, const LagLine& line, std::size_t start,
                             std::size_t probe, std::size_t radius) const {
    Array<float> stretched({probe + 2 * radius});
    const double first = real_of(start) - real_of(radius);
    stretcher.run(b_, first + line.at(first), stretched, Border::silence);
    const LagRange range{0, 2 * real_of(radius)};
    AudioMatch match = match_whole_samples(engine_, a_.subspan(start, probe), stretched, range);
    if (match.height == 0) return {};
    refine_lag(engine_, a_.subspan(start, probe), stretched, range, match.lag);
    const double time = real_of(start + probe / 2);
    return {time, line.at(time) + (match.lag.samples - real_of(radius)) * (1 + line.slope), vote_for(match)};
  }

  AudioMatch match_stretched(const LagLine& line) const {
    const double step = 1 + line.slope;
    // The line's own lag becomes a whole one.
    const double first = line.start - std::round(line.start / step) * step;
    Array<float> stretched({static_cast<std::size_t>(std::ceil(real_of(b_.size()) / step))});
    resample_on_threads<float>(engine_, {sound_kernel, step}, b_, first, stretched);
    const LagRange range{(-max_lag_ - first) / step, (max_lag_ - first) / step};
    AudioMatch match = match_whole_samples(engine_, a_, stretched, range);
    refine_lag(engine_, a_, stretched, range, match.lag);
    match.lag.samples = first + match.lag.samples * step;
    match.lag.drift_ppm = 1e6 * line.slope;
    return match;
  }

  Engine& engine_;
  Sound a_;
  Sound b_;
  double max_lag_;
  std::optional<AudioMatch> best_;
};

}  // namespace

std::optional<AudioLag> find_drifting_lag(Engine& engine, Sound a, Sound b, double max_lag) {
  const std::size_t shorter = std::min(a.size(), b.size());
  const std::size_t usual =
      std::clamp(std::bit_floor(shorter / (most_probes / 2)), shortest_probe, usual_probe);
  std::vector<std::size_t> probes{usual, std::min(usual * probe_length_step, std::bit_floor(shorter / 4)),
                                  usual / probe_length_step};
  std::erase_if(probes, [&](std::size_t probe) { return probe < shortest_probe || 2 * probe > shorter; });
  if (probes.empty()) return std::nullopt;
  DriftSearch search(engine, a, b, max_lag);
  if (std::ranges::any_of(probes, [&](std::size_t probe) { return search.try_probes(probe); }))
    return search.best();
  // The anchors may all have missed a short overlap, or the sound may be too faint for one probe.
  const AudioMatch whole = match_whole_samples(engine, a, b, {-max_lag, max_lag});
  for (const std::size_t probe : probes) {
    if (whole.height == 0 || search.follow(whole.lag.samples, probe)) break;
  }
  return search.best();
}

}  // namespace phasor

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <vector>

#include "core/numeric.hpp"
#include "core/thread_pool.hpp"
#include "dsp/sums.hpp"
#include "ops/lag/audio_match.hpp"

// Drift smears the correlation of two whole recordings, but hardly that of a short probe. One probe, sought
// in all of b, anchors the search. Probes all along the overlap then give points for a line, and give better
// ones once b has been stretched by that line. Last, all of b is stretched and matched, which settles the
// lag, the polarity and the confidence.
namespace phasor {
namespace {

/// A lag that grows steadily.
struct LagLine {
  double start = 0;
  double slope = 0;

  double at(double time) const { return start + slope * time; }
};

/// The lag that one short stretch gave.
struct LagPoint {
  double time = 0;
  double lag = 0;
  /// From near 0, for what chance could give, to about 1.
  double vote = 0;
};

struct LagAgreement {
  LagLine line;
  /// Of the points on the line.
  double votes = 0;
  std::size_t points = 0;
};

/// Least squares that are reweighted by Cauchy's loss, so that a point on an echo counts for little.
LagLine reweighted_fit(const std::vector<LagPoint>& points, LagLine line) {
  constexpr int rounds = 8;
  constexpr double scale_per_median = 3.5;  // Cauchy's usual 2.385 standard deviations
  constexpr double above_median = 0.6;      // of three points, two fit any line
  constexpr double finest_scale = 0.01;
  for (int round = 0; round < rounds; ++round) {
    std::vector<double> misses;
    misses.reserve(points.size());
    for (const LagPoint& point : points) misses.push_back(std::abs(point.lag - line.at(point.time)));
    const double scale = std::max(finest_scale, scale_per_median * percentile(misses, above_median));
    const auto sum = [&](const auto& term) {
      double total = 0;
      for (std::size_t i = 0; i < points.size(); ++i)
        total += points[i].vote / (1 + square(misses[i] / scale)) * term(points[i]);
      return total;
    };
    const double weight = sum([](const LagPoint&) { return 1.0; });
    const double time = sum([](const LagPoint& point) { return point.time; }) / weight;
    const double lag = sum([](const LagPoint& point) { return point.lag; }) / weight;
    line.slope = sum([&](const LagPoint& point) { return (point.time - time) * (point.lag - lag); }) /
                 sum([&](const LagPoint& point) { return square(point.time - time); });
    line.start = lag - line.slope * time;
  }
  return line;
}

/// The line that most of the votes lie on, however many points are wild. A point may be `tolerance` off, and
/// further by what the slope gives over `blur` samples.
/// Every pair of points proposes a line: Fischler and Bolles, "Random sample consensus", 1981, without
/// chance.
LagAgreement fit_lag_line(const std::vector<LagPoint>& points, double steepest, double tolerance,
                          double blur) {
  LagAgreement best;
  std::vector<LagPoint> best_points;
  for (auto first = points.begin(); first != points.end(); ++first) {
    for (auto second = first + 1; second != points.end(); ++second) {
      const double slope = (second->lag - first->lag) / (second->time - first->time);
      if (!(std::abs(slope) <= steepest)) continue;
      LagAgreement agreement{{first->lag - slope * first->time, slope}};
      std::vector<LagPoint> near;
      for (const LagPoint& point : points) {
        if (std::abs(point.lag - agreement.line.at(point.time)) > tolerance + std::abs(slope) * blur)
          continue;
        near.push_back(point);
        agreement.votes += point.vote;
      }
      if (agreement.votes <= best.votes) continue;
      best = agreement;
      best_points = std::move(near);
    }
  }
  best.points = best_points.size();
  if (best.points > 2) best.line = reweighted_fit(best_points, best.line);
  return best;
}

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
/// A probe is sought this many tolerances beyond the steepest drift, and then this many samples around its
/// line.
constexpr double searched_tolerances = 8;
constexpr double least_stretched_radius = 64;
/// A line through this share of the probes stands even where echoes lower the confidence.
constexpr double convincing_share = 0.75;
/// The pieces of b in which a probe is sought.
constexpr std::size_t probes_per_piece = 8;
constexpr std::size_t shortest_piece = 4 * usual_probe;

double real_of(std::size_t count) { return static_cast<double>(count); }

double vote_for(const AudioMatch& match) {
  constexpr double by_chance = 4.5;
  constexpr double faintest = 0.1;
  return faintest +
         std::clamp((match.significance - by_chance) / (2 * (beyond_chance - by_chance)), 0.0, 1.0);
}

/// Where the loudest probe starts in each of `count` equal parts of [begin, end).
std::vector<std::size_t> loudest_probes(Engine& engine, Sound a, std::size_t begin, std::size_t end,
                                        std::size_t probe, std::size_t count) {
  std::vector<std::size_t> starts(std::min(count, (end - begin) / probe));
  engine.pool().for_ranges(starts.size(), 1, [&](std::size_t part, std::size_t) {
    const std::size_t part_size = (end - begin) / starts.size();
    double loudest = -1;
    for (std::size_t offset = 0; offset + probe <= part_size; offset += probe / 2) {
      // Differences, so that rumble does not count.
      const float* run = &a[begin + part * part_size + offset];
      const auto loudness =
          sum_in_lanes(probe - 1, [run](std::size_t i) { return std::abs(run[i + 1] - run[i]); });
      if (loudness <= loudest) continue;
      loudest = loudness;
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
    const auto starts = loudest_probes(engine_, a_, 0, a_.size(), probe, anchor_tries);
    return std::ranges::any_of(starts, [&](std::size_t start) {
      const AudioMatch anchor = seek(start, probe, 0, max_lag_ + steepest_drift * real_of(start + probe));
      return anchor.significance >= beyond_chance && follow(anchor.lag.samples, probe);
    });
  }

  /// Follows the lag through the overlap, from one that holds somewhere in it.
  bool follow(double anchor, std::size_t probe) {
    const double begin = std::max(0.0, -anchor);
    const double end = std::max(begin, std::min(real_of(a_.size()), real_of(b_.size()) - anchor));
    const auto starts = loudest_probes(engine_, a_, static_cast<std::size_t>(begin),
                                       static_cast<std::size_t>(end), probe, most_probes);
    const double tolerance = point_tolerance + clock_wander * (end - begin);
    std::vector<LagPoint> points(starts.size());
    engine_.pool().for_ranges(starts.size(), 1, [&](std::size_t i, std::size_t) {
      const AudioMatch match =
          seek(starts[i], probe, anchor, steepest_drift * (end - begin) + searched_tolerances * tolerance);
      points[i] = {real_of(starts[i] + probe / 2), match.lag.samples, match.height > 0 ? vote_for(match) : 0};
    });
    LagAgreement agreement = fit(points, tolerance, real_of(probe) / 2);
    for (int round = 0; round < stretched_rounds && agreement.votes >= enough_votes; ++round) {
      const LagLine line = agreement.line;
      const Resampler<float> stretcher(sound_kernel, 1 + line.slope);
      const auto radius = static_cast<std::size_t>(least_stretched_radius + 2 * tolerance +
                                                   std::abs(line.slope) * real_of(probe));
      engine_.pool().for_ranges(starts.size(), 1, [&](std::size_t i, std::size_t) {
        points[i] = measure_stretched(stretcher, line, starts[i], probe, radius);
      });
      agreement = fit(points, tolerance, 0);
    }
    if (agreement.votes < enough_votes) return false;
    const AudioMatch match = match_stretched(agreement.line);
    if (best_ && match.height <= best_->height) return false;
    best_ = match;
    return match.lag.confidence >= doubtful_confidence ||
           real_of(agreement.points) >= convincing_share * real_of(points.size());
  }

  const std::optional<AudioMatch>& best() const { return best_; }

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
    const std::size_t step = std::max(probes_per_piece * probe, shortest_piece);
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
    refine_and_test(engine_, a_, stretched, range, match);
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

double drift_bytes(const Engine& engine, double length_b) {
  // First each thread seeks a probe in a piece of b, and then all of b is stretched.
  const double piece = std::min(length_b, real_of((probes_per_piece + 2) * usual_probe));
  const double threads = std::min<double>(engine.pool().size(), most_probes);
  return std::max(threads * search_bytes(piece) - match_bytes(engine, length_b),
                  sizeof(float) * (1 + steepest_drift) * length_b);
}

std::optional<AudioMatch> find_drifting_lag(Engine& engine, Sound a, Sound b, double max_lag) {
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

#include "ops/lag/lag_line.hpp"

#include <cmath>

#include "core/numeric.hpp"

namespace phasor {
namespace {

/// Least squares that are reweighted by Cauchy's loss, so that a point on an echo counts for little.
LagLine reweighted_fit(const std::vector<LagPoint>& points, LagLine line) {
  constexpr int rounds = 8;
  constexpr double scale_per_median = 3.5;  // Cauchy's usual 2.385 standard deviations
  constexpr double finest_scale = 0.01;
  for (int round = 0; round < rounds; ++round) {
    std::vector<double> misses;
    misses.reserve(points.size());
    for (const LagPoint& point : points) misses.push_back(std::abs(point.lag - line.at(point.time)));
    const double scale = std::max(finest_scale, scale_per_median * percentile(misses, 0.6));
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

}  // namespace

// Every pair of points proposes a line: Fischler and Bolles, "Random sample consensus", 1981, without chance.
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

}  // namespace phasor

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "core/numeric.hpp"
#include "ops/polar/phase_grain.hpp"

namespace phasor {
namespace {

/// A phase that is known to within this share of a bin stays whole in its own.
constexpr double negligible_spread = 0.2;

/// The step of data that comes in steps, such as counts times a gain; 0 for other data. A drawn shape or a
/// ramp has only one difference, and its phases are exact, so both one step and two must occur.
double step_of_values(const ArrayView& values) {
  const std::size_t runs = std::clamp<std::size_t>(values.size() / 4096, 2, 16);  // small beside the job
  constexpr std::size_t fewest_values = 64;
  std::array<double, 256> run{};
  const std::size_t length = std::min(run.size(), values.size());
  if (length < fewest_values) return 0;
  std::vector<double> differences;
  differences.reserve(runs * length);
  for (std::size_t i = 0; i < runs; ++i) {
    values.read((values.size() - length) / (runs - 1) * i, length, run.data());
    for (std::size_t k = 1; k < length; ++k) {
      if (run[k] != run[k - 1]) differences.push_back(std::abs(run[k] - run[k - 1]));
    }
  }
  if (differences.empty()) return 0;
  const double step = std::ranges::min(differences);
  constexpr double tolerance = 0.05;
  const auto is_whole = [=](double difference) {
    const double steps = difference / step;
    return std::abs(steps - std::rint(steps)) < tolerance;
  };
  const auto is_two = [=](double difference) { return std::abs(difference / step - 2) < tolerance; };
  return std::ranges::all_of(differences, is_whole) && std::ranges::any_of(differences, is_two) ? step : 0;
}

/// Bins around a circle. Places and widths are counted in bins.
class CircularHistogram {
 public:
  explicit CircularHistogram(std::size_t bins)
      : bins_(static_cast<std::int64_t>(bins)),
        count_(static_cast<double>(bins)),
        weights_(bins),
        changes_(bins) {}

  void add(double place, double weight) { weights_[wrapped_bin(static_cast<std::int64_t>(place))] += weight; }

  /// Evenly over `width`, in constant time.
  void spread(double place, double width, double weight) {
    width = std::min(width, count_);
    const double density = weight / width;
    rise_at(place + count_ - width / 2, density);
    rise_at(place + count_ + width / 2, -density);
  }

  std::vector<double> finish() && {
    double density = everywhere_;
    for (std::size_t bin = 0; bin < weights_.size(); ++bin) {
      weights_[bin] = std::max(0.0, weights_[bin] + density);
      density += changes_[bin];
    }
    return std::move(weights_);
  }

 private:
  /// Raises the density from `place` on. Each turn already passed is a turn over which it is not raised.
  void rise_at(double place, double density) {
    const auto whole = static_cast<std::int64_t>(place);
    everywhere_ -= static_cast<double>(turns_before(whole)) * density;
    weights_[wrapped_bin(whole)] += density * (static_cast<double>(whole + 1) - place);
    changes_[wrapped_bin(whole)] += density;
  }

  /// A place lies within three turns, and comparing is much quicker than dividing.
  std::int64_t turns_before(std::int64_t bin) const {
    return (bin >= bins_ ? 1 : 0) + (bin >= 2 * bins_ ? 1 : 0);
  }
  std::size_t wrapped_bin(std::int64_t bin) const { return bin - turns_before(bin) * bins_; }

  std::int64_t bins_;
  double count_;

  std::vector<double> weights_;
  /// Of the density, after each bin.
  std::vector<double> changes_;
  double everywhere_ = 0;
};

}  // namespace

double phase_grain(const ArrayView& input, Lattice lattice, const PolarOptions& options, bool integer_phase) {
  if (!options.want_magnitude || !options.want_phase) return 0;
  const double per_radian = options.radians                                      ? 1
                            : integer_phase && options.range == PhaseRange::full ? 256 / (2 * pi)
                                                                                 : degrees_per_radian;
  return step_of_values(input) * (lattice == Lattice::gradients ? std::numbers::sqrt2 : 1) * per_radian;
}

std::vector<double> phase_histogram(const Polar& polar, std::size_t bins, double turn) {
  if (bins == 0 || !(turn > 0) || polar.magnitude.shape() != polar.phase.shape())
    throw Error(ErrorKind::usage, "a histogram needs bins, a turn, magnitudes and phases");
  require_memory(2 * static_cast<double>(bins) * sizeof(double));
  require_finite(polar.phase);
  CircularHistogram histogram(bins);
  const auto count = static_cast<double>(bins);
  const double grain = polar.grain * count / turn;
  std::vector<double> magnitudes(1024);
  std::vector<double> phases(1024);
  for (std::size_t start = 0; start < polar.phase.size(); start += phases.size()) {
    const std::size_t length = std::min(phases.size(), polar.phase.size() - start);
    polar.magnitude.view().read(start, length, magnitudes.data());
    polar.phase.view().read(start, length, phases.data());
    for (std::size_t i = 0; i < length; ++i) {
      const double phase = std::abs(phases[i]) < turn ? phases[i] : std::fmod(phases[i], turn);
      const double place = (phase + (phase < 0 ? turn : 0)) * count / turn;
      if (magnitudes[i] > 0 && grain > negligible_spread * magnitudes[i]) {
        histogram.spread(place, grain / magnitudes[i], magnitudes[i]);
      } else {
        histogram.add(place, magnitudes[i]);
      }
    }
  }
  return std::move(histogram).finish();
}

}  // namespace phasor

#include <algorithm>
#include <array>

#include "core/numeric.hpp"
#include "ops/registration/tiles.hpp"

namespace phasor::registration {
namespace {

constexpr std::size_t first_tile_count = 16;
/// Enough for a thousandth of a pixel in any image that can be matched at all.
constexpr std::size_t most_tiles = 4096;
constexpr int most_fit_rounds = 16;
/// What is known beforehand, in pixels. It holds a direction that stripes do not fix.
constexpr double prior_error = 2;
/// Phases tell the way to go for about this many pixels.
constexpr double longest_fit_step = 1.5;
/// A window can move by one pixel, and the two share the fraction.
constexpr double largest_window_fraction = 0.8;
/// In standard errors.
constexpr double significant_turn = 5;

using Vector4 = std::array<double, 4>;
using Matrix4 = std::array<Vector4, 4>;

/// Inverts the leading `size` rows and columns in place, by Gauss-Jordan. False unless positive definite.
bool invert_leading(Matrix4& matrix, std::size_t size) {
  for (std::size_t k = 0; k < size; ++k) {
    const double pivot = std::exchange(matrix[k][k], 1);
    if (!(pivot > 0)) return false;
    for (std::size_t j = 0; j < size; ++j) matrix[k][j] /= pivot;
    for (std::size_t i = 0; i < size; ++i) {
      const double factor = i == k ? 0 : std::exchange(matrix[i][k], 0);
      for (std::size_t j = 0; j < size; ++j) matrix[i][j] -= factor * matrix[k][j];
    }
  }
  return true;
}

/// A displacement of shift + turn * (place - centre) / radius, so that both parts are in pixels.
struct FitStep {
  Point shift = 0;
  Point turn = 0;
  double error = HUGE_VAL;
  double turn_error = HUGE_VAL;

  double length() const { return std::hypot(std::abs(shift), std::abs(turn)); }
};

/// Weighted least squares of the tiles' shifts.
class TileEquations {
 public:
  TileEquations(const Tiling& tiling, std::vector<TileShift> shifts)
      : tiling_(tiling), shifts_(std::move(shifts)) {
    const auto count = static_cast<double>(tiling.corners.size());
    for (std::size_t tile = 0; tile < tiling.corners.size(); ++tile) centre_ += tiling.centre(tile) / count;
    double spread = std::norm(point_at(tiling.height, tiling.width)) / 12;
    for (std::size_t tile = 0; tile < tiling.corners.size(); ++tile)
      spread += std::norm(tiling.centre(tile) - centre_) / count;
    radius_ = std::sqrt(spread);
    for (std::size_t i = 0; i < 4; ++i) information_[i][i] = 1 / square(prior_error);
    for (std::size_t tile = 0; tile < shifts_.size(); ++tile) add(shifts_[tile], arm_of(tile));
  }

  /// The RMS distance of the overlap from its centre.
  double radius() const { return radius_; }

  FitStep solve(Freedom freedom) const {
    const std::size_t size = freedom == Freedom::shift ? 2 : 4;
    Matrix4 covariance = information_;
    if (!invert_leading(covariance, size)) return {};
    Vector4 step{};
    double variance = 0;
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < size; ++j) step[i] += covariance[i][j] * pull_[j];
      variance += covariance[i][i];
    }
    return {{step[0], step[1]},
            {step[2], step[3]},
            std::sqrt(variance),
            size == 4 ? std::sqrt(covariance[2][2] + covariance[3][3]) : HUGE_VAL};
  }

  /// How many times further than noise explains the tiles stray from a step, as when things move in the
  /// scene.
  double scatter(const FitStep& step) const {
    double squares = 0;
    for (std::size_t tile = 0; tile < shifts_.size(); ++tile) {
      const TileShift& own = shifts_[tile];
      const Point fitted = step.shift + step.turn * arm_of(tile);
      const Point left = own.pull - Point(own.xx * fitted.real() + own.xy * fitted.imag(),
                                          own.xy * fitted.real() + own.yy * fitted.imag());
      squares += std::norm(left);
    }
    return std::sqrt(std::max(1.0, squares / (information_[0][0] + information_[1][1])));
  }

  Motion stepped(const Motion& motion, const FitStep& step) const {
    const double share = std::min(1.0, longest_fit_step / step.length());
    return Motion::between(centre_, motion(centre_ + share * step.shift),
                           motion.gain * (1.0 + share * step.turn / radius_));
  }

 private:
  Point arm_of(std::size_t tile) const { return (tiling_.centre(tile) - centre_) / radius_; }

  void add(const TileShift& tile, Point arm) {
    // How each of the four unknowns moves the tile.
    const std::array<Point, 4> moves{1, Point(0, 1), arm, arm * Point(0, 1)};
    for (std::size_t i = 0; i < 4; ++i) {
      const double x = moves[i].real();
      const double y = moves[i].imag();
      pull_[i] += x * tile.pull.real() + y * tile.pull.imag();
      for (std::size_t j = 0; j < 4; ++j)
        information_[i][j] +=
            (x * tile.xx + y * tile.xy) * moves[j].real() + (x * tile.xy + y * tile.yy) * moves[j].imag();
    }
  }

  const Tiling& tiling_;
  std::vector<TileShift> shifts_;
  Point centre_ = 0;
  double radius_;
  Matrix4 information_{};
  Vector4 pull_{};
};

double measured_turn(const TileEquations& equations, const Motion& motion, Freedom freedom) {
  const FitStep step = equations.solve(Freedom::similarity);
  if (freedom == Freedom::shift)
    return std::abs(step.turn) > significant_turn * step.turn_error ? std::abs(step.turn) : 0;
  const double turn = std::abs(motion.gain - 1.0) * equations.radius();
  return turn > significant_turn * step.turn_error * equations.scatter(step) ? turn : 0;
}

bool has_outrun(const Tiling& tiling, const Motion& motion) {
  const Point fraction = tiling.whole_shift ? motion.offset - *tiling.whole_shift : 0;
  return std::max(std::abs(fraction.real()), std::abs(fraction.imag())) > largest_window_fraction;
}

}  // namespace

Fit refine(Engine& engine, const Pixels& a, const Pixels& b, const Motion& start, Freedom freedom,
           double wanted_error) {
  Fit fit{start};
  Tiling tiling(a, b, start, freedom);
  std::size_t wanted_tiles = first_tile_count;
  for (int round = 0; round < most_fit_rounds && !tiling.corners.empty(); ++round) {
    const std::size_t available = std::min(tiling.corners.size(), most_tiles);
    const std::size_t count = 2 * wanted_tiles > available ? available : wanted_tiles;
    const TileEquations equations(tiling, tile_shifts(engine, a, b, fit.motion, tiling, count));
    FitStep step = equations.solve(freedom);
    // A single row or column says nothing about the way across it.
    if (tiling.height == 1) step.shift.imag(0);
    if (tiling.width == 1) step.shift.real(0);
    const Motion next = equations.stepped(fit.motion, step);
    fit = {next, step.error, measured_turn(equations, next, freedom)};
    const bool needs_tiles = step.error > wanted_error && count < available;
    if (step.length() <=
        std::max(wanted_error, std::min(step.error, prior_error) / (needs_tiles ? 0.5 : 8))) {
      if (!needs_tiles) break;
      const double shortfall = std::clamp(square(step.error / wanted_error), 2.0, double{most_tiles});
      wanted_tiles = static_cast<std::size_t>(shortfall * static_cast<double>(count));
    }
    if (has_outrun(tiling, fit.motion)) tiling = Tiling(a, b, fit.motion, freedom);
  }
  return fit;
}

}  // namespace phasor::registration

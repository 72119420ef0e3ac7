#include <bit>
#include <numeric>

#include "core/listener.hpp"
#include "core/numeric.hpp"
#include "dsp/pixels.hpp"
#include "ops/resolution/curves.hpp"
#include "phasor/fft.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// ISO 12233's oversampling of the edge's profile.
constexpr double bins_per_pixel = 4;
/// A row must have this many pixels on each side of the edge.
constexpr double narrowest_side = 4;

[[noreturn]] void fail_no_edge(const std::string& cause) {
  throw Error(ErrorKind::input, codes::not_one_edge, "shows no single straight edge: " + cause);
}

/// The image turned and signed so that every row crosses the edge, and rises there.
struct UprightEdge {
  Array<float> pixels;
  /// As the image stores it.
  double highest_value = 0;
  bool is_transposed = false;

  std::size_t rows() const { return pixels.shape()[0]; }
  std::size_t width() const { return pixels.shape()[1]; }
};

UprightEdge upright_edge(Engine& engine, const ArrayView& image) {
  const ValueRange range = value_range_of(engine.pool(), image);
  const Pixels source(image, range);
  UprightEdge edge{Array<float>(image.shape), range.highest};
  source.read(0, 0, source.area(), edge.pixels.data());
  // The gradients add up to the differences between opposite borders, and point across a straight edge.
  double across = 0;
  double down = 0;
  for (std::size_t y = 0; y < edge.rows(); ++y)
    across += edge.pixels.row(y)[edge.width() - 1] - edge.pixels.row(y)[0];
  for (std::size_t x = 0; x < edge.width(); ++x) down += edge.pixels.row(edge.rows() - 1)[x] - edge.pixels[x];
  edge.is_transposed = std::abs(down) > std::abs(across);
  if (edge.is_transposed) edge.pixels = transposed(edge.pixels, {1, 0}).take<float>();
  if ((edge.is_transposed ? down : across) < 0)
    std::ranges::transform(edge.pixels, edge.pixels.begin(), std::negate{});
  return edge;
}

/// Where the edge crosses each row. A parabola allows for a lens's distortion, as the standard does.
struct EdgeLine {
  std::array<double, 3> factors;
  double middle_row;

  double at(double row) const {
    return factors[0] + (row - middle_row) * (factors[1] + (row - middle_row) * factors[2]);
  }
  double slope() const { return factors[1]; }
};

/// The one step that fits a row best lies where its running sum strays furthest from a straight line.
double step_in(std::span<const float> row) {
  const double mean = std::reduce(row.begin(), row.end(), 0.0) / static_cast<double>(row.size());
  double sum = 0;
  std::pair<double, double> best{0, 0};
  for (std::size_t x = 1; x < row.size(); ++x) {
    sum += mean - row[x - 1];
    best = std::max(
        best, {sum / std::sqrt(static_cast<double>(x * (row.size() - x))), static_cast<double>(x) - 0.5});
  }
  return best.second;
}

/// The centroid of a row's slope near `guess`, or NaN if the row does not rise there.
double centroid_near(std::span<const float> row, double guess, double reach) {
  reach = std::min({reach, guess, static_cast<double>(row.size() - 1) - guess});
  if (!(reach >= narrowest_side)) return NAN;
  double rise = 0;
  double moment = 0;
  for (auto x = static_cast<std::size_t>(guess - reach); static_cast<double>(x) < guess + reach; ++x) {
    const double offset = static_cast<double>(x) + 0.5 - guess;
    const double slope = (row[x + 1] - row[x]) * tukey_window(offset / reach, 0.5);
    rise += slope;
    moment += slope * offset;
  }
  return std::abs(moment) < rise * reach ? guess + moment / rise : NAN;
}

/// Rows that dust or noise has misled are left out, by their distance from the line so far.
EdgeLine refitted(const EdgeLine& line, const std::vector<double>& places) {
  std::vector<double> misses;
  for (std::size_t y = 0; y < places.size(); ++y) {
    if (!std::isnan(places[y])) misses.push_back(std::abs(places[y] - line.at(static_cast<double>(y))));
  }
  if (misses.size() < places.size() / 3) fail_no_edge("it crosses too little of the image");
  // Six median misses are four standard deviations. Half a pixel always passes.
  const double furthest = std::max(0.5, 6 * percentile(std::move(misses), 0.5));
  ParabolaFit fit;
  for (std::size_t y = 0; y < places.size(); ++y) {
    const auto row = static_cast<double>(y);
    if (std::abs(places[y] - line.at(row)) <= furthest) fit.add(row - line.middle_row, places[y]);
  }
  return {fit.solve(), line.middle_row};
}

EdgeLine rough_line(const UprightEdge& edge) {
  std::vector<double> places(edge.rows());
  for (std::size_t y = 0; y < edge.rows(); ++y) places[y] = step_in({edge.pixels.row(y), edge.width()});
  // Medians of slopes and of intercepts (Theil's method) need no first guess.
  const std::size_t apart = edge.rows() / 4;
  std::vector<double> values(edge.rows() - apart);
  for (std::size_t y = 0; y < values.size(); ++y)
    values[y] = (places[y + apart] - places[y]) / static_cast<double>(apart);
  EdgeLine line{{0, percentile(values, 0.5), 0}, static_cast<double>(edge.rows() - 1) / 2};
  values.resize(edge.rows());
  for (std::size_t y = 0; y < values.size(); ++y) values[y] = places[y] - line.at(static_cast<double>(y));
  line.factors[0] = percentile(values, 0.5);
  for (double& place : places) {
    if (std::min(place, static_cast<double>(edge.width() - 1) - place) < narrowest_side) place = NAN;
  }
  return refitted(refitted(line, places), places);
}

/// The edge spread function: the mean of the pixels at each distance from the edge.
class EdgeProfile {
 public:
  EdgeProfile(const UprightEdge& edge, const EdgeLine& line) : edge_(edge), line_(line) {
    const double middle = line.at(line.middle_row);
    const double side =
        std::min(middle, static_cast<double>(edge.width() - 1) - middle) / std::hypot(1, line.slope());
    if (!(side >= narrowest_side)) fail_no_edge("it lies at the border");
    half_ = static_cast<std::size_t>(side * bins_per_pixel);
    std::vector<double> counts(2 * half_ + 1);
    std::vector<double> places(counts.size());
    std::vector<double> sums(counts.size());
    for_each_pixel([&](double place, double value) {
      const std::size_t bin = std::lround(place);
      ++counts[bin];
      places[bin] += place;
      sums[bin] += value;
    });
    has_gaps_ = std::count(counts.begin() + half_ / 2, counts.end() - half_ / 2, 0) > 0;
    // A bin's pixels are seldom centred in it, so the means are interpolated from where they lie.
    std::vector<std::pair<double, double>> means;
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
      if (counts[bin] > 0) means.emplace_back(places[bin] / counts[bin], sums[bin] / counts[bin]);
    }
    if (means.size() < 2) fail_no_edge("it crosses too little of the image");
    for (std::size_t bin = 0, next = 1; bin < counts.size(); ++bin) {
      while (next + 1 < means.size() && means[next].first < static_cast<double>(bin)) ++next;
      const auto [before, after] = std::pair(means[next - 1], means[next]);
      const double part = (static_cast<double>(bin) - before.first) / (after.first - before.first);
      levels_.push_back(std::lerp(before.second, after.second, std::clamp(part, 0.0, 1.0)));
    }
  }

  /// The edge is at the middle one.
  const std::vector<double>& levels() const { return levels_; }
  std::size_t half() const { return half_; }
  /// Whether the rows miss some distances, as they do along the grid and its diagonals.
  bool has_gaps() const { return has_gaps_; }

  double level_at(double place) const {
    const auto bin = std::min(static_cast<std::size_t>(place), levels_.size() - 2);
    return std::lerp(levels_[bin], levels_[bin + 1], place - static_cast<double>(bin));
  }

  /// Of the outer quarter on the dark side, and on the bright one.
  std::pair<double, double> ends() const {
    const std::size_t count = half_ / 2;
    return {std::reduce(levels_.begin(), levels_.begin() + count) / static_cast<double>(count),
            std::reduce(levels_.end() - count, levels_.end()) / static_cast<double>(count)};
  }

  /// In pixels, for the middle four fifths of the rise.
  double rise_width() const {
    const auto [dark, bright] = ends();
    const auto is_rising = [dark = dark, bright = bright](double level) {
      return std::abs(level - (dark + bright) / 2) < 0.4 * (bright - dark);
    };
    return static_cast<double>(std::ranges::count_if(levels_, is_rising)) / bins_per_pixel;
  }

  /// `use` gets each pixel's place among the levels, and its value.
  template <class Use>
  void for_each_pixel(const Use& use) const {
    const double scale = bins_per_pixel / std::hypot(1, line_.slope());
    for (std::size_t y = 0; y < edge_.rows(); ++y) {
      const double crossing = line_.at(static_cast<double>(y));
      for (std::size_t x = 0; x < edge_.width(); ++x) {
        const double place = (static_cast<double>(x) - crossing) * scale + static_cast<double>(half_);
        if (place >= 0 && place <= static_cast<double>(2 * half_)) use(place, edge_.pixels.row(y)[x]);
      }
    }
  }

 private:
  const UprightEdge& edge_;
  EdgeLine line_;
  std::size_t half_ = 0;
  std::vector<double> levels_;
  bool has_gaps_ = false;
};

/// What the profile leaves unexplained.
struct EdgeResiduals {
  /// The standard deviation of the pixels beside the edge.
  double noise;
  /// The same of the edge's place, in pixels, beyond what noise explains.
  double raggedness;
  double pixels_per_bin;
};

EdgeResiduals residuals_of(const EdgeProfile& profile) {
  // A ragged edge leaves squares in proportion to the square of the profile's slope, and noise does not.
  double count = 0;
  double steepness = 0;
  double steepness_squared = 0;
  double squares = 0;
  double product = 0;
  const double last = static_cast<double>(2 * profile.half());
  profile.for_each_pixel([&](double place, double value) {
    const double slope = profile.level_at(std::min(last, place + bins_per_pixel / 2)) -
                         profile.level_at(std::max(0.0, place - bins_per_pixel / 2));
    const double miss = square(value - profile.level_at(place));
    ++count;
    steepness += square(slope);
    steepness_squared += square(square(slope));
    squares += miss;
    product += miss * square(slope);
  });
  const double spread = count * steepness_squared - square(steepness);
  const double variance = spread > 0 ? std::max(0.0, (count * product - steepness * squares) / spread) : 0;
  return {std::sqrt(std::max(0.0, squares - variance * steepness) / count), std::sqrt(variance),
          count / (last + 1)};
}

/// From the profile within `reach` bins of the edge. There are `steps` values to a cycle a pixel.
std::vector<double> transfer_function(Engine& engine, const EdgeProfile& profile, double reach,
                                      std::size_t steps) {
  const std::vector<double>& levels = profile.levels();
  std::vector<double> spread(steps * static_cast<std::size_t>(bins_per_pixel));
  for (std::size_t bin = 0; bin + 1 < levels.size(); ++bin) {
    const double offset = static_cast<double>(bin) + 0.5 - static_cast<double>(profile.half());
    spread[bin % spread.size()] += (levels[bin + 1] - levels[bin]) * tukey_window(offset / reach, 0.5);
  }
  const RealFft<double> fft(engine, {spread.size()});
  std::vector<std::complex<double>> bins(fft.bin_count());
  fft.forward(spread, bins);
  std::vector<double> mtf(steps + 1);
  for (std::size_t step = 0; step <= steps; ++step) {
    // Both the mean over a bin and the difference of two bins blur by a bin's width.
    const double blur = square(sinc(static_cast<double>(step) / static_cast<double>(spread.size())));
    mtf[step] = std::abs(bins[step] / bins[0]) / blur;
  }
  return mtf;
}

/// Whether one side lies flat at the end of the type's range, or flat while the other is noisy.
bool is_clipped(const UprightEdge& edge) {
  const auto [lowest, highest] = std::ranges::minmax(edge.pixels);
  const auto share_of = [&](float value) {
    return static_cast<double>(std::ranges::count(edge.pixels, value)) /
           static_cast<double>(edge.pixels.size());
  };
  // Noise puts a few pixels at each extreme, and a flat side puts a good part of the image there.
  constexpr double flat_side = 0.05;
  const bool is_low_flat = share_of(lowest) > flat_side;
  const bool is_high_flat = share_of(highest) > flat_side;
  const double white = edge.highest_value;
  return is_low_flat != is_high_flat || (is_high_flat && (white == 255 || white == 65535));
}

}  // namespace

EdgeMtf slanted_edge_mtf(Engine& engine, const ArrayView& image, const ResolutionOptions& options) {
  require_measurable_plane(image, options.pixel);
  const UprightEdge edge = upright_edge(engine, image);
  EdgeLine line = rough_line(edge);
  // Centroids over a few widths of the rise take in all of the edge, and little noise.
  const double reach = 2 * (EdgeProfile(edge, line).rise_width() + 2);
  std::vector<double> places(edge.rows());
  for (int pass = 0; pass < 2; ++pass) {
    for (std::size_t y = 0; y < edge.rows(); ++y)
      places[y] = centroid_near({edge.pixels.row(y), edge.width()}, line.at(static_cast<double>(y)), reach);
    line = refitted(line, places);
  }

  const EdgeProfile profile(edge, line);
  const EdgeResiduals residuals = residuals_of(profile);
  const auto [dark, bright] = profile.ends();
  const auto [lowest, highest] = std::ranges::minmax(profile.levels());
  if (!(bright - dark > 3 * residuals.noise)) fail_no_edge("no step stands out from the rest");
  if (bright - dark < (highest - lowest) / 2) fail_no_edge("it is more like a line or a bar");
  const double side = static_cast<double>(profile.half()) / bins_per_pixel;
  if (profile.rise_width() > side) fail_no_edge("the brightness changes all across it");
  constexpr double most_bend = 0.05;  // of the edge's length, and more than any lens gives a crop
  if (std::abs(line.factors[2]) * line.middle_row > 2 * most_bend) fail_no_edge("it is curved");

  const std::size_t steps = std::bit_ceil(std::max<std::size_t>(128, std::lround(32 * profile.rise_width())));
  std::vector<double> mtf = transfer_function(engine, profile, static_cast<double>(profile.half()), steps);
  const double half_way = first_fall_below(mtf, 0.5);
  const double tenth = first_fall_below(mtf, 0.1);

  // The direction across the edge, in pixels.
  double across = 1 / std::hypot(1, line.slope());
  double down = -line.slope() * across;
  if (edge.is_transposed) std::swap(across, down);
  const PixelSize& pixel = options.pixel;
  const Axis frequencies{steps + 1, 0, std::hypot(across / pixel.x, down / pixel.y),
                         static_cast<double>(steps), sampling_of_pixels(1, pixel.unit).frequency_unit};
  const double angle =
      std::fmod(std::atan2(down / pixel.y, across / pixel.x) * degrees_per_radian + 360, 180);

  const Listener listener(options);
  const double slant = std::abs(std::atan(line.slope())) * degrees_per_radian;
  const double frequency = (std::isnan(half_way) ? 0.5 : half_way / static_cast<double>(steps));
  // The noise of the profile's slope at that frequency, over the step. Around 0.5, a share of the MTF is
  // about 0.7 of that share of the frequency.
  const double doubt = 1.4 * residuals.noise / (bright - dark) * 2 * pi * frequency / bins_per_pixel *
                       std::sqrt(static_cast<double>(profile.half()) * 0.7 / residuals.pixels_per_bin);
  const double nearer = first_fall_below(
      transfer_function(engine, profile, static_cast<double>(profile.half()) / 2, steps), 0.5);
  if (slant < 1 || profile.has_gaps()) {
    listener.warn(
        "its edge lies along the pixel grid or a diagonal of it, so the curve is aliased; slant the edge by "
        "about 5 degrees");
  } else if (is_clipped(edge)) {
    listener.warn(
        "one side of its edge is clipped, which makes it read too sharp; expose so that both sides are grey");
  } else if (doubt > resolution_tolerance * 2 / 3) {
    listener.warn("noise leaves the MTF50 uncertain by about " + rounded(100 * doubt, 2) +
                  "%; average several exposures, or give a longer edge");
  } else if (std::abs(nearer / half_way - 1) > resolution_tolerance / 3 + 2.5 * doubt) {
    listener.warn({codes::not_one_edge,
                   "is not flat beside its edge, from uneven light, other detail or too little room, which "
                   "changes the curve"});
  } else if (square(2 * pi * frequency * residuals.raggedness) / 2 > resolution_tolerance) {
    listener.warn({codes::not_one_edge, "has an edge that strays " + rounded(residuals.raggedness, 2) +
                                            " pixels from a line, which makes it read too soft"});
  }
  return {frequencies, std::move(mtf), frequencies.at(half_way), frequencies.at(tenth), angle};
}

}  // namespace phasor

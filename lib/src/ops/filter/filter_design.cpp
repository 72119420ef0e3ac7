#include "ops/filter/filter_design.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "dsp/fft_sizes.hpp"
#include "dsp/kaiser.hpp"
#include "phasor/fft.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// These leave a margin over the promised 90 and 60 dB.
constexpr double cutoff_attenuation_db = 100;
constexpr double notch_attenuation_db = 76;
/// A cut-off's transition, and how far a notch's flank ends from its centre, as shares of the frequency.
constexpr double cutoff_transition = 0.2;
constexpr double notch_extent = 0.1;
/// How far mains frequency wanders, as a fraction.
constexpr double mains_drift = 0.005;
/// The share of a chosen width that each flank takes. The notch is deep over the rest.
constexpr double flank_share_of_width = 0.8;
/// The taps of filters in a row spread as Gaussians do, by the root of the sum of squares. This many times
/// that root holds all but what is under the ripple.
constexpr double cascade_spread = 1.5;
/// Longer than any signal, and still far from overflow.
constexpr double longest_reach = 0x1p50;

}  // namespace

/// The step that a Kaiser window makes of an ideal band's edge, up to its first ripple.
class FilterDesign::Flank {
 public:
  explicit Flank(double attenuation_db) : window_(attenuation_db) {
    // The integral of window(t) sin(xt) / πt from 0 to 1, by the midpoint rule.
    std::array<double, 32> weights{};
    const auto node = [&](std::size_t i) { return (static_cast<double>(i) + 0.5) / weights.size(); };
    for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = window_(node(i)) / node(i);
    while (true) {
      const double x = static_cast<double>(rise_.size()) / entries_per_radian;
      double sum = 0;
      for (std::size_t i = 0; i < weights.size(); ++i) sum += weights[i] * std::sin(x * node(i));
      if (!rise_.empty() && sum <= rise_.back()) break;
      rise_.push_back(sum);
    }
    const double top = rise_.back();
    for (double& value : rise_) value /= 2 * top;
  }

  double half_length(double transition) const { return window_.half_length(transition); }
  /// In cycles per sample, from the edge to where the step is complete.
  double extent(double half_length) const {
    return static_cast<double>(rise_.size()) / (entries_per_radian * 2 * pi * half_length);
  }

  /// From -1/2 to 1/2, at `offset` cycles per sample above the edge.
  double operator()(double offset, double half_length) const {
    const double place = std::abs(offset) * half_length * (entries_per_radian * 2 * pi);
    if (place >= static_cast<double>(rise_.size() - 1)) return std::copysign(0.5, offset);
    const auto index = static_cast<std::size_t>(place);
    return std::copysign(std::lerp(rise_[index], rise_[index + 1], place - static_cast<double>(index)),
                         offset);
  }

 private:
  /// Straight lines between the entries err by -110 dB.
  static constexpr double entries_per_radian = 32;

  KaiserWindow window_;
  std::vector<double> rise_;
};

FilterDesign::FilterDesign(const AudioFilterOptions& options, double rate) {
  if (!(rate > 0 && std::isfinite(rate))) throw Error(ErrorKind::usage, "a filter needs a rate above 0");
  if (options.harmonics == 0) throw Error(ErrorKind::usage, "a notch's harmonics count from 1");
  if (!(options.notch_width >= 0)) throw Error(ErrorKind::usage, "a notch's width cannot be negative");
  const auto normalised = [rate](double hertz) {
    if (!(hertz > 0)) throw Error(ErrorKind::usage, "a filter's frequencies must be above 0");
    if (hertz < rate / 2) return hertz / rate;
    throw Error(ErrorKind::input, "holds frequencies only up to " + rounded(rate / 2, 6) +
                                      " Hz, so it cannot be filtered at " + rounded(hertz, 6) +
                                      " Hz; choose a lower frequency");
  };
  const auto add_cutoff = [this](double cutoff, FilterBand stop) {
    static const Flank flank(cutoff_attenuation_db);
    add_stage({stop}, std::min(cutoff_transition * cutoff, 2 * (0.5 - cutoff)), flank);
  };
  if (options.lowpass != 0) add_cutoff(normalised(options.lowpass), {options.lowpass / rate, 0.5});
  if (options.highpass != 0) add_cutoff(normalised(options.highpass), {0, options.highpass / rate});
  for (const double notch : options.notches) {
    if (notch > 0 && options.notch_width > notch) {
      throw Error(ErrorKind::usage, "a notch at " + rounded(notch, 6) + " Hz cannot be " +
                                        rounded(options.notch_width, 6) +
                                        " Hz wide; choose a width up to its frequency");
    }
    add_notch(normalised(notch), options.harmonics, options.notch_width / rate);
  }
  reach_ = static_cast<std::size_t>(std::min(
      {half_length_sum_, std::ceil(cascade_spread * std::sqrt(half_length_squares_)), longest_reach}));
}

void FilterDesign::add_stage(const std::vector<FilterBand>& bands, double transition, const Flank& flank) {
  const double half_length = std::min(flank.half_length(transition), longest_reach);
  for (const FilterBand& band : bands) stops_.push_back({band, &flank, half_length});
  half_length_sum_ += half_length;
  half_length_squares_ += square(half_length);
}

void FilterDesign::add_notch(double frequency, std::size_t harmonics, double width) {
  static const Flank flank(notch_attenuation_db);
  // Each multiple drifts that many times as far, but its flanks are as steep as the first one's.
  const double transition =
      width > 0 ? flank_share_of_width * width : (notch_extent - mains_drift) * frequency;
  const double multiples = std::min(static_cast<double>(harmonics), std::ceil(0.5 / frequency) - 1);
  require_memory(multiples * (2 * sizeof(FilterBand) + sizeof(Stop)));
  std::vector<FilterBand> bands;
  for (std::size_t multiple = 1; static_cast<double>(multiple) <= multiples; ++multiple) {
    const double centre = static_cast<double>(multiple) * frequency;
    const double deep = width > 0 ? (width - transition) / 2 : mains_drift * centre;
    hums_.push_back({centre - deep, centre + deep});
    const FilterBand band{centre - deep - transition / 2, std::min(0.5, centre + deep + transition / 2)};
    if (width == 0 && !bands.empty() && band.low < bands.back().high + transition) {
      bands.back().high = band.high;
    } else {
      bands.push_back(band);
    }
  }
  add_stage(bands, transition, flank);
}

Array<float> FilterDesign::gains(std::size_t length) const {
  Array<float> gains({length / 2 + 1}, 1);
  const auto size = static_cast<double>(length);
  for (const Stop& stop : stops_) {
    const auto inside = [&](double frequency) {
      return (*stop.flank)(frequency - stop.band.low, stop.half_length) -
             (*stop.flank)(frequency - stop.band.high, stop.half_length);
    };
    const double extent = stop.flank->extent(stop.half_length);
    const auto first = static_cast<std::size_t>(std::max(0.0, stop.band.low - extent) * size);
    const auto last = std::min(length / 2, static_cast<std::size_t>((stop.band.high + extent) * size));
    for (std::size_t bin = first; bin <= last; ++bin) {
      if (gains[bin] == 0) continue;
      // A band has mirror images below 0 and above half the rate.
      const double frequency = static_cast<double>(bin) / size;
      gains[bin] *= static_cast<float>(1 - inside(frequency) - inside(-frequency) - inside(1 - frequency));
    }
  }
  return gains;
}

std::size_t FilterDesign::design_length() const {
  // The room beyond the taps keeps what is cut off from wrapping onto them.
  return quick_length(5 * reach_ / 2 + 1);
}

double FilterDesign::bytes_for_taps() const {
  constexpr double rows = 4;  // the bins, the samples, and the plan's scratch and tables
  return rows * sizeof(float) * static_cast<double>(design_length());
}

Array<float> FilterDesign::taps(Engine& engine) const {
  const std::size_t length = design_length();
  const Array<Complex> bins(gains(length));
  Array<float> taps({length});
  RealFft<float>(engine, {length}).inverse(bins, taps);
  std::copy_backward(taps.data(), &taps[reach_ + 1], taps.data() + 2 * reach_ + 1);
  std::reverse_copy(&taps[reach_ + 1], taps.data() + 2 * reach_ + 1, taps.data());
  taps.resize({2 * reach_ + 1});
  return taps;
}

}  // namespace phasor

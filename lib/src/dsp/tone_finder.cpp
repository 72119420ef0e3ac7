#include "dsp/tone_finder.hpp"

#include "core/numeric.hpp"

namespace phasor {
namespace {

constexpr std::size_t leakage_steps_per_bin = 4;
/// Further out, every window's side lobes fall as a power of the distance.
constexpr std::size_t tabled_bins = 128;
/// The side lobes of weaker tones than these lie below the noise.
constexpr std::size_t most_leaking_tones = 64;
/// A tone must be this many times what stronger things could have leaked into its bin.
constexpr double leakage_margin = 2;

}  // namespace

ToneFinder::ToneFinder(Taper window, std::size_t frame, bool is_two_sided)
    : window_(window),
      frame_(frame),
      is_two_sided_(is_two_sided),
      lobe_(main_lobe_bins(window)),
      peak_fit_(window) {
  const auto response = [window](double offset) { return window_response(window, offset); };
  for (std::size_t step = 0; step <= tabled_bins * leakage_steps_per_bin; ++step)
    leakage_.push_back(response(static_cast<double>(step) / leakage_steps_per_bin));
  // A bin may lie anywhere on a side lobe, so each step takes the highest response within a bin before it.
  for (auto step = leakage_.rbegin(); step != leakage_.rend(); ++step)
    *step = *std::max_element(
        step, step + std::min<std::ptrdiff_t>(leakage_steps_per_bin + 1, leakage_.rend() - step));
  far_slope_ = std::min(-1.0, std::log2(leakage_.back() / leakage_[leakage_.size() / 2]));

  // A ramp's spectrum is the derivative of the window's, over pi.
  constexpr double nudge = 1e-4;
  double steepest = 0;
  for (std::size_t bin = 1; static_cast<double>(bin) <= slowest_bin(); ++bin) {
    const auto at = static_cast<double>(bin);
    steepest = std::max(steepest, std::abs(response(at + nudge) - response(at)) / nudge);
  }
  ramp_gain_ = pi / steepest;
}

double ToneFinder::whole_power(std::span<const double> power, std::size_t bin) const {
  return !is_two_sided_ && (bin == 0 || 2 * bin == frame_) ? 2 * power[bin] : power[bin];
}

Tone ToneFinder::fit(std::span<const double> power, std::size_t bin) const {
  const auto amplitude = [&](std::size_t at) { return std::sqrt(whole_power(power, at % power.size())); };
  const double centre = amplitude(bin);
  const PeakFit::Place place = peak_fit_.place(amplitude(bin + power.size() - 1), centre, amplitude(bin + 1));
  return {static_cast<double>(bin) + place.offset, centre / place.response};
}

double ToneFinder::leakage(double distance) const {
  if (distance >= tabled_bins) return leakage_.back() * std::pow(distance / tabled_bins, far_slope_);
  return leakage_[static_cast<std::size_t>(std::lround(distance * leakage_steps_per_bin))];
}

double ToneFinder::leakage_from(const Tone& source, double bin) const {
  const auto period = static_cast<double>(frame_);
  const double apart = std::abs(source.bin - bin);
  // A complex spectrum wraps around. A real tone has mirror images below zero and above half the rate.
  const double images =
      is_two_sided_ ? leakage(std::abs(period - apart))
                    : leakage(std::abs(source.bin + bin)) + leakage(std::abs(period - source.bin - bin));
  return source.amplitude * (leakage(apart) + images);
}

double ToneFinder::offset_leakage(std::size_t bin) const {
  const auto distance = static_cast<double>(bin);
  if (distance < lobe_) return window_response(window_, distance);
  // The sums of cosines vanish at every further bin.
  return window_ == Window::kaiser ? leakage(distance) : 0;
}

bool ToneFinder::is_one_exact_cycle(std::span<const double> power) const {
  // A drift would leave a quarter as much in the next bin.
  return lobe_ == 1 && power.size() > 2 && power[2] < power[1] / 100;
}

double ToneFinder::drift_amplitude(std::span<const double> power) const {
  if (is_one_exact_cycle(power)) return 0;
  double most = 0;
  for (std::size_t bin = 1; static_cast<double>(bin) <= slowest_bin() && bin < power.size(); ++bin)
    most = std::max(most, std::abs(power[bin] - whole_power(power, 0) * square(offset_leakage(bin))));
  return ramp_gain_ * std::sqrt(most);
}

double ToneFinder::step_leakage(std::span<const double> power, std::size_t bin) const {
  // A window that tapers to nothing leaves no step.
  if (far_slope_ < -1.5) return 0;
  // The step is no larger than the offset allows, nor than the bins beyond the tone's own lobe show.
  const auto place = static_cast<double>(bin);
  double least = std::sqrt(whole_power(power, 0)) * ramp_gain_ * leakage(std::max(lobe_ + 1, place));
  const std::size_t end = std::min(power.size(), bin + static_cast<std::size_t>(3 * lobe_) + 4);
  for (std::size_t beyond = bin + 1; beyond < end; ++beyond)
    least = std::min(least, std::sqrt(power[beyond]) * static_cast<double>(beyond) / place);
  return least;
}

std::vector<ToneFinder::Candidate> ToneFinder::candidates(std::span<const double> power,
                                                          const ToneSearch& search) const {
  const std::size_t bins = power.size();
  std::vector<Candidate> peaks;
  peaks.reserve(bins / 2 + 1);
  const double scallop = 1 / peak_fit_.lowest_response();
  const auto consider = [&](std::size_t bin, double below, double above) {
    if (power[bin] > below && power[bin] >= above)
      peaks.push_back({{0, std::sqrt(power[bin]) * scallop}, bin, false});
  };
  for (std::size_t bin = 1; bin + 1 < bins; ++bin) {
    // Without a window an offset stays in its own bin, and hides nothing beside it.
    consider(bin, bin == 1 && lobe_ == 1 && !is_two_sided_ ? 0 : whole_power(power, bin - 1),
             whole_power(power, bin + 1));
  }
  if (is_two_sided_) {
    consider(0, power.back(), power[1]);
    consider(bins - 1, power[bins - 2], power.front());
  }

  const auto distance = [&](const Candidate& peak) {
    const auto bin = static_cast<double>(peak.bin);
    const auto from_range = [&](double at) {
      return std::max({0.0, search.first_bin - at - 1, at - 1 - search.last_bin});
    };
    const double period = is_two_sided_ ? static_cast<double>(frame_) : 0;
    return std::min({from_range(bin), from_range(bin - period), from_range(bin + period)});
  };
  if (search.first_bin <= 1 && search.last_bin + 2 >= static_cast<double>(bins)) return peaks;
  double weakest = HUGE_VAL;
  for (const Candidate& peak : peaks) {
    if (distance(peak) == 0) weakest = std::min(weakest, peak.tone.amplitude);
  }
  std::erase_if(peaks, [&](const Candidate& peak) {
    return peak.tone.amplitude * leakage(std::min<double>(distance(peak), tabled_bins - 1)) *
               most_leaking_tones <
           weakest;
  });
  return peaks;
}

FoundTones ToneFinder::find(std::span<const double> power, const ToneSearch& search) const {
  const std::size_t bins = power.size();
  if (bins < 3) return {};
  // Most peaks are noise that never comes to the top of the heap, so only those that do are fitted.
  std::vector<Candidate> heap = candidates(power, search);
  std::ranges::make_heap(heap, std::less{});

  // What lies at either end of a real spectrum is no peak, but it leaks like one.
  std::vector<Tone> sources;
  const double offset = is_two_sided_ ? 0 : std::sqrt(whole_power(power, 0));
  const double drift = is_two_sided_ ? 0 : drift_amplitude(power);
  if (const double last = whole_power(power, bins - 1); !is_two_sided_ && last > power[bins - 2])
    sources.push_back({static_cast<double>(frame_) / 2, std::sqrt(last) / 2});
  const double rounding = rounding_share(search.is_precise) * std::sqrt(std::ranges::max(power));

  FoundTones found;
  while (!heap.empty() && found.tones.size() < search.count) {
    std::ranges::pop_heap(heap, std::less{});
    if (Candidate& top = heap.back(); !top.is_fitted) {
      top = {fit(power, top.bin), top.bin, true};
      std::ranges::push_heap(heap, std::less{});
      continue;
    }
    auto [tone, bin, is_fitted] = heap.back();
    heap.pop_back();
    if (tone.amplitude <= leakage_margin * rounding) break;
    const bool is_wanted = tone.bin >= search.first_bin && tone.bin <= search.last_bin;
    if (!is_wanted && sources.size() >= most_leaking_tones) continue;
    double explained = rounding + offset * offset_leakage(bin);
    if (!is_two_sided_ && (bin == 1 ? !is_one_exact_cycle(power) : tone.bin < slowest_bin())) {
      if (std::sqrt(power[bin]) > leakage_margin * explained)
        found.slow_amplitude = std::max(found.slow_amplitude, tone.amplitude);
      continue;
    }
    if (bin == 1 && !is_two_sided_) tone = {1, std::sqrt(power[1])};
    if (static_cast<double>(bin) > lobe_) explained += drift * leakage(std::max(lobe_ + 1, tone.bin));
    // A curved drift can cancel in the lowest bins, and still leave a bump just after the offset's lobe.
    if (!is_two_sided_ && tone.bin < 3 * lobe_) explained += step_leakage(power, bin);
    for (const Tone& source : sources) explained += leakage_from(source, tone.bin);
    if (tone.amplitude <= leakage_margin * explained) continue;
    if (sources.size() < most_leaking_tones) sources.push_back(tone);
    if (is_wanted) found.tones.push_back(tone);
  }
  return found;
}

double median_around(std::span<const double> power, std::size_t bin, std::size_t reach) {
  return percentile(
      std::vector(power.begin() + static_cast<std::ptrdiff_t>(bin - std::min(bin, reach)),
                  power.begin() + static_cast<std::ptrdiff_t>(std::min(bin + reach + 1, power.size()))),
      0.5);
}

}  // namespace phasor

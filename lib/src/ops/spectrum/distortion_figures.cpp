#include "ops/spectrum/distortion_figures.hpp"

#include <numeric>

#include "core/numeric.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// The noise under a lobe is judged from this many free bins on either side.
constexpr std::size_t noise_sample_bins = 128;
/// A bin this far above the median of its neighbours is a spur or a skirt; noise gets there once in 4,000.
constexpr double outlier_ratio = 12;
/// A harmonic counts if it adds this many standard deviations to the noise in its bins.
constexpr double harmonic_deviations = 3;
/// Neighbouring bins share their noise over about this many times the window's bandwidth.
constexpr double correlated_bandwidths = 1.4;
/// A real oscillator wanders, by less than this share of its frequency. An analyser's notch is wider still.
constexpr double widest_wander = 0.002;

struct BinRange {
  std::size_t first;
  std::size_t end;
};

/// A spectrum whose bins are claimed, one lobe at a time. What is left is noise.
class BinLedger {
 public:
  explicit BinLedger(std::span<const double> power)
      : power_(power), noise_(power.begin(), power.end()), is_claimed_(power.size()) {}

  BinRange around(double centre, double reach) const {
    return {static_cast<std::size_t>(std::max(0.0, std::ceil(centre - reach))),
            std::min(power_.size(), static_cast<std::size_t>(centre + reach) + 1)};
  }
  bool is_claimed(std::size_t bin) const { return is_claimed_[bin]; }

  /// Takes the free bins of a range, and returns them.
  std::vector<std::size_t> claim(BinRange range) {
    std::vector<std::size_t> taken;
    for (std::size_t bin = range.first; bin < range.end; ++bin) {
      if (!is_claimed_[bin]) taken.push_back(bin);
      is_claimed_[bin] = true;
    }
    return taken;
  }
  void release(const std::vector<std::size_t>& bins) {
    for (const std::size_t bin : bins) is_claimed_[bin] = false;
  }

  /// The mean of the nearest free bins, without the spurs among them.
  double noise_near(std::size_t centre) const {
    std::vector<double> near;
    for (std::size_t bin = centre; bin-- > 0 && near.size() < noise_sample_bins;) {
      if (!is_claimed_[bin]) near.push_back(power_[bin]);
    }
    const std::size_t enough = near.size() + noise_sample_bins;
    for (std::size_t bin = centre; bin < power_.size() && near.size() < enough; ++bin) {
      if (!is_claimed_[bin]) near.push_back(power_[bin]);
    }
    if (near.empty()) return 0;
    const double limit = outlier_ratio * percentile(near, 0.5);
    std::erase_if(near, [limit](double power) { return power > limit; });
    return std::accumulate(near.begin(), near.end(), 0.0) / static_cast<double>(near.size());
  }

  /// What the bins hold beyond `noise` each, which they are then taken to have held all along.
  double settle(const std::vector<std::size_t>& bins, double noise) {
    for (const std::size_t bin : bins) noise_[bin] = noise;
    return excess(bins, noise);
  }
  double excess(const std::vector<std::size_t>& bins, double noise) const {
    double sum = 0;
    for (const std::size_t bin : bins) sum += power_[bin] - noise;
    return sum;
  }
  double noise_in(BinRange range) const {
    return std::accumulate(noise_.data() + range.first, noise_.data() + range.end, 0.0);
  }

 private:
  std::span<const double> power_;
  std::vector<double> noise_;
  std::vector<bool> is_claimed_;
};

/// The bins that a tone's skirts take beyond its main lobe, because its frequency is not quite steady.
double wander_bins(std::span<const double> power, const Tone& tone, double lobe) {
  const auto centre = static_cast<std::size_t>(std::lround(tone.bin));
  const double limit = outlier_ratio * median_around(power, centre, 4 * noise_sample_bins);
  const auto start = static_cast<std::size_t>(lobe);
  std::size_t reach = start;
  const auto is_skirt = [&](std::size_t inner, std::size_t outer) {
    return power[outer] > limit && power[outer] < power[inner];
  };
  while (static_cast<double>(reach - start) < widest_wander * tone.bin && reach < centre &&
         centre + reach + 1 < power.size() &&
         (is_skirt(centre - reach, centre - reach - 1) || is_skirt(centre + reach, centre + reach + 1))) {
    ++reach;
  }
  return static_cast<double>(reach - start);
}

BinRange bins_within(const Axis& hertz, const DistortionOptions& options) {
  const auto count = static_cast<double>(hertz.count);
  const double first = std::clamp(std::ceil(hertz.index_of(options.min_hz)), 0.0, count);
  const double end = std::clamp(std::floor(hertz.index_of(options.max_hz)) + 1, 0.0, count);
  if (first < end) return {static_cast<std::size_t>(first), static_cast<std::size_t>(end)};
  throw Error(
      ErrorKind::input, codes::empty_frequency_range,
      "holds frequencies up to " + rounded(hertz.at(count - 1), 6) + " Hz, and no bin within the limits");
}

/// The strongest peak among the free bins.
Component strongest_free_peak(const AudioSpectrum& spectrum, std::span<const double> power,
                              const BinLedger& ledger, const ToneFinder& finder, BinRange range) {
  Component strongest;
  for (std::size_t bin = std::max<std::size_t>(range.first, 1); bin < range.end; ++bin) {
    const bool is_last = bin + 1 == power.size();
    if (ledger.is_claimed(bin) || power[bin] < strongest.power / 4) continue;
    if (!is_last && (power[bin] < power[bin - 1] || power[bin] < power[bin + 1])) continue;
    // A converter that interleaves two halves leaves a spur at exactly half the rate.
    const Tone spur =
        is_last ? Tone{static_cast<double>(bin), std::sqrt(power[bin])} : finder.fit(power, bin);
    if (square(spur.amplitude) > strongest.power)
      strongest = {spectrum.frequencies().at(spur.bin), square(spur.amplitude)};
  }
  return strongest;
}

}  // namespace

Distortion distortion_figures(const AudioSpectrum& spectrum, std::size_t channel, const ToneFinder& finder,
                              const Tone& tone, const DistortionOptions& options) {
  const std::span<const double> power = spectrum.channel(channel);
  const Axis hertz = spectrum.frequencies();
  const BinRange counted_bins = bins_within(hertz, options);
  const double lobe = main_lobe_bins(spectrum.window);
  const double bandwidth = noise_bandwidth_bins(spectrum.window, spectrum.frame);
  const double wander = wander_bins(power, tone, lobe);

  // Every lobe is claimed before any noise is judged, so that none is taken for noise.
  BinLedger ledger(power);
  const auto tone_bins = ledger.claim(ledger.around(tone.bin, lobe + wander));
  const auto offset_bins = ledger.claim(ledger.around(0, lobe));
  struct Claim {
    std::size_t harmonic;
    double bin;
    std::vector<std::size_t> bins;
    double noise = 0;
  };
  Distortion figures;
  std::vector<Claim> claims;
  for (std::size_t harmonic = 2; harmonic <= std::min(options.harmonics, power.size()); ++harmonic) {
    const auto times = static_cast<double>(harmonic);
    const double bin = std::abs(std::remainder(times * tone.bin, static_cast<double>(spectrum.frame)));
    if (figures.hidden_harmonic == 0 && std::min(bin, std::abs(bin - tone.bin)) < lobe)
      figures.hidden_harmonic = harmonic;
    auto bins = ledger.claim(ledger.around(bin, lobe + times * wander));
    if (!bins.empty()) claims.push_back({harmonic, bin, std::move(bins)});
  }
  for (Claim& claim : claims) claim.noise = ledger.noise_near(claim.bins.front());

  ledger.settle(offset_bins, ledger.noise_near(0));
  figures.tone = {hertz.at(tone.bin),
                  ledger.settle(tone_bins, ledger.noise_near(tone_bins.front())) / bandwidth, 1};
  double harmonic_power = 0;
  double hidden_power = 0;
  for (const Claim& claim : claims) {
    const double independent = static_cast<double>(spectrum.frames) / (correlated_bandwidths * bandwidth);
    const double deviation = claim.noise * std::sqrt(static_cast<double>(claim.bins.size()) / independent);
    hidden_power += claim.noise;
    if (ledger.excess(claim.bins, claim.noise) <= harmonic_deviations * deviation) {
      ledger.release(claim.bins);
      continue;
    }
    figures.harmonics.push_back(
        {hertz.at(claim.bin), ledger.settle(claim.bins, claim.noise) / bandwidth, claim.harmonic});
    harmonic_power += figures.harmonics.back().power;
  }

  figures.worst_spur = strongest_free_peak(spectrum, power, ledger, finder, counted_bins);
  for (const Component& harmonic : figures.harmonics) {
    if (harmonic.power > figures.worst_spur.power) figures.worst_spur = harmonic;
  }
  const double noise_power = ledger.noise_in(counted_bins) / bandwidth;
  const auto below_tone = [&](double other) { return power_to_db(other / figures.tone.power); };
  figures.thd_db = below_tone(figures.harmonics.empty() ? hidden_power : harmonic_power);
  figures.snr_db = -below_tone(noise_power);
  figures.sinad_db = -below_tone(noise_power + harmonic_power);
  figures.sfdr_db = -below_tone(figures.worst_spur.power);
  return figures;
}

}  // namespace phasor

#include "ops/lag/audio_match.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>

#include "core/thread_pool.hpp"
#include "dsp/correlation.hpp"
#include "dsp/cross_spectrum.hpp"
#include "dsp/fft_sizes.hpp"
#include "dsp/sums.hpp"
#include "phasor/fft.hpp"
#include "phasor/text.hpp"

// Long signals are first folded onto a short period, as in Hassanieh, Adib, Katabi and Indyk, "Faster GPS via
// the sparse Fourier transform", 2012. That keeps every so-many-th bin, so the correlation is the whole one,
// folded likewise, with more noise. Two periods together tell the true lag from its aliases. Only if no peak
// stands far above the noise are longer periods tried, and at last the whole length.
namespace phasor {
namespace {

/// Shorter periods would save next to nothing.
constexpr std::size_t shortest_fold = 1 << 17;
/// The two periods' aliases lie far apart up to this many turns.
constexpr std::size_t most_fold_turns = 48;
/// Below this many turns, two folds cost over half of what the whole length does.
constexpr std::size_t fewest_fold_turns = 4;
constexpr std::size_t fold_growth = 4;
/// Noise then takes less than 0.1 from the confidence.
constexpr double convincing_in_a_fold = 40;
/// Rivals lie beyond this many half-widths of the peak, and are sought this many times as far again.
constexpr std::ptrdiff_t lobe_half_widths = 6;
constexpr std::ptrdiff_t rival_lobes = 20;
constexpr std::ptrdiff_t widest_half_width = 1000;
constexpr std::size_t samples_per_lag_task = 1 << 14;

/// Whitening stops 60 dB below the loud part of the band. Further down lies leakage, not sound.
template <class Magnitude>
double whitening_floor(std::size_t bins, const Magnitude& magnitude) {
  constexpr std::size_t most_looked_at = 20000;
  constexpr double whitening_range = 1e-6;
  constexpr double loud_percentile = 0.98;
  std::vector<double> sample;
  for (std::size_t k = 0; k < bins; k += 1 + bins / most_looked_at) sample.push_back(magnitude(k));
  return whitening_range * percentile(std::move(sample), loud_percentile) +
         std::numeric_limits<double>::min();
}

struct CentredSound {
  CentredSound(Engine& engine, Sound its_samples) : samples(its_samples) {
    std::vector<double> sums(divide_up(samples.size(), samples_per_lag_task));
    engine.pool().for_ranges(samples.size(), samples_per_lag_task, [&](std::size_t begin, std::size_t end) {
      const float* run = &samples[begin];
      sums[begin / samples_per_lag_task] =
          sum_in_lanes(end - begin, [run](std::size_t i) { return double{run[i]}; });
    });
    mean = static_cast<float>(std::accumulate(sums.begin(), sums.end(), 0.0) /
                              static_cast<double>(samples.size()));
  }

  /// Winds the signal around `out`, less its mean and with its ends faded.
  void fold(Engine& engine, Array<float>& out) const {
    const std::size_t size = samples.size();
    engine.pool().for_ranges(out.size(), samples_per_lag_task / 4, [&](std::size_t begin, std::size_t end) {
      float* sums = &out[begin];
      std::fill_n(sums, end - begin, 0.0F);
      for (std::size_t start = begin; start < size; start += out.size()) {
        const float* run = &samples[start];
        const float centre = mean;
        for (std::size_t i = 0, count = std::min(end - begin, size - start); i < count; ++i)
          sums[i] += run[i] - centre;
      }
    });
    constexpr double longest_ramp = 256;
    const double ramp = std::min(longest_ramp, static_cast<double>(size) / 8);
    for (std::size_t inset = 0; static_cast<double>(inset) + 0.5 < ramp; ++inset) {
      const auto lost = static_cast<float>(1 - end_fade(inset, size, ramp));
      for (const std::size_t i : {inset, size - 1 - inset}) out[i % out.size()] -= lost * (samples[i] - mean);
    }
  }

  Sound samples;
  float mean;
};

/// The samples, two spectra and the plan.
double correlation_bytes(std::size_t period) {
  return 3 * sizeof(float) * static_cast<double>(period) + plan_bytes({1, 1, period}, sizeof(float));
}

/// The shortest period that tells so many lags apart. Folding does not pay for a few lags.
std::size_t first_period(std::size_t lags) {
  const std::size_t period = std::max(shortest_fold, std::bit_ceil(lags / most_fold_turns));
  return period * fewest_fold_turns <= lags ? period : quick_length(lags);
}

/// A negative lag is at the end.
Array<float> whitened_correlation(Engine& engine, const CentredSound& a, const CentredSound& b,
                                  std::size_t period) {
  require_memory(correlation_bytes(period));
  RealFft<float> fft(engine, {period});
  Array<float> samples({period});
  Array<Complex> cross({fft.bin_count()});
  Array<Complex> second({fft.bin_count()});
  a.fold(engine, samples);
  fft.forward(samples, cross);
  b.fold(engine, samples);
  fft.forward(samples, second);
  const auto product = [&](std::size_t k) { return times<double>(std::conj(cross[k]), second[k]); };
  const double floor =
      whitening_floor(cross.size(), [&](std::size_t k) { return std::sqrt(power_of(product(k))); });
  engine.pool().for_ranges(cross.size(), samples_per_lag_task / 2, [&](std::size_t begin, std::size_t end) {
    for (std::size_t k = begin; k < end; ++k) {
      const std::complex<double> bin = product(k);
      cross[k] = Complex(bin * (1 / (std::sqrt(power_of(bin)) + floor)));
    }
  });
  fft.inverse(cross, samples);
  return samples;
}

/// The correlation at a lag is the weaker of its values in two folds, which may be the same one.
class FoldedCorrelation {
 public:
  FoldedCorrelation(Sound first, Sound second) : first_(first), second_(second) {}

  float at(std::ptrdiff_t lag) const {
    const float one = first_[wrapped(lag, first_.size())];
    const float other = second_[wrapped(lag, second_.size())];
    return std::abs(one) <= std::abs(other) ? one : other;
  }

  /// The earliest lag from `from` to `to` with the largest size, if that is above `best`'s; or else `best`.
  std::optional<std::ptrdiff_t> strongest(std::ptrdiff_t from, std::ptrdiff_t to,
                                          std::optional<std::ptrdiff_t> best) const {
    constexpr std::ptrdiff_t lags_per_maximum = 2048;
    float highest = best ? std::abs(at(*best)) : 0;
    for (std::ptrdiff_t lag = from, count = 0; lag <= to; lag += count) {
      const Sound one = first_.subspan(wrapped(lag, first_.size()));
      const Sound other = second_.subspan(wrapped(lag, second_.size()));
      count = std::min({to - lag + 1, std::ssize(one), std::ssize(other), lags_per_maximum});
      const auto size_at = [&](std::size_t i) { return std::min(std::abs(one[i]), std::abs(other[i])); };
      const float top =
          combined_in_lanes(count, 0.0F, size_at, [](float x, float y) { return x > y ? x : y; });
      if (top <= highest) continue;
      highest = top;
      for (best = lag; size_at(*best - lag) < top;) ++*best;
    }
    return best;
  }

  double deviation() const {
    const double energy = sum_in_lanes(first_.size(), [&](std::size_t i) { return square(first_[i]); });
    return std::sqrt(energy / static_cast<double>(first_.size()));
  }

 private:
  Sound first_;
  Sound second_;
};

/// The correlation repeats after `length` lags, or does not repeat within them.
AudioMatch best_peak(const FoldedCorrelation& correlation, std::ptrdiff_t length, std::ptrdiff_t earliest,
                     std::ptrdiff_t latest) {
  const std::ptrdiff_t nearest = std::clamp<std::ptrdiff_t>(0, earliest, latest);
  const std::ptrdiff_t best = correlation.strongest(earliest, latest, nearest).value_or(nearest);
  const double peak = correlation.at(best);
  if (peak == 0) return {{static_cast<double>(nearest)}};
  const std::ptrdiff_t lobe = lobe_half_widths * half_width(widest_half_width, [&](std::ptrdiff_t step) {
                                return correlation.at(best + step) / peak;
                              });
  // A rival counts even beyond the allowed lags, or a narrow search would always look sure.
  const std::ptrdiff_t from =
      std::max(std::min(earliest, best - rival_lobes * lobe), best - length + lobe + 1);
  const std::ptrdiff_t to = std::min(std::max(latest, best + rival_lobes * lobe), best + length - lobe - 1);
  const auto rival =
      correlation.strongest(best + lobe + 1, to, correlation.strongest(from, best - lobe - 1, {}));
  const double confidence = rival               ? std::max(0.0, 1 - std::abs(correlation.at(*rival) / peak))
                            : length < 4 * lobe ? 0
                                                : 1;
  return {{static_cast<double>(best), peak > 0 ? 1 : -1, confidence},
          std::abs(peak),
          std::abs(peak) / correlation.deviation(),
          static_cast<double>(lobe)};
}

bool is_constant(Sound sound) {
  return std::ranges::adjacent_find(sound, std::not_equal_to{}) == sound.end();
}

/// Frames are an eighth of the overlap, within these lengths.
constexpr std::size_t shortest_lag_frame = 32;
constexpr std::size_t longest_lag_frame = 4096;
/// With fewer bins than this overlap gives, a whole lag is all that can be said.
constexpr std::size_t shortest_refined_overlap = 14;
/// Converters and resamplers bend the phase of the top tenth, so it decides only if nothing else can.
constexpr double trusted_band = 0.9;
constexpr double untrusted_weight = 0.01;

/// The lag is tested in up to so many parts of the overlap, of a frame or more.
constexpr std::size_t most_overlap_parts = 32;
constexpr std::size_t shortest_tested_overlap = 2048;
/// A part confirms the lag if its own correlation there is beyond chance, and this share of its highest.
constexpr double confirming_deviations = 4;
constexpr double confirming_share = 0.5;
/// Of the other parts, the loudest few are sought anew, each by a probe of up to this length.
constexpr std::size_t most_sought_parts = 3;
constexpr std::size_t longest_part_probe = 1 << 17;
/// Whole lags that are nearer than this may be one fractional lag.
constexpr double least_lag_change = 2;

/// How far from the lag a part is sought: some seconds, and more in a long recording, where it costs little.
double part_search_radius(double length) { return std::clamp(length / 8, 0x1p17, 0x1p20); }

/// The stretches of a and of b that a whole lag lines up.
struct Overlap {
  Overlap(Sound whole_a, Sound whole_b, double lag) : start_a(static_cast<std::size_t>(std::max(0.0, -lag))) {
    a = whole_a.subspan(std::min(start_a, whole_a.size()));
    b = whole_b.subspan(std::min(static_cast<std::size_t>(std::max(0.0, lag)), whole_b.size()));
    a = a.first(std::min(a.size(), b.size()));
    b = b.first(a.size());
  }
  std::size_t size() const { return a.size(); }
  std::size_t frame() const {
    return std::clamp(std::bit_floor(size() / 8), std::min(size() / 2 * 2, shortest_lag_frame),
                      longest_lag_frame);
  }

  std::size_t start_a;
  Sound a;
  Sound b;
};

struct OverlapPart {
  bool confirms = false;
  /// If it confirms the whole lag: its own, less that one.
  double offset = 0;
  double loudness = 0;
  /// In a.
  std::size_t first = 0;
  std::size_t count = 0;
};

OverlapPart judge_part(RealFft<float>& fft, const std::vector<CrossBin>& bins) {
  const auto size_at = [&](std::size_t k) { return std::sqrt(power_of(bins[k].cross)); };
  const double floor = whitening_floor(bins.size(), size_at);
  std::vector<Complex> whitened(bins.size());
  OverlapPart part;
  for (std::size_t k = 2; k < bins.size(); ++k) {
    whitened[k] = Complex(bins[k].cross / (size_at(k) + floor));
    // Weighting by frequency keeps rumble out of it.
    part.loudness += std::sqrt(bins[k].power_a * bins[k].power_b) * static_cast<double>(k);
  }
  std::vector<float> values(fft.size());
  fft.inverse(whitened, values);
  const FoldedCorrelation correlation(values, values);
  const auto height = [&](std::ptrdiff_t reach) {
    return std::abs(correlation.at(correlation.strongest(-reach, reach, 0).value_or(0)));
  };
  part.confirms = height(1) > std::max(confirming_share * height(std::ssize(values) / 2),
                                       confirming_deviations * correlation.deviation());
  if (!part.confirms) return part;
  // A whitened peak is a sinc, which lies between its two highest samples in the ratio of their heights.
  const std::ptrdiff_t top = correlation.strongest(-1, 1, 0).value_or(0);
  const auto beside = [&](std::ptrdiff_t step) {
    return std::max(0.0, double{correlation.at(top + step) / correlation.at(top)});
  };
  const std::ptrdiff_t side = beside(1) > beside(-1) ? 1 : -1;
  part.offset = static_cast<double>(top) + static_cast<double>(side) * beside(side) / (1 + beside(side));
  return part;
}

/// The slope from the first third of the confirming parts to the last, by their medians (Tukey's resistant
/// line).
double creep_per_sample(std::vector<OverlapPart> parts) {
  constexpr std::size_t fewest_in_a_third = 2;
  // Echoes and noise move the medians by less than this.
  constexpr double least_rise = 0.7;
  std::erase_if(parts, [](const OverlapPart& part) { return !part.confirms; });
  const std::size_t third = parts.size() / 3;
  if (third < fewest_in_a_third) return 0;
  const auto rise = [&](auto member) {
    const auto median = [&](std::span<const OverlapPart> some) {
      std::vector<double> values;
      for (const OverlapPart& part : some) values.push_back(static_cast<double>(part.*member));
      return percentile(std::move(values), 0.5);
    };
    return median(std::span(parts).last(third)) - median(std::span(parts).first(third));
  };
  const double samples = rise(&OverlapPart::offset);
  return std::abs(samples) > least_rise ? samples / rise(&OverlapPart::first) : 0;
}

/// The sample of a, from `first` up to `end`, before which b follows one lag best, and after which the other.
std::size_t change_point(Sound a, Sound b, std::size_t first, std::size_t end, const AudioLag& before,
                         const AudioLag& after) {
  // Steps, so that rumble does not count.
  const auto step_of_b = [&](std::size_t n, const AudioLag& lag) {
    const auto at = static_cast<std::ptrdiff_t>(n) + static_cast<std::ptrdiff_t>(lag.samples);
    return at >= 0 && at + 1 < std::ssize(b) ? lag.polarity * (double{b[at + 1]} - b[at]) : 0;
  };
  std::size_t best = first;
  double lead = 0;
  double best_lead = 0;
  for (std::size_t n = first; n + 1 < end; ++n) {
    lead += (double{a[n + 1]} - a[n]) * (step_of_b(n, before) - step_of_b(n, after));
    if (lead > best_lead) std::tie(best, best_lead) = std::pair(n, lead);
  }
  return best;
}

std::vector<LagChange> find_changes(Engine& engine, Sound a, Sound b, LagRange range, const AudioLag& lag,
                                    std::vector<OverlapPart> parts) {
  const std::span others(
      std::stable_partition(parts.begin(), parts.end(), std::mem_fn(&OverlapPart::confirms)), parts.end());
  const std::span confirming = std::span(parts).first(parts.size() - others.size());
  std::ranges::stable_sort(others, std::greater{}, &OverlapPart::loudness);
  const double radius = part_search_radius(static_cast<double>(a.size() + b.size()));
  std::vector<LagChange> changes;
  for (const OverlapPart& part : others.first(std::min(others.size(), most_sought_parts))) {
    const std::size_t count = std::min(part.count, longest_part_probe);
    const std::size_t first = part.first + (part.count - count) / 2;
    const auto place = [&](double offset) {
      return static_cast<std::size_t>(
          std::clamp(static_cast<double>(first) + lag.samples + offset, 0.0, static_cast<double>(b.size())));
    };
    const std::size_t begin = place(-radius);
    const double shift = static_cast<double>(begin) - static_cast<double>(first);
    AudioMatch own = match_whole_samples(engine, a.subspan(first, count),
                                         b.subspan(begin, place(radius + static_cast<double>(count)) - begin),
                                         {range.earliest - shift, range.latest - shift});
    own.lag.samples += shift;
    const double by = own.lag.samples - lag.samples;
    const auto is_known = [by](const LagChange& change) {
      return std::abs(change.by - by) < least_lag_change;
    };
    // A loud stretch of b raises rivals to a quiet part, but hardly one so near that a clock could explain
    // it.
    const bool is_sure = own.lag.confidence >= doubtful_confidence ||
                         std::abs(by) < most_drift_ppm / 1e6 * static_cast<double>(a.size());
    if (own.significance < beyond_chance || !is_sure || is_known({}) ||
        std::ranges::any_of(changes, is_known))
      continue;
    const auto distance = [&](const OverlapPart& other) {
      return std::max(other.first, part.first) - std::min(other.first, part.first);
    };
    const OverlapPart& nearest =
        confirming.empty() ? part : *std::ranges::min_element(confirming, {}, distance);
    const bool is_later = part.first >= nearest.first;
    changes.push_back({by,
                       is_later ? change_point(a, b, nearest.first, part.first + part.count, lag, own.lag)
                                : change_point(a, b, part.first, nearest.first + nearest.count, own.lag, lag),
                       is_later});
  }
  return changes;
}

/// The whole average, with each bin's phase weighted by its coherence.
std::vector<std::complex<double>> coherent_phases(const std::vector<CrossBin>& bins, std::uint64_t frames) {
  const double floor = whitening_floor(bins.size(), [&](std::size_t k) { return std::abs(bins[k].cross); });
  std::vector<std::complex<double>> phases(bins.size());
  // An offset leaks into the lowest bins, and the highest ones see their own mirror images.
  for (std::size_t k = 2; k + 2 < bins.size(); ++k) {
    const double weight = phase_weight(bins[k].coherence(), static_cast<double>(frames));
    phases[k] = bins[k].cross * (weight / (std::abs(bins[k].cross) + floor));
    if (static_cast<double>(k) > trusted_band * static_cast<double>(bins.size()))
      phases[k] *= untrusted_weight;
  }
  return phases;
}

/// The samples after which the middle of a sound repeats itself, or 0. Steps are compared, so that rumble
/// does not count.
double repetition_period(Engine& engine, Sound sound) {
  constexpr double least_correlation = 0.5;
  const std::size_t count = std::min(sound.size() - 1, longest_part_probe);
  const float* middle = &sound[(sound.size() - 1 - count) / 2];
  RealFft<float> fft(engine, {quick_length(count + count / 2)});
  Array<float> values({fft.size()}, 0);
  for (std::size_t i = 0; i < count; ++i) values[i] = middle[i + 1] - middle[i];
  Array<Complex> bins({fft.bin_count()});
  fft.forward(values, bins);
  // Only the shape counts, and the powers of very large or small samples would not fit a float.
  const double unit =
      1 / (std::sqrt(sum_in_lanes(count, [&](std::size_t i) { return square<double>(values[i]); })) +
           std::numeric_limits<float>::min());
  for (Complex& bin : bins) bin = static_cast<float>(power_of(std::complex<double>(bin) * unit));
  fft.inverse(bins, values);
  float* const end = &values[count / 2];
  const float* peak =
      std::max_element(std::find_if(values.data(), end, [](float value) { return value < 0; }), end);
  return peak<end&& * peak> least_correlation ? static_cast<double>(peak - values.data()) : 0;
}

/// The sound that a rival lag lines up, over that which the best one did in `bins`. In a loop, whitening the
/// whole favours the lag at which the recordings' ends meet, and whitening frames does not.
double rival_share(Engine& engine, RealFft<float>& fft, const std::vector<CrossBin>& bins,
                   const Overlap& rival) {
  if (rival.size() < fft.size()) return 0;
  CrossSpectrum average(engine, fft.size());
  average.add(rival.a, rival.b);
  const double floor = whitening_floor(bins.size(), [&](std::size_t k) { return std::abs(bins[k].cross); });
  const auto height = [&](const std::vector<CrossBin>& own) {
    std::vector<Complex> whitened(bins.size());
    for (std::size_t k = 2; k < bins.size(); ++k)
      whitened[k] = Complex(own[k].cross / (std::abs(bins[k].cross) + floor));
    std::vector<float> values(fft.size());
    fft.inverse(whitened, values);
    // A fraction of a sample spreads a peak over its neighbours.
    return std::hypot(values.back(), values[0], values[1]);
  };
  return height(average.finish()) / (height(bins) + std::numeric_limits<float>::min());
}

/// Moves a whole lag to where the phases agree best.
void fit_phases(const std::vector<std::complex<double>>& phases, LagRange range, AudioLag& lag) {
  const auto agreement = [&](double shift) {
    const std::complex<double> step = std::polar(1.0, pi * shift / static_cast<double>(phases.size() - 1));
    std::complex<double> sum;
    for (auto bin = phases.rbegin(); bin != phases.rend(); ++bin) sum = times(sum, step) + *bin;
    return sum.real();
  };
  // A grid of quarter samples first, and then finer ones around its best place.
  constexpr double coarse_step = 0.25;
  constexpr double finest_step = 1e-5;
  constexpr std::size_t coarse_reach = 64;
  double best = 0;
  double height = std::abs(agreement(0));
  for (double step = coarse_step; step > finest_step; step /= 4) {
    const double centre = best;
    const int reach = step == coarse_step ? static_cast<int>(std::min(coarse_reach, phases.size() / 2)) : 3;
    for (int i = -reach; i <= reach; ++i) {
      const double shift = centre + i * step;
      if (lag.samples + shift < range.earliest || lag.samples + shift > range.latest) continue;
      const double value = std::abs(agreement(shift));
      if (value <= height) continue;
      best = shift;
      height = value;
    }
  }
  if (height == 0) return;
  lag.samples += best;
  lag.polarity = agreement(best) > 0 ? 1 : -1;
}

}  // namespace

double search_bytes(double lags) {
  const std::size_t period = first_period(static_cast<std::size_t>(std::clamp(lags, 1.0, 0x1p56)));
  return correlation_bytes(period) + sizeof(float) * static_cast<double>(period);
}

double match_bytes(const Engine& engine, double length) {
  // A part is sought while the average is held. Near an end of b, the search is short and is not folded.
  const double part = std::min<double>(length, fewest_fold_turns * shortest_fold - 1);
  return std::max(
      search_bytes(length),
      search_bytes(part) + CrossSpectrum::bytes_for(engine, longest_lag_frame,
                                                    static_cast<std::uint64_t>(std::min(length, 0x1p56))));
}

AudioMatch match_whole_samples(Engine& engine, Sound a, Sound b, LagRange range) {
  const auto earliest =
      static_cast<std::ptrdiff_t>(std::max(std::floor(range.earliest), 1.0 - static_cast<double>(a.size())));
  const auto latest =
      static_cast<std::ptrdiff_t>(std::min(std::ceil(range.latest), static_cast<double>(b.size()) - 1));
  if (earliest > latest || is_constant(a) || is_constant(b)) return {};
  const CentredSound centred_a(engine, a);
  const CentredSound centred_b(engine, b);
  const std::size_t needed = std::max(std::ssize(a) + std::max<std::ptrdiff_t>(latest, 0),
                                      std::ssize(b) - std::min<std::ptrdiff_t>(earliest, 0));
  const auto length = static_cast<std::ptrdiff_t>(quick_length(needed));
  const auto search = [&](std::size_t period) {
    const Array<float> first = whitened_correlation(engine, centred_a, centred_b, period);
    if (period >= needed) return best_peak({first, first}, length, earliest, latest);
    // A period of 125/128 of a power of two is as quick, and has its aliases elsewhere.
    const Array<float> second = whitened_correlation(engine, centred_a, centred_b, period / 128 * 125);
    return best_peak({first, second}, length, earliest, latest);
  };
  std::size_t period = first_period(needed);
  AudioMatch match = search(period);
  while (period < needed && match.significance < convincing_in_a_fold) {
    period = period * fold_growth * fewest_fold_turns <= needed ? period * fold_growth : length;
    try {
      match = search(period);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::too_large) throw;
      match.refusal = {error.code(), "the match is faint, and a more sensitive search needs another " +
                                         format_bytes(correlation_bytes(length)) + " of memory"};
      break;
    }
  }
  return match;
}

void refine_lag(Engine& engine, Sound a, Sound b, LagRange range, AudioLag& lag) {
  const Overlap overlap(a, b, lag.samples);
  if (overlap.size() < shortest_refined_overlap) return;
  CrossSpectrum average(engine, overlap.frame());
  average.add(overlap.a, overlap.b);
  const std::vector<CrossBin> bins = average.finish();
  fit_phases(coherent_phases(bins, average.frames()), range, lag);
}

void refine_and_test(Engine& engine, Sound a, Sound b, LagRange range, AudioMatch& match) {
  const Overlap overlap(a, b, match.lag.samples);
  if (overlap.size() < shortest_tested_overlap) return refine_lag(engine, a, b, range, match.lag);
  CrossSpectrum average(engine, overlap.frame());
  RealFft<float> fft(engine, {overlap.frame()});
  std::vector<OverlapPart> parts(std::min(most_overlap_parts, overlap.size() / overlap.frame()));
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::size_t first = overlap.size() * i / parts.size();
    const std::size_t count = overlap.size() * (i + 1) / parts.size() - first;
    average.add(overlap.a.subspan(first, count), overlap.b.subspan(first, count));
    parts[i] = judge_part(fft, average.latest());
    parts[i].first = overlap.start_a + first;
    parts[i].count = count;
  }
  const AudioLag whole = match.lag;
  const std::vector<CrossBin> bins = average.finish();
  fit_phases(coherent_phases(bins, average.frames()), range, match.lag);
  const double period = repetition_period(engine, overlap.a);
  for (const double rival : {whole.samples - period, whole.samples + period}) {
    if (period > match.lobe && rival >= range.earliest && rival <= range.latest)
      match.lag.confidence =
          std::clamp(1 - rival_share(engine, fft, bins, {a, b, rival}), 0.0, match.lag.confidence);
  }
  match.creep = creep_per_sample(parts) * static_cast<double>(overlap.size());
  match.changes = find_changes(engine, a, b, range, whole, std::move(parts));
}

}  // namespace phasor

#include "ops/response/checked_average.hpp"

#include "core/listener.hpp"
#include "phasor/text.hpp"
#include "phasor/units.hpp"

namespace phasor {
namespace {

/// The error that a frame's length causes falls with its square, so frames this much longer have next to
/// none.
constexpr std::size_t second_opinion_frames = 4;
/// Over all bins. At the top of a resonance the error is two to four times as large.
constexpr double notable_bias_db = 0.15;
constexpr double response_deviations = 5;
/// A bin counts as measured if noise would be as coherent in no more than this share of bins.
constexpr double chance_coherence_share = 1e-3;
constexpr double least_useful_coherence = 0.5;

constexpr std::size_t most_response_parts = 64;
constexpr std::size_t fewest_response_parts = 4;
constexpr std::size_t shortest_response_part = 1024;
constexpr std::size_t most_bins_per_part = 600;
constexpr std::size_t fewest_bins_per_octave = 4;
/// Resampling makes the top tenth of the band vary by itself.
constexpr double steady_band_share = 0.9;
/// Bins in which A has less than this share of its mean power hold only leakage.
constexpr double excited_power_share = 1e-5;
/// A response whose variance is this share of its square reads 0.09 dB low.
constexpr double notable_change_share = 0.02;
/// Clipping this share of noise takes about 0.1 dB from the gain.
constexpr double notable_clipped_share = 0.005;
constexpr double linear_coherence = 0.999;
/// A blow lies in no more parts than this. If what rings on after it lowers the coherence this far, the gain
/// is 0.5 dB out.
constexpr double most_parts_of_a_blow = 2;
constexpr double least_blow_coherence = 0.98;

std::size_t part_length(std::size_t frame) { return std::max(frame, shortest_response_part); }
std::size_t kept_bin_step(std::size_t frame) { return divide_up(frame / 2 + 1, most_bins_per_part); }
std::size_t kept_bins(std::size_t frame) { return divide_up(frame / 2 + 1, kept_bin_step(frame)); }

FrameOptions even_frames(std::size_t frame) {
  return {.framing = {frame, frame / 2},
          .own_window = [frame] { return power_complementary_window(frame); },
          .margin = frame / 2};
}

SignalFormat census_format(double rate) { return {.rate = rate, .fits_single = true}; }
constexpr StatsOptions unknown_range{-std::numeric_limits<double>::infinity(),
                                     std::numeric_limits<double>::infinity()};

}  // namespace

CheckedAverage::Evidence::Evidence(Engine& engine, std::size_t frame, double rate)
    : second_opinion(engine, even_frames(second_opinion_frames * frame)),
      parts(kept_bins(frame), most_response_parts, part_length(frame)),
      census_a(engine, census_format(rate), unknown_range),
      census_b(engine, census_format(rate), unknown_range) {}

CheckedAverage::CheckedAverage(Engine& engine, std::size_t frame, double rate, const ResponseOptions& options)
    : frame_(frame), rate_(rate), drift_is_out_(options.drift), average_(engine, frame, options.window) {
  if (Listener(options)) evidence_.emplace(engine, frame, rate);
}

double CheckedAverage::bytes_for(const Engine& engine, std::size_t frame, double rate,
                                 const ResponseOptions& options, std::uint64_t samples) {
  const double average = CrossSpectrum::bytes_for(engine, frame, samples);
  if (!Listener(options)) return average;
  // The second opinion's margins add a frame, and it is finished only if there are enough frames to test.
  const std::size_t longer = second_opinion_frames * frame;
  return average +
         CrossSpectrum::bytes_for(engine, longer, samples < 2 * frame ? samples : samples + longer) +
         2 * SampleCensus::bytes_for(census_format(rate), samples) +
         static_cast<double>(most_response_parts * kept_bins(frame) * sizeof(CrossBin));
}

void CheckedAverage::add(std::span<const float> a, std::span<const float> b) {
  if (!evidence_) return average_.add(a, b);
  evidence_->second_opinion.add(a, b);
  evidence_->census_a.add({a.data(), ElementType::float32, {a.size()}});
  evidence_->census_b.add({b.data(), ElementType::float32, {b.size()}});
  const auto& parts = evidence_->parts;
  for (std::size_t done = 0, count = 0; done < a.size(); done += count) {
    count = std::min<std::uint64_t>(a.size() - done, parts.steps() + parts.room() - samples_);
    average_.add(a.subspan(done, count), b.subspan(done, count));
    samples_ += count;
    if (samples_ == parts.steps() + parts.room()) end_part();
  }
}

void CheckedAverage::end_part() {
  HalvingHistory<CrossBin>& parts = evidence_->parts;
  // A quick change no longer shows once the parts have grown long, so it is sought before they merge.
  if (!changes_from_ && parts.rows() + 1 == most_response_parts) changes_from_ = find_change();
  const std::vector<CrossBin> bins = average_.latest();
  parts.add(samples_ - parts.steps(), [&](std::span<CrossBin> row) {
    for (std::size_t i = 0; i < row.size(); ++i) row[i] = bins[i * kept_bin_step(frame_)];
  });
}

std::vector<CrossBin> CheckedAverage::finish() {
  if (evidence_ && samples_ > evidence_->parts.steps()) end_part();
  return average_.finish();
}

// If the system stays the same, what its mean response misses in one part is unrelated to what it misses in
// the next, whatever the noise. So the product of the two measures the change alone, as in Durbin and
// Watson's test.
std::optional<double> CheckedAverage::find_change() const {
  const HalvingHistory<CrossBin>& parts = evidence_->parts;
  if (parts.rows() < fewest_response_parts) return std::nullopt;
  std::vector<CrossBin> all(kept_bins(frame_));
  double mean_power = 0;
  for (std::size_t k = 0; k < all.size(); ++k) {
    for (std::size_t part = 0; part < parts.rows(); ++part) all[k].merge(parts.row(part)[k]);
    mean_power += k > 1 ? all[k].power_a / static_cast<double>(all.size()) : 0;
  }
  std::optional<double> lowest;
  for (auto end = static_cast<std::size_t>(steady_band_share * static_cast<double>(all.size()));
       end >= 2 * fewest_bins_per_octave; end /= 2) {
    double change = 0;
    double variance = 0;
    double explained = 0;
    for (std::size_t k = end / 2; k < end; ++k) {
      if (all[k].power_a <= excited_power_share * mean_power || all[k].power_b == 0) continue;
      std::complex<double> earlier;
      for (std::size_t part = 0; part < parts.rows(); ++part) {
        const CrossBin& bin = parts.row(part)[k];
        const std::complex<double> missed =
            bin.power_a > 0 ? (bin.cross - all[k].cross * (bin.power_a / all[k].power_a)) /
                                  std::sqrt(bin.power_a * all[k].power_b)
                            : 0.0;
        const double product = (missed * std::conj(std::exchange(earlier, missed))).real();
        change += product;
        variance += 2 * square(product);  // neighbouring bins share their noise
      }
      explained += all[k].coherence();
    }
    if (change > notable_change_share * explained && change > response_deviations * std::sqrt(variance))
      lowest = static_cast<double>(end) / 2 / static_cast<double>(all.size());
  }
  return lowest;
}

std::optional<double> CheckedAverage::find_bias(const std::vector<CrossBin>& bins) {
  const std::vector<CrossBin> longer = evidence_->second_opinion.finish();
  const auto count = static_cast<double>(frames());
  const double longer_count = std::max(1.0, count / second_opinion_frames);
  const double measured_from =
      std::max(least_useful_coherence, 1 - std::pow(chance_coherence_share, 1 / (count - 1)));
  // The factor that best brings this response to the second opinion's, by least squares.
  double product = 0;
  double predicted = 0;
  double variance = 0;
  for (std::size_t k = 2; k < bins.size(); ++k) {
    if (bins[k].coherence() < measured_from) continue;
    const CrossBin& other = longer[second_opinion_frames * k];
    const std::complex<double> response = bins[k].cross / bins[k].power_a;
    double unexplained = 1 - bins[k].coherence();
    if (longer_count > fewest_response_parts)
      unexplained = std::min(unexplained, (1 - other.coherence()) * longer_count / (longer_count - 2));
    product += (std::conj(response) * other.cross).real();
    predicted += power_of(response) * other.power_a;
    variance += power_of(response) * other.power_a * other.power_b * unexplained / (2 * longer_count);
  }
  if (predicted == 0 || std::abs(product - predicted) < response_deviations * std::sqrt(variance))
    return std::nullopt;
  const double decibels = power_to_db(square(product / predicted));
  return std::abs(decibels) > notable_bias_db ? std::optional(decibels) : std::nullopt;
}

bool CheckedAverage::is_one_blow() const {
  const HalvingHistory<CrossBin>& parts = evidence_->parts;
  double sum = 0;
  double squares = 0;
  for (std::size_t part = 0; part < parts.rows(); ++part) {
    double power = 0;
    for (std::size_t k = 2; k < kept_bins(frame_); ++k) power += parts.row(part)[k].power_a;
    sum += power;
    squares += square(power);
  }
  return parts.rows() >= fewest_response_parts && square(sum) <= most_parts_of_a_blow * squares;
}

std::optional<Message> CheckedAverage::doubt(const std::vector<CrossBin>& bins) {
  if (!evidence_) return std::nullopt;
  double explained = 0;
  double weighted = 0;
  for (std::size_t k = 2; k < bins.size(); ++k) {
    explained += bins[k].explained_power();
    weighted += bins[k].explained_power() * bins[k].coherence();
  }
  const double coherence = explained > 0 ? weighted / explained : 0;

  // A clipped stimulus that comes out as it went in is no fault.
  const auto clipped_share = [&](SampleCensus& census) {
    const std::uint64_t in_runs = census.finish().front().clipped;
    // The few values of a periodic signal pile up too, but leave the coherence perfect.
    return static_cast<double>(coherence < linear_coherence ? census.piled_up(0) : in_runs) /
           static_cast<double>(samples_);
  };
  const double clipped = clipped_share(evidence_->census_b);
  if (clipped > notable_clipped_share + clipped_share(evidence_->census_a))
    return "B is clipped in " + rounded(100 * clipped, 2) +
           "% of its samples, so the gain reads low; measure again at a lower level";
  if (const std::optional<double> from = changes_from_ ? changes_from_ : find_change()) {
    return Message(drift_is_out_ ? codes::response_changes_despite_drift : codes::response_changes,
                   "the system or its timing changes during the recording, so the gain is wrong from about " +
                       rounded(*from * rate_ / 2, 1) + " Hz on");
  }
  const auto rings_on = [&](const std::string& effect) {
    return Message(
        codes::response_outlasts_frame, "the system rings on while the window changes, so " + effect,
        {{"frame", std::to_string(second_opinion_frames * frame_)}, {"samples", std::to_string(samples_)}});
  };
  if (const std::optional<double> decibels = find_bias(bins))
    return rings_on("the gain reads " + rounded(std::abs(*decibels), 2) + " dB " +
                    (*decibels > 0 ? "low" : "high") + " overall, and more at a resonance");
  // One blow gives too few frames for that test, and errors of both signs.
  if (coherence < least_blow_coherence && is_one_blow()) return rings_on("a resonance's shape is wrong");
  if (coherence >= least_useful_coherence || bins.size() <= 2) return std::nullopt;
  return "A explains only " + rounded(100 * coherence, 2) +
         "% of B, so the gain is uncertain, and low if the noise is in A; measure again at a higher level, "
         "or with a longer frame";
}

}  // namespace phasor

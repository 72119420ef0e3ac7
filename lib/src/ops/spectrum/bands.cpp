#include "phasor/bands.hpp"

#include <bit>

#include "core/listener.hpp"
#include "ops/spectrum/even_spectrum.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// A tone's main lobe is then under a quarter of the narrowest band.
constexpr double bins_per_band = 16;
/// Some 150 MB of buffers. It resolves the third octave at 20 Hz up to a rate of 1.2 MHz.
constexpr double longest_band_frame = 1 << 22;
/// Wide bands still need sharp edges.
constexpr double shortest_band_frame = 1 << 14;
/// A band of fewer bins than this gives a tenth or more of a tone at its centre to its neighbours.
constexpr double least_resolved_bins = 2;

std::size_t frame_for_bands(const BandOptions& options, const std::vector<Band>& bands, double rate) {
  if (options.frame > 0) return options.frame;
  double frame = shortest_band_frame;
  for (const Band& band : bands) frame = std::max(frame, bins_per_band * rate / (band.high_hz - band.low_hz));
  return std::bit_ceil(static_cast<std::size_t>(std::min(frame, longest_band_frame)));
}

void require_bands_within(const std::vector<Band>& bands, const SignalFormat& format) {
  require_valid(format);
  if (bands.empty()) throw Error(ErrorKind::usage, "there must be a band to measure");
  const double centre = format.is_iq ? format.centre_hz : 0;
  const double lowest = format.is_iq ? centre - format.rate / 2 : 0;
  const double highest = centre + format.rate / 2;
  for (const Band& band : bands) {
    if (!(band.low_hz < band.high_hz)) throw Error(ErrorKind::usage, "the edges of a band must rise");
    if (band.low_hz < highest && band.high_hz > lowest) continue;
    throw Error(ErrorKind::input, codes::band_beyond_signal,
                "holds frequencies from " + rounded(lowest, 10) + " to " + rounded(highest, 10) +
                    " Hz, so none from " + rounded(band.low_hz, 10) + " to " + rounded(band.high_hz, 10) +
                    " Hz");
  }
}

}  // namespace

std::vector<Band> standard_bands(unsigned per_octave, double rate, double min_hz, double max_hz) {
  if (per_octave != 1 && per_octave != 3)
    throw Error(ErrorKind::usage, "standard bands are octaves or thirds");
  require_valid({.rate = rate});
  const double lowest = min_hz > 0 ? min_hz : std::min(20.0, rate / 200);
  // An octave is a factor of 10^0.3, and band 0 is centred on 1 kHz.
  const double per_decade = per_octave / 0.3;
  const auto hertz_at = [&](double number) { return 1000 * std::pow(10, number / per_decade); };
  std::vector<Band> bands;
  const double first = std::round(per_decade * std::log10(lowest / 1000));
  for (double number = first; hertz_at(number) < rate / 2 && hertz_at(number - 0.5) < max_hz; ++number)
    bands.push_back({hertz_at(number), hertz_at(number - 0.5), hertz_at(number + 0.5)});
  if (!bands.empty()) return bands;
  throw Error(
      ErrorKind::input, codes::empty_frequency_range,
      "has no band between " + rounded(lowest, 6) + " and " + rounded(std::min(max_hz, rate / 2), 6) + " Hz");
}

std::vector<Band> bands_between(const std::vector<double>& edges) {
  if (edges.size() < 2) throw Error(ErrorKind::usage, "a band needs two edges");
  std::vector<Band> bands;
  for (std::size_t i = 0; i + 1 < edges.size(); ++i) {
    const double low = edges[i];
    const double high = edges[i + 1];
    if (!(low < high) || !std::isfinite(high - low))
      throw Error(ErrorKind::usage, "the edges of bands must rise");
    bands.push_back({low > 0 ? std::sqrt(low * high) : (low + high) / 2, low, high});
  }
  return bands;
}

struct BandMeter::State {
  State(Engine& engine, const SignalFormat& its_format, std::vector<Band> its_bands,
        const BandOptions& its_options)
      : format(its_format),
        bands(std::move(its_bands)),
        options(its_options),
        spectrum(engine, format, frame_for_bands(options, bands, format.rate), options.detrend) {}

  BandLevels levels_of(PowerShares& shares) const {
    shares.apply(options.weighting);
    BandLevels levels{bands, Array<double>({format.signals(), bands.size()}),
                      static_cast<double>(spectrum.samples()) / format.rate};
    for (std::size_t i = 0; i < levels.power.size(); ++i) {
      const Band& band = bands[i % bands.size()];
      levels.power[i] = shares.between(i / bands.size(), band.low_hz, band.high_hz);
    }
    return levels;
  }

  SignalFormat format;
  std::vector<Band> bands;
  BandOptions options;
  EvenSpectrum spectrum;
};

BandMeter::BandMeter(Engine& engine, const SignalFormat& format, std::vector<Band> bands,
                     const BandOptions& options) {
  require_bands_within(bands, format);
  state_ = std::make_unique<State>(engine, format, std::move(bands), options);
}

BandMeter::~BandMeter() = default;

void BandMeter::add(const ArrayView& block) { state_->spectrum.add(block); }

std::optional<BandLevels> BandMeter::latest() {
  if (state_->spectrum.samples() == 0) return std::nullopt;
  PowerShares shares = state_->spectrum.latest();
  return state_->levels_of(shares);
}

BandLevels BandMeter::finish() {
  PowerShares shares = state_->spectrum.finish();
  const double narrowest = least_resolved_bins * shares.resolution_hz;
  const auto blurred = std::ranges::count_if(
      state_->bands, [&](const Band& band) { return band.high_hz - band.low_hz < narrowest; });
  if (blurred > 0) {
    const std::string what = "power spills over the edges of " + counted(blurred, "band") +
                             " narrower than " + rounded(narrowest, 3) + " Hz";
    Listener(state_->options)
        .note(state_->spectrum.samples() > state_->spectrum.frame()
                  ? Message(codes::too_slow_for_frame, "has frames so short that " + what)
                  : Message("is so short that " + what));
  }
  return state_->levels_of(shares);
}

double bytes_needed(const Engine& engine, const BandOptions& options, const std::vector<Band>& bands,
                    const SignalFormat& format, std::optional<std::uint64_t> frames) {
  require_bands_within(bands, format);
  return EvenSpectrum::bytes_for(engine, format, frame_for_bands(options, bands, format.rate),
                                 frames.value_or(long_stream));
}

}  // namespace phasor

#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "phasor/levels.hpp"

namespace phasor {

struct Band {
  double centre_hz;
  double low_hz;
  double high_hz;
};

/// The base-ten bands of IEC 61260-1, `per_octave` to an octave (1 or 3), from the one that holds `min_hz` to
/// the last that is centred below half the rate and starts below `max_hz`. A `min_hz` of 0 or less stands for
/// 20 Hz, or a two-hundredth of the rate if that is lower.
std::vector<Band> standard_bands(unsigned per_octave, double rate, double min_hz = 0,
                                 double max_hz = std::numeric_limits<double>::infinity());

/// The bands between rising edges.
std::vector<Band> bands_between(const std::vector<double>& edges);

struct BandOptions {
  Weighting weighting = Weighting::none;
  Detrend detrend = Detrend::none;
  /// 0 picks one that resolves the narrowest band.
  std::size_t frame = 0;
  /// Superseded by `notify`.
  Notify note = {};
  /// Hears of bands that are too narrow to be told from their neighbours.
  Notify notify = {};
};

struct BandLevels {
  std::vector<Band> bands;
  /// [channels, bands], relative to a full-scale sine.
  Array<double> power;
  double seconds = 0;
};

/// The mean power between the edges of each band, in bounded memory. Every sample counts alike.
class BandMeter {
 public:
  /// Throws ErrorKind::input if a band lies outside the signal's frequencies.
  BandMeter(Engine& engine, const SignalFormat& format, std::vector<Band> bands,
            const BandOptions& options = {});
  ~BandMeter();

  void add(const ArrayView& block);
  /// For a live view: the levels of the last frame or so, which is some seconds long.
  std::optional<BandLevels> latest();
  /// Call it once. Throws ErrorKind::input if no sample came.
  BandLevels finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The most memory that a BandMeter allocates for a stream of so many frames, or else for a long one.
double bytes_needed(const Engine& engine, const BandOptions& options, const std::vector<Band>& bands,
                    const SignalFormat& format, std::optional<std::uint64_t> frames = {});

}  // namespace phasor

namespace phasor::codes {
/// A band, or a range of them, lies where the signal has no frequencies.
inline constexpr Code band_beyond_signal{"band_beyond_signal"};
}  // namespace phasor::codes

#pragma once

#include <optional>

#include "core/halving_history.hpp"
#include "dsp/cross_spectrum.hpp"
#include "ops/spectrum/sample_census.hpp"
#include "phasor/response.hpp"

namespace phasor {

/// The average that a response is read from. It stands for a linear system that stays the same throughout,
/// and that forgets its input in much less than a frame. If anybody listens, each of these is tested.
class CheckedAverage {
 public:
  CheckedAverage(Engine& engine, std::size_t frame, double rate, const ResponseOptions& options);

  static double bytes_for(const Engine& engine, std::size_t frame, double rate,
                          const ResponseOptions& options, std::uint64_t samples);

  /// The next samples of both, equally many.
  void add(std::span<const float> a, std::span<const float> b);
  /// Call it once.
  std::vector<CrossBin> finish();
  std::uint64_t frames() const { return average_.frames(); }
  /// After `finish`: the likeliest cause, if those `bins` cannot be believed.
  std::optional<Message> doubt(const std::vector<CrossBin>& bins);

 private:
  struct Evidence {
    Evidence(Engine& engine, std::size_t frame, double rate);

    /// Through longer frames, in which every sample counts alike.
    CrossSpectrum second_opinion;
    /// Some of the bins, for each part of the recording.
    HalvingHistory<CrossBin> parts;
    SampleCensus census_a;
    SampleCensus census_b;
  };

  void end_part();
  /// The lowest frequency, as a share of half the rate, at which the parts' responses differ.
  std::optional<double> find_change() const;
  /// Whether nearly all of A's power came at once.
  bool is_one_blow() const;
  /// By how many decibels the second opinion is higher, if that is neither small nor chance.
  std::optional<double> find_bias(const std::vector<CrossBin>& bins);

  std::size_t frame_;
  double rate_;
  bool drift_is_out_;
  CrossSpectrum average_;
  std::optional<Evidence> evidence_;
  std::uint64_t samples_ = 0;
  std::optional<double> changes_from_;
};

}  // namespace phasor

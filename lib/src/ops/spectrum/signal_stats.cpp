#include "phasor/signal_stats.hpp"

#include <bit>
#include <numeric>

#include "ops/spectrum/sample_census.hpp"
#include "ops/spectrum/spectrum_faults.hpp"

namespace phasor {
namespace {

/// Bins of about a hertz part hum from the noise around it, and follow the weighting curves down to 10 Hz.
std::size_t stats_frame(double rate) {
  return std::bit_ceil(static_cast<std::size_t>(std::clamp(rate, 0x1p12, 0x1p20)));
}

}  // namespace

struct StatsMeter::State {
  State(Engine& engine, const SignalFormat& its_format, const StatsOptions& options)
      : format(its_format),
        weighting(options.weighting),
        spectrum(engine, format, stats_frame(format.rate), Detrend::none),
        census(engine, format, options) {}

  SignalFormat format;
  Weighting weighting;
  EvenSpectrum spectrum;
  SampleCensus census;
};

StatsMeter::StatsMeter(Engine& engine, const SignalFormat& format, const StatsOptions& options) {
  require_valid(format);
  if (!(options.lowest < 0 && options.highest > 0))
    throw Error(ErrorKind::usage, "the ends of a range of samples lie on either side of 0");
  SignalFormat real = format;
  real.is_iq = false;
  state_ = std::make_unique<State>(engine, real, options);
}

StatsMeter::~StatsMeter() = default;

void StatsMeter::add(const ArrayView& block) {
  state_->census.add(block);
  state_->spectrum.add(block);
}

std::vector<ChannelStats> StatsMeter::finish() {
  State& state = *state_;
  std::vector<ChannelStats> stats = state.census.finish();
  for (ChannelStats& channel : stats) channel.bandwidth_hz = state.format.rate / 2;
  if (state.spectrum.samples() == 0) return stats;

  PowerShares shares = state.spectrum.finish();
  const double averages = std::max(
      1.0, static_cast<double>(state.spectrum.samples()) / static_cast<double>(state.spectrum.frame()));
  for (std::size_t channel = 0; channel < stats.size(); ++channel) {
    stats[channel].bandwidth_hz = find_bandwidth(shares, channel);
    stats[channel].hum_hz = find_hum(shares, channel, averages);
  }
  if (state.weighting == Weighting::none) return stats;
  shares.apply(state.weighting);
  for (std::size_t channel = 0; channel < stats.size(); ++channel)
    stats[channel].power = std::accumulate(shares.power.row(channel), shares.power.row(channel + 1), 0.0);
  return stats;
}

}  // namespace phasor

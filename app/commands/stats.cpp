#include <array>
#include <cmath>

#include "commands/shared/signal_flags.hpp"
#include "phasor/render/audio_spectrum_view.hpp"

namespace phasor::app {
namespace {

class Stats final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    signal_.add_weighting_flag(flags);
    signal_.add_level_flags(flags, settings);
    add_keep_partial_flag(flags, settings);
    flags.ignore(Scope::images);
  }

  void run(Job& job) const override {
    OpenSignal signal = signal_.open(job, job.inputs.open(0, kept_channels));
    signal.legend.require_one_unit();
    StatsOptions options = signal.range.value_or(StatsOptions{-HUGE_VAL, HUGE_VAL});
    options.weighting = signal.legend.weighting;
    signal_.prepare(job, signal, bytes_needed(job.engine, options, signal.format, signal.frames()));
    StatsMeter meter(job.engine, signal.format, options);
    job.inputs.for_each_block(*signal.reader, [&](const ArrayView& block) { meter.add(block); });
    job.outputs.deliver(render::view_of(meter.finish(), signal.legend));
  }

 private:
  SignalFlags signal_;
};

constexpr std::array stats_examples{
    Example{"a row for each channel", "phasor stats mics.wav"},
    Example{"the most clipped recordings first", "phasor stats *.wav | sort -t, -k6,6nr"},
};

}  // namespace

extern const CommandEntry stats_command{"stats",
                                        "Level, clipping, silence, bandwidth and hum",
                                        "INPUT... [flags]",
                                        stats_examples,
                                        create<Stats>,
                                        render::Content::values};

}  // namespace phasor::app

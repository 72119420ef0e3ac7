#include <array>
#include <cmath>

#include "commands/shared/signal_flags.hpp"
#include "phasor/render/audio_spectrum_view.hpp"

namespace phasor::app {
namespace {

class Stats final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    flags.value("--every", "TIME", "a row for each interval, and a figure of the level over time", every_,
                parse_time_span);
    add_detrend_flag(flags, "what to subtract from the levels", detrend_);
    signal_.add_weighting_flag(flags);
    signal_.add_level_flags(flags, settings);
    add_keep_partial_flag(flags, settings);
    add_picture_flags(flags, settings, false);
    flags.ignore(Scope::images);
    flags.ignore({"--colormap"});
  }

  void prepare(Settings& settings) override {
    settings.overlays = every_.has_value();
    if (every_ && every_->value == 0) fail_usage("--every needs a time above 0");
    const auto is_drawing = [](const Destination& output) {
      return output.format && output.format->content == render::Content::drawing;
    };
    if (!every_ && std::ranges::any_of(settings.outputs, is_drawing))
      fail_usage("stats draws only the level over time; add --every, such as --every 1s");
  }

  void run(Job& job) const override {
    OpenSignal signal = signal_.open(job, job.inputs.open(0, kept_channels));
    signal.legend.require_one_unit();
    StatsOptions options = signal.range.value_or(StatsOptions{-HUGE_VAL, HUGE_VAL});
    options.weighting = signal.legend.weighting;
    options.detrend = detrend_;
    if (every_)
      return measure_intervals(job, signal,
                               {every_->samples(signal.format.rate) / signal.format.rate, options});
    signal_.prepare(job, signal, bytes_needed(job.engine, options, signal.format, signal.frames()));
    StatsMeter meter(job.engine, signal.format, options);
    job.inputs.for_each_block(*signal.reader, [&](const ArrayView& block) { meter.add(block); });
    job.outputs.deliver(render::view_of(meter.finish(), signal.legend));
  }

 private:
  void measure_intervals(Job& job, OpenSignal& signal, const IntervalOptions& options) const {
    signal_.prepare(job, signal, bytes_needed(job.engine, options, signal.format, signal.frames()));
    IntervalMeter meter(job.engine, signal.format, options);
    render::Writer writer = job.outputs.open({render::Pieces::rows});
    const auto view = [&](std::vector<IntervalStats> intervals) {
      return render::view_of(std::move(intervals), options.seconds, signal.legend);
    };
    const bool keeps_all = writer.waits_for_figure() || writer.waits_for_numbers();
    std::vector<IntervalStats> kept;
    const auto take = [&](std::vector<IntervalStats> ended) {
      if (ended.empty()) return;
      if (!keeps_all) kept.clear();
      kept.insert(kept.end(), ended.begin(), ended.end());
      if (writer.streams()) writer.append_rows(view(std::move(ended)));
      if (signal.is_live() && job.outputs.is_redraw_due()) job.outputs.redraw(view(kept));
    };
    job.inputs.for_each_block(*signal.reader, [&](const ArrayView& block) { take(meter.add(block)); });
    take(meter.finish());
    const render::Result whole = view(std::move(kept));
    writer.append(whole);
    writer.finish();
  }

  std::optional<io::Duration> every_;
  Detrend detrend_ = Detrend::none;
  SignalFlags signal_;
};

constexpr std::array stats_examples{
    Example{"a row for each channel", "phasor stats mics.wav"},
    Example{"a noise level, second by second", "phasor stats hum.wav --weighting a --every 1s -o level.png"},
    Example{"the most clipped recordings first", "phasor stats *.wav | sort -t, -k6,6nr"},
};

}  // namespace

extern const CommandEntry stats_command{"stats",
                                        "Level, clipping, silence, bandwidth and hum",
                                        "INPUT... [flags]",
                                        stats_examples,
                                        create<Stats>,
                                        render::Content::drawing};

}  // namespace phasor::app

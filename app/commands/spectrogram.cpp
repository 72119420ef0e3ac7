#include <array>

#include "args/frame_length.hpp"
#include "args/window_flag.hpp"
#include "commands/shared/signal_flags.hpp"
#include "phasor/render/spectrogram_view.hpp"

namespace phasor::app {
namespace {

class Spectrogram final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    frame_.add_to(flags, "--frame", "a frame (1024; 2048 for librosa's mel bands)", 2);
    hop_.add_to(flags, "--hop", "from frame to frame (a quarter of one)");
    add_window_flag(flags, window_, "hann");
    flags.toggle("--whole-frames", "drop a last frame that would need padding",
                 options_.framing.whole_frames);
    flags.count("--peaks", "list each frame's N strongest tones", peaks_);
    flags.count("--mel", "N log-mel bands in place of the bins", mel_, 1, most_mel_bands)
        .excludes("--peaks")
        .excludes("--unit")
        .excludes("--calibrate")
        .excludes("--whole-frames");
    flags
        .choice("--like", "whose mel bands (librosa)", like_,
                Choices<RowValues>{{"librosa", RowValues::librosa_mel},
                                   {"tensorflow", RowValues::tensorflow_mel}})
        .needs("--mel");
    add_detrend_flag(flags, "what to subtract from each frame", options_.detrend);
    signal_.add_weighting_flag(flags);
    signal_.add_level_flags(flags, settings);
    signal_.add_centre_flag(flags);
    add_keep_partial_flag(flags, settings);
    add_picture_flags(flags, settings, false);
    add_frequency_flags(flags, settings, [this] { return peaks_ > 0 || mel_ > 0; });
    flags.ignore(Scope::images);
  }

  void prepare(Settings& settings) override {
    if (mel_ > 0) options_.values = like_.value_or(RowValues::librosa_mel);
    if (peaks_ > 0) options_.values = RowValues::tones;
    options_.count = std::max({mel_, peaks_, std::size_t{1}});

    options_.window = window_.value_or(Window::hann);
    options_.min_hz = settings.style.min_frequency;
    options_.max_hz = settings.style.max_frequency;
  }

  void run(Job& job) const override {
    OpenSignal signal = signal_.open(job, job.inputs.open(0, mixed_channels));
    SpectrogramOptions options = options_;
    options.framing.frame =
        frame_.samples(signal.format.rate).value_or(options.values == RowValues::librosa_mel ? 2048 : 1024);
    options.framing.hop =
        hop_.samples(signal.format.rate).value_or(std::max<std::size_t>(1, options.framing.frame / 4));
    options.weighting = signal.legend.weighting;
    options.notify = job.messages.listener();
    // A table of bins has one channel after another, so it must wait for the end.
    const bool has_rows = signal.format.signals() == 1 || options.values != RowValues::decibels;
    render::Writer writer = job.outputs.open({has_rows ? render::Pieces::rows : render::Pieces::whole});
    const render::SpectrogramNeeds needs = needs_of(job, signal, writer);
    signal_.prepare(job, signal,
                    render::bytes_needed(job.engine, options, needs, signal.format, signal.legend.style));
    render::SpectrogramView view(job.engine, signal.format, options, signal.legend, needs);
    job.inputs.for_each_block(*signal.reader, [&](const ArrayView& block) {
      view.add(block);
      if (!signal.is_live()) return;
      view.flush();
      if (!job.outputs.is_redraw_due()) return;
      if (const auto recent = view.recent()) job.outputs.redraw(*recent);
    });
    writer.append(view.finish());
    writer.finish();
  }

 private:
  static constexpr std::size_t most_mel_bands = 1 << 16;

  /// The last column of bins or bands holds the values, which --as converts.
  render::Result result_of(const io::Table& rows) const {
    render::Result result{.table = [&] { return rows; }};
    if (peaks_ == 0)
      result.array = [&] {
        return ArrayView{rows.columns.back().data, rows.columns.back().type, {rows.rows}};
      };
    return result;
  }

  render::SpectrogramNeeds needs_of(Job& job, const OpenSignal& signal, render::Writer& writer) const {
    render::SpectrogramNeeds needs;
    needs.channel_axis = job.settings.channel && job.settings.channel->mode == io::ChannelChoice::all;
    if (writer.streams()) needs.rows = [&](const io::Table& rows) { writer.append_rows(result_of(rows)); };
    needs.figure = writer.waits_for_figure();
    needs.numbers = writer.waits_for_numbers();
    needs.waterfall = signal.is_live() && job.outputs.wants_view();
    needs.samples = signal.frames();
    return needs;
  }

  SpectrogramOptions options_;
  SignalFlags signal_;
  FrameLength frame_;
  FrameLength hop_;
  WindowChoice window_;
  std::size_t peaks_ = 0;
  std::size_t mel_ = 0;
  std::optional<RowValues> like_;
};

constexpr std::array spectrogram_examples{
    Example{"a figure with a musical frequency axis",
            "phasor spectrogram chirps.wav --log-frequency -o chirps.png"},
    Example{"one for each recording", "phasor spectrogram *.wav -o 'plots/{stem}.png'"},
    Example{"librosa's log-mel features", "phasor spectrogram chirps.wav --mel 40 -o features.npy"},
};

}  // namespace

extern const CommandEntry spectrogram_command{
    "spectrogram",       "How the spectrum of audio changes over time, in dBFS",
    "INPUT... [flags]",  spectrogram_examples,
    create<Spectrogram>, render::Content::drawing};

}  // namespace phasor::app

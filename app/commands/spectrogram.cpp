#include <array>

#include "args/window_flag.hpp"
#include "phasor/audio_spectrum.hpp"
#include "phasor/error.hpp"
#include "phasor/render/frequencies.hpp"
#include "phasor/render/spectrogram_picture.hpp"
#include "run/job.hpp"

namespace phasor::app {
namespace {

/// Every frame's levels, as [frames, channels, bins].
class Levels {
 public:
  Levels(std::size_t channels, std::size_t bins) : channels_(channels), values_({0, bins}) {}

  void add(std::span<const float> power) {
    if (rows_ == values_.shape()[0]) values_.resize({rows_ + rows_ / 8 + 64, power.size()});
    std::ranges::transform(power, values_.row(rows_++),
                           [](float value) { return static_cast<float>(power_to_db(value)); });
  }

  AnyArray take(bool with_channel_axis) {
    const std::size_t bins = values_.shape()[1];
    values_.resize(with_channel_axis ? Shape{rows_ / channels_, channels_, bins} : Shape{rows_, bins});
    return with_channel_axis ? transposed(values_, {1, 0, 2}) : std::move(values_);
  }

 private:
  std::size_t channels_;
  Array<float> values_;
  std::size_t rows_ = 0;
};

struct Loudest {
  float power = 0;
  std::uint64_t frame = 0;
  std::size_t bin = 0;
};

class Spectrogram final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    flags.count("--frame", "samples in a frame (1024)", framing_.frame, 2);
    flags.count("--hop", "samples from frame to frame (a quarter of one)", hop_);
    add_window_flag(flags, window_, "hann");
    flags.toggle("--whole-frames", "drop a last frame that would need padding", framing_.whole_frames);
    add_picture_flags(flags, settings, false, true);
  }

  void prepare(Settings&) override {
    framing_.hop = hop_.value_or(std::max<std::size_t>(1, framing_.frame / 4));
  }

  void run(Job& job) const override {
    const auto reader = Inputs::require_signal(job.inputs.open(0, io::ChannelChoice::mix));
    const io::AudioFormat& format = reader->format();
    const render::Style& settings = job.settings.style;
    const std::size_t bins = framing_.frame / 2 + 1;
    const double bin_hz = format.rate / static_cast<double>(framing_.frame);
    const render::Scale frequencies = render::limited_scale(settings, bin_hz, format.rate / 2);

    const auto drawings = std::ranges::count_if(job.outputs.destinations(), [&](const Destination& output) {
      return job.outputs.is_drawing(output);
    });
    const bool on_screen = std::ranges::any_of(
        job.outputs.destinations(), [&](const Destination& output) { return job.outputs.is_view(output); });
    std::optional<render::SpectrogramPicture> folded;
    std::optional<Levels> levels;
    if (drawings > 0)
      folded.emplace(render::picture_area(settings.size.value_or(render::default_size({}))), frequencies,
                     bin_hz, bins);
    if (drawings < std::ssize(job.outputs.destinations())) levels.emplace(format.channels, bins);
    Loudest loudest;
    std::uint64_t row = 0;
    ShortTimeSpectra spectra(
        job.engine, format.channels, framing_, window_.value_or(Window::hann),
        [&](std::size_t, std::span<const float> power) {
          if (folded) folded->add(power);
          if (levels) levels->add(power);
          if (!on_screen) return;
          const auto peak = std::ranges::max_element(power);
          if (*peak > loudest.power)
            loudest = {*peak, row / format.channels, static_cast<std::size_t>(peak - power.begin())};
          ++row;
        });
    job.inputs.for_each_block(*reader, [&](const ArrayView& block) { spectra.add(block); });
    spectra.finish();
    if (spectra.frames() == 0)
      throw Error(ErrorKind::input,
                  "has " + counted(spectra.samples(), "sample") +
                      ", too few for a frame; give a longer selection, or drop --whole-frames");

    const auto& channel = job.settings.channel;
    const AnyArray values =
        levels ? levels->take(channel && channel->mode == io::ChannelChoice::all) : AnyArray();
    const double start = job.settings.read.start.value_or(io::Duration{}).samples(format.rate);
    const auto time_of = [&](double frame) {
      return (std::round(start) + frame * static_cast<double>(framing_.hop) +
              static_cast<double>(framing_.frame) / 2) /
             format.rate;
    };
    const std::string facts = rounded(static_cast<double>(spectra.samples()) / format.rate) + " s at " +
                              rounded(format.rate, 8) + " Hz, frames of " + std::to_string(framing_.frame) +
                              " samples every " + std::to_string(framing_.hop);
    render::Result result{.table = [&] { return table(values, format.rate, time_of); },
                          .array = [&] { return values.view(); }};
    if (folded) {
      result.figure = [&, &picture = *folded] {
        render::Figure figure{
            job.name(), facts,
            render::time_scale(time_of(-0.5), time_of(static_cast<double>(spectra.frames()) - 0.5)),
            frequencies};
        figure.picture = picture.finish(settings.range_db);
        return figure;
      };
    }
    result.summary = [&] {
      return std::vector<std::string>{
          job.name() + ": " + facts,
          loudest.power == 0 ? "  silent"
                             : "  loudest " + rounded(power_to_db(loudest.power), 3) + " dBFS at " +
                                   rounded(static_cast<double>(loudest.bin) * bin_hz) + " Hz, " +
                                   rounded(time_of(static_cast<double>(loudest.frame))) + " s"};
    };
    job.outputs.deliver(result);
  }

 private:
  io::Table table(const ArrayView& levels, double rate, const std::function<double(double)>& time_of) const {
    const Shape plane = first_plane(levels).shape;
    std::vector<double> times(plane[0]);
    std::vector<double> hertz = Sampling{rate}.half_spectrum(framing_.frame).values();
    for (std::size_t frame = 0; frame < times.size(); ++frame)
      times[frame] = time_of(static_cast<double>(frame));

    io::Table table{levels.size(),
                    {io::column_of("time_s", std::move(times), plane[1]),
                     io::column_of("frequency_hz", std::move(hertz))}};
    if (levels.shape.size() == 3) {
      table.columns.insert(table.columns.begin(), io::indexed_table(levels.shape).columns.front());
      table.columns.front().name = "channel";
    }
    io::add_values(table, "level_dbfs", levels);
    return table;
  }

  Framing framing_;
  std::optional<std::size_t> hop_;
  WindowChoice window_;
};

constexpr std::array spectrogram_examples{
    Example{"a figure with a musical frequency axis",
            "phasor spectrogram chirps.wav --log-frequency -o chirps.png"},
    Example{"one for each recording", "phasor spectrogram *.wav -o 'plots/{stem}.png'"},
};

}  // namespace

extern const CommandEntry spectrogram_command{
    "spectrogram",       "How the spectrum of audio changes over time, in dBFS",
    "INPUT... [flags]",  spectrogram_examples,
    create<Spectrogram>, render::Content::drawing};

}  // namespace phasor::app

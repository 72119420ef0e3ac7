#include "phasor/delay.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "commands/shared/exact_samples.hpp"
#include "phasor/io/delay_state.hpp"
#include "phasor/io/npy.hpp"
#include "run/samples.hpp"

namespace phasor::app {
namespace {

bool is_fraction(double samples) { return samples != std::floor(samples); }

class DelayCommand final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    flags.add("--by", "DELAY[,DELAY]",
              "samples or a time (3, 2.5ms), for all channels or each; negative advances",
              [this](const std::string& text) {
                for (const std::string_view part : split(text, ',')) {
                  by_.push_back(parse_duration(part));
                  has_bare_fraction_ |=
                      !by_.back().in_seconds && is_fraction(by_.back().value) && !part.ends_with("smp");
                }
              });
    flags.toggle("--tail", "lengthen the output so that nothing is cut", tail_);
    flags.toggle("--fractional", "interpolate instead of rounding a time to samples", fractional_);
    flags.value("--axis", "N", "the axis of an array or image to delay (the last)", axis_,
                [](const std::string& text) {
                  return text.starts_with('-') ? -static_cast<int>(parse_count(text.substr(1), 1, 64))
                                               : static_cast<int>(parse_count(text, 0, 64));
                });
    flags.text("--state", "FILE", "carry pending samples from run to run in this NPY", state_path_);
    add_keep_partial_flag(flags, settings);
    flags.ignore({"--backend", "--device"});
  }

  void prepare(Settings& settings) override {
    if (by_.empty()) fail_usage("delay needs --by, such as --by 3 or --by 2.5ms");
    keep_rows_of_tables(settings);
    if (state_path_.empty()) return;
    settings.single_input_flag = "--state";
    const auto is_plain = [](const io::Duration& by) {
      return by.value >= 0 && (by.in_seconds || !is_fraction(by.value));
    };
    if (fractional_ || !std::ranges::all_of(by_, is_plain))
      fail_usage("--state needs whole delays that are not negative");
    if (state_path_ == "-") fail_usage("--state needs a file of its own");
    settings.side_outputs.push_back(state_path_);
    state_file_ = std::make_shared<io::DelayStateFile>(state_path_);
  }

  void run(Job& job) const override {
    io::Input& input = job.inputs.open(0, kept_channels, 4);

    // An array keeps its own type and can be delayed along any axis, and its state has its shape.
    const bool streams = streams_exactly(input) && (!input.is_array() || (axis_ == -1 && !state_file_));
    streams ? delay_stream(job, input) : delay_array(job, input.load());
  }

 private:
  DelayOptions in_samples(Job& job, double rate) const {
    DelayOptions options{{}, tail_, axis_};
    for (const io::Duration& by : by_) {
      options.by.push_back(
          by.in_seconds ? delay_in_samples(by.value, rate, fractional_, job.messages.listener()) : by.value);
    }
    if (has_bare_fraction_ && rate > 0 && !fractional_)
      job.messages.note("a bare number counts samples; for a time add a unit, such as s or ms");
    return options;
  }

  void report(Job& job, const DelayLosses& losses) const {
    if (losses.at_start) job.messages.note("samples that are not silent fell off the start");
    if (losses.at_end && !state_file_)
      job.messages.note("samples that are not silent fell off the end; --tail keeps them");
  }

  void save_state(Job& job, const ArrayView& state) const {
    job.outputs.make_durable(state_file_);
    io::write_npy(job.outputs.open_sink(state_path_), state);
  }

  void delay_stream(Job& job, io::Input& input) const {
    if (axis_ != -1) throw Error(ErrorKind::input, "is audio, which is delayed in time; drop --axis");
    const bool may_interpolate = std::ranges::any_of(
        by_, [&](const io::Duration& by) { return by.in_seconds ? fractional_ : is_fraction(by.value); });
    input.options().precise = may_interpolate;
    // A whole delay computes nothing, so reading ahead would only add a copy.
    const auto reader = may_interpolate ? job.inputs.stream(input, true) : input.stream(input.is_array());
    const io::AudioFormat& format = reader->format();
    DelayOptions options = in_samples(job, format.rate);
    if (format.frames_are_exact && !state_file_) options.most_frames = format.frames;
    render::Writer writer = open_stream(job, input, *reader, tail_ ? options.longest() : 0, Rounding::none,
                                        StreamDelay::bytes_needed(format.type, format.channels, options));
    const auto line = StreamDelay::create(format.type, format.channels, options);
    if (state_file_) {
      line->restore(state_file_->load(format.type, {format.channels, options.longest()},
                                      1 / io::full_scale(format.type)));
    }
    stream_to_outputs(job, *reader, *line, writer);
    report(job, line->losses());
    if (state_file_) save_state(job, io::normalised(line->state(), format.value_type()));
  }

  void delay_array(Job& job, io::Data data) const {
    DelayOptions options = in_samples(job, data.rate);
    options.is_picture = data.kind == io::Kind::image;
    options.has_colour_axis = options.is_picture && data.has_channel_axis;
    data = in_stored_type(job, std::move(data));
    require_memory(bytes_needed(options, data.values.type(), data.values.shape()));
    AnyArray state;
    if (state_file_)
      state = state_file_->load(data.values.type(), delay_state_shape(data.values.shape(), options));
    Delayed delayed = delay(data.values, options, state_file_ ? &state : nullptr);
    data.values = std::move(delayed.values);
    deliver_samples(job, in_stored_type(job, std::move(data)));
    report(job, delayed.losses);
    if (state_file_) save_state(job, state);
  }

  std::vector<io::Duration> by_;
  bool has_bare_fraction_ = false;
  bool tail_ = false;
  bool fractional_ = false;
  int axis_ = -1;
  std::string state_path_;
  std::shared_ptr<const io::DelayStateFile> state_file_;
};

constexpr std::array delay_examples{
    Example{"hold the right channel back", "phasor delay mics.wav --by 0,2.5ms -o aligned.wav"},
    Example{"in chunks, as on a device", "echo 1,2,3,4,5 | phasor delay - --by 3 --state pending.npy"},
};

}  // namespace

extern const CommandEntry delay_command{"delay",
                                        "Delay audio or an array, equal to TFLite Micro's Delay",
                                        "INPUT... --by DELAY [flags]",
                                        delay_examples,
                                        create<DelayCommand>,
                                        render::Content::sound};

}  // namespace phasor::app

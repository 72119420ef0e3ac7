#include "phasor/response.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "args/frame_length.hpp"
#include "args/window_flag.hpp"
#include "commands/shared/limit_flag.hpp"
#include "commands/shared/signal_flags.hpp"
#include "commands/shared/signal_lag.hpp"
#include "phasor/render/response_view.hpp"
#include "run/whole_signal.hpp"

namespace phasor::app {
namespace {

class ResponseCommand final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    frame_.add_to(flags, "--frame", "each averaged frame (8192)", 2, std::size_t{1} << 30);
    add_window_flag(flags, window_, "hann");
    flags.value("--latency", "auto|DELAY", "take this out first: samples or a time (auto)", latency_,
                [](const std::string& text) {
                  return text == "auto" ? std::nullopt : std::optional(parse_duration(text));
                });
    flags.toggle("--drift", "allow for two clocks, and take their difference out", options_.drift);
    add_smooth_flag(flags, options_.smooth_per_octave);
    limit_.add_to(flags);
    add_output_flag(flags, settings, "impulse", "write the impulse response, latency included");
    add_reference_flag(flags, settings);
    add_picture_flags(flags, settings, false);
    add_frequency_flags(flags, settings);
    flags.ignore(Scope::images);
    flags.ignore({"--colormap", "--log-frequency"});
  }

  void prepare(Settings& settings) override {
    if (settings.channel && settings.channel->mode == io::ChannelChoice::all)
      fail_usage("response compares one channel of each input; drop --channel all");
    if (window_) options_.window = *window_;
    settings.overlays = true;
    limit_.prepare(settings);
  }

  void run(Job& job) const override {
    const Pair inputs(job, mixed_channels, mixed_channels, kept_channels);
    spare_mono_signal(job, inputs.a, inputs.b);
    const auto a = job.inputs.stream(inputs.a, true);
    const auto b = inputs.b != nullptr ? job.inputs.stream(*inputs.b, true) : nullptr;
    const double rate = a->format().rate;
    ResponseOptions options = options_for(job, rate);
    const BlockSource from_a = blocks_of(job, inputs.a, *a, b ? 1 : 2);
    if (b) options.rate_of_b = b->format().rate;
    options.names = {inputs.a.name(), (b ? *inputs.b : inputs.a).name()};
    require_room(job, options, a->format(), (b ? b : a)->format());
    const Response response =
        b ? measure_streamed_response(job.engine, from_a, blocks_of(job, *inputs.b, *b, 1), rate, options)
          : measure_streamed_response(job.engine, from_a, rate, options);

    const render::ResponseView view{b ? inputs.a.name() + " to " + inputs.b->name() : job.name(),
                                    job.settings.style};
    limit_.deliver(job, render::view_of(response, view));
    if (options.impulse) job.outputs.deliver(render::impulse_view_of(response, view), "impulse");
  }

 private:
  ResponseOptions options_for(Job& job, double rate) const {
    ResponseOptions options = options_;
    options.frame = frame_.samples(rate).value_or(options.frame);
    options.impulse = job.outputs.wants("impulse");
    // The frame does not limit the impulse response.
    options.notify = [tell = job.messages.listener(),
                      wants_gain = job.outputs.wants("")](const Message& message) {
      if (wants_gain || message.code != codes::response_outlasts_frame) tell(message);
    };
    if (!latency_) return options;
    const double samples = latency_->samples(rate);
    options.latency = std::llround(std::clamp(samples, -0x1p53, 0x1p53));
    if (std::abs(samples - std::round(samples)) > 1e-6)
      job.messages.note("the latency is rounded to " + rounded(std::round(samples), 16) + " samples");
    return options;
  }

  static void require_room(Job& job, const ResponseOptions& options, const io::AudioFormat& a,
                           const io::AudioFormat& b) {
    std::optional<std::uint64_t> frames;
    if (known_frames(a) && known_frames(b))
      frames = (sure_frames(a) +
                static_cast<std::uint64_t>(static_cast<double>(sure_frames(b)) * a.rate / b.rate)) /
                   2 +
               1;
    require_memory(bytes_needed(job.engine, options, {.rate = a.rate}, frames) + reading_bytes(a) +
                   reading_bytes(b));
  }

  static BlockSource blocks_of(Job& job, const io::Input& input, io::AudioReader& reader,
                               std::size_t channels) {
    if (reader.format().is_iq)
      throw Error(ErrorKind::input, "is a complex signal, but response needs real ones", input.name());
    if (const std::size_t count = reader.format().channels; count != channels) {
      throw Error(ErrorKind::input,
                  "has " + counted(count, "channel") +
                      (channels == 1 ? "; choose one with --channel"
                                     : ", not A and B; give a second file, or choose two with --channel A,B"),
                  input.name());
    }
    // A recording's channels get a label only when they are picked or mixed.
    if (!job.settings.channel && !input.is_array() && channels == 1 && !reader.format().labels.empty())
      job.messages.note("its channels are mixed, and may cancel at some frequencies; --channel picks one",
                        input.name());
    return [&input, &reader] { return about(input.name(), [&] { return reader.next(); }); };
  }

  ResponseOptions options_;
  FrameLength frame_;
  LimitFlag limit_;
  WindowChoice window_;
  std::optional<io::Duration> latency_;
};

constexpr std::array response_examples{
    Example{"from the left microphone to the right one", "phasor response mics.wav --frame 1024 -o bode.png"},
    Example{"the impulse response too", "phasor response mics.wav --frame 1024 -o bode.csv --impulse ir.wav"},
};

}  // namespace

extern const CommandEntry response_command{"response",
                                           "What turned A into B: gain, phase and coherence",
                                           "A [B] [flags]",
                                           response_examples,
                                           create<ResponseCommand>,
                                           render::Content::sound,
                                           Operands::pair_or_each};

}  // namespace phasor::app

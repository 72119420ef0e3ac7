#include <algorithm>
#include <array>
#include <cmath>

#include "commands/shared/image_lag.hpp"
#include "commands/shared/signal_lag.hpp"
#include "phasor/image_align.hpp"
#include "run/samples.hpp"

namespace phasor::app {
namespace {

std::string described(const AudioLag& lag, double rate) {
  const double samples = round_to_places(std::abs(lag.samples), 3);
  std::string text = "was " + rounded(samples, 12) + " samples (" + rounded(samples / rate * 1e3, 7) +
                     " ms) " + (lag.samples < 0 ? "early" : "late");
  if (lag.polarity < 0) text += ", inverted";
  if (lag.drift_ppm != 0) text += ", drifting by " + rounded(round_to_places(lag.drift_ppm, 3), 7) + " ppm";
  return text;
}

void align_signals(Job& job, const Pair& inputs, const LagFlags& flags) {
  auto [lag, rate, length, data, format] = measure_signal_lag(job, inputs, flags, true);
  if (inputs.b != nullptr) {
    job.messages.note(described(lag, rate), inputs.b->name());
    data.values = align_audio(job.engine, data.values, lag, length, data.rate / rate);
    data.rate = rate;
    // Markers and a place on the timeline would now be wrong.
    std::erase_if(format.blocks, [](const io::MetadataBlock& block) {
      return block.id == "bext" || block.id == "cue " || block.id == "smpl";
    });
  } else {
    job.messages.note("the second channel " + described(lag, rate));
    const AnyArray second = align_audio(job.engine, entry_of(data.values, 1), lag, length);
    std::copy_n(second.bytes(), second.byte_size(), data.values.bytes() + second.byte_size());
  }
  const bool is_array = (inputs.b != nullptr ? *inputs.b : inputs.a).is_array();
  is_array ? deliver_samples(job, std::move(data), Rounding::to_stored_type)
           : deliver_recording(job, std::move(data), format);
}

/// With --as, the moved pixels keep their fractions until they are written.
std::optional<ElementType> moved_type(const Job& job) {
  if (!job.settings.as) return std::nullopt;
  return fits_float32(job.settings.as->type) ? ElementType::float32 : ElementType::float64;
}

void align_image_pair(Job& job, const Pair& inputs, const LagFlags& flags) {
  if (job.outputs.wants("average"))
    throw Error(ErrorKind::input,
                "is one of a pair, but --average takes the pages of a single stack; drop it");
  const auto [a, b] = load_image_pair(
      job, inputs,
      {.search = measuring_options(flags).search, .want_average = false, .type = moved_type(job)});
  const ImageLag lag = measure_image_pair(job, inputs, a, b, flags);
  const auto shown = [](double value, int places) { return rounded(round_to_places(value, places), 7); };
  job.messages.note("undid dy " + shown(lag.dy, 2) + ", dx " + shown(lag.dx, 2) +
                        (flags.rotation ? ", an angle of " + shown(lag.angle_deg, 2) +
                                              " degrees and a scale of " + shown(lag.scale, 4)
                                        : ""),
                    inputs.b->name());
  const Shape size = first_plane(a.values).shape;
  io::Data moved = b.with_values(align_image(job.engine, b.values, lag, size[0], size[1], moved_type(job)));
  // The pixels now lie on A's grid.
  if (flags.rotation || a.calibration) moved.calibration = a.calibration;
  deliver_samples(job, std::move(moved));
}

void align_stack(Job& job, io::Input& input, const LagFlags& flags) {
  StackOptions options = measuring_options(flags);
  options.want_pages = job.outputs.wants("");
  options.want_average = job.outputs.wants("average");
  options.type = moved_type(job);
  StackRun stack(job, input, options, flags.channel);
  render::Writer writer = open_pages(job, stack.like(), {stack.count()});
  stack.for_each([&](AlignedPage page) {
    if (options.want_pages) writer.append_page(std::move(page.pixels));
  });
  if (options.want_average)
    deliver_samples(job, stack.like().with_values(stack.average()), Rounding::none, "average");
  if (options.want_pages) writer.finish();
}

class Align final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    flags_.add_to(flags, settings);
    add_output_flag(flags, settings, "average", "write the mean of a stack's aligned pages here");
  }

  void run(Job& job) const override {
    // A signal A is only measured, but an image A is mixed without its alpha, as B is.
    const Pair inputs(job, {io::ChannelChoice::mix, io::ChannelChoice::keep}, kept_channels, kept_channels);
    if (inputs.a.kind() == io::Kind::audio) return align_signals(job, inputs, flags_);
    inputs.b != nullptr ? align_image_pair(job, inputs, flags_) : align_stack(job, inputs.a, flags_);
  }

 private:
  LagFlags flags_;
};

constexpr std::array align_examples{
    Example{"line up two microphones", "phasor align mics.wav -o together.wav"},
    Example{"one tile in the frame of another", "phasor align tile-a.png tile-b.png -o moved.png"},
    Example{"steady a stack, and average it", "phasor align drift.tif -o steady.tif --average mean.tif"},
};

}  // namespace

extern const CommandEntry align_command{"align",
                                        "Move B onto A, or steady and average a stack",
                                        "A [B] [flags]",
                                        align_examples,
                                        create<Align>,
                                        render::Content::sound,
                                        Operands::pair_or_each};

}  // namespace phasor::app

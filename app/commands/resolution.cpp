#include <array>

#include "phasor/render/resolution_view.hpp"
#include "run/pages.hpp"

namespace phasor::app {
namespace {

class Resolution final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    flags.toggle("--summary", "one row: the resolution, or MTF50, MTF10 and the edge's angle", summary_);
    add_pixel_size_flag(flags, settings);
    add_picture_flags(flags, settings, false);
    flags.ignore(Scope::signals);
    flags.ignore({"--range", "--colormap"});
    settings.overlays = true;
  }

  void run(Job& job) const override {
    const io::Data a = load_image(job, 0);
    const ResolutionOptions options{job.inputs.pixel_size(a), job.messages.listener()};
    if (job.inputs.paths().size() == 1)
      return job.outputs.deliver(
          render::view_of(slanted_edge_mtf(job.engine, a.values, options), {job.name(), summary_}));
    const io::Data b = load_image(job, 1);
    job.outputs.deliver(
        render::view_of(ring_correlation(job.engine, a.values, b.values, options),
                        {job.name() + " and " + io::input_name(job.inputs.paths()[1]), summary_}));
  }

 private:
  static io::Data load_image(Job& job, std::size_t index) {
    io::Input& input = job.inputs.open(index, mixed_channels);
    if (input.is_signal())
      throw Error(ErrorKind::input, "is a signal, but resolution measures images", input.name());
    // The first also makes room for the second.
    const double second = index + 1 < job.inputs.paths().size() ? sizeof(double) : 0;
    state_page_memory(input, [&job, second](std::size_t height, std::size_t width) {
      return bytes_needed(job.engine, ResolutionOptions{}, height, width) +
             second * static_cast<double>(height * width);
    });
    return input.load();
  }

  bool summary_ = false;
};

constexpr std::array resolution_examples{
    Example{"the MTF of a lens, from a slanted edge", "phasor resolution edge.png -o mtf.png"},
    Example{"the finest detail that two exposures share",
            "phasor resolution exposure-a.png exposure-b.png --pixel-size 20nm --summary"},
};

}  // namespace

extern const CommandEntry resolution_command{
    "resolution",          "The MTF of a slanted edge, or the ring correlation of two images",
    "A [B] [flags]",       resolution_examples,
    create<Resolution>,    render::Content::drawing,
    Operands::pair_or_each};

}  // namespace phasor::app

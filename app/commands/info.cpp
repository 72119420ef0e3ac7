#include <array>
#include <cmath>

#include "run/job.hpp"

namespace phasor::app {
namespace {

io::Column optional_number(const char* name, std::optional<double> value) {
  io::Column column = io::column_of(name, std::vector{value.value_or(NAN)});
  column.optional = true;
  return column;
}

io::Table device_table() {
  const std::vector<Device> devices = list_devices();
  io::Column backends{.name = "backend", .count = devices.size()};
  io::Column names{.name = "name", .count = devices.size()};
  std::vector<std::uint64_t> indices;
  for (const Device& device : devices) {
    backends.texts.push_back(device.backend);
    indices.push_back(device.index);
    names.texts.push_back(printable(device.name));
  }
  return {devices.size(), {backends, io::column_of("device", indices), names}};
}

class Info final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings&) override {
    flags.toggle("--backends", "list the back ends, SIMD targets and OpenCL devices; device 0 is the default",
                 backends_);
    flags.ignore({"--backend", "--device"});
  }

  void prepare(Settings& settings) override {
    settings.with_filename = !backends_;
    if (backends_) settings.named_inputs = {"--backends"};
  }

  void run(Job& job) const override {
    if (backends_) return job.outputs.deliver(render::answer_of(device_table()));
    constexpr std::array kinds{"audio", "image", "array"};
    const io::Description file =
        job.inputs.open(0, DefaultChannels{io::ChannelChoice::all, io::ChannelChoice::all}).describe();
    const std::optional<double> duration =
        file.rate && !file.shape.empty() ? std::optional(static_cast<double>(file.shape[0]) / *file.rate)
                                         : std::nullopt;
    job.outputs.deliver(
        render::answer_of({1,
                           {io::text_column("kind", kinds[static_cast<std::size_t>(file.kind)]),
                            io::text_column("format", file.format), io::text_column("type", file.type),
                            io::text_column("shape", file.shape.empty() ? "" : format_shape(file.shape)),
                            optional_number("channels", file.channels), optional_number("rate_hz", file.rate),
                            optional_number("duration_s", duration)}}));
  }

 private:
  bool backends_ = false;
};

constexpr std::array info_examples{
    Example{"what these files hold", "phasor info *.wav *.png"},
    Example{"what this machine can run", "phasor info --backends"},
};

}  // namespace

extern const CommandEntry info_command{"info",
                                       "What a file holds, from its header",
                                       "FILE... [flags]",
                                       info_examples,
                                       create<Info>,
                                       render::Content::text};

}  // namespace phasor::app

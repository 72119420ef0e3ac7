#include <array>

#include "commands/shared/exact_samples.hpp"
#include "run/pages.hpp"
#include "run/samples.hpp"

namespace phasor::app {
namespace {

class Unchanged final : public StreamProcessor {
 public:
  void process(const ArrayView& block, const Emit& emit) override { emit(block); }
  void finish(const Emit&) override {}
};

class Convert final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    add_keep_partial_flag(flags, settings);
    flags.ignore({"--backend", "--device"});
  }

  void prepare(Settings& settings) override { keep_rows_of_tables(settings); }

  void run(Job& job) const override {
    io::Input& input = job.inputs.open(0, kept_channels);
    if (streams_exactly(input)) {
      Unchanged unchanged;
      const auto reader = input.stream(input.is_array());
      render::Writer writer = open_stream(job, input, *reader, 0, Rounding::none, 0);
      return stream_to_outputs(job, *reader, unchanged, writer);
    }
    if (input.is_signal()) return deliver_samples(job, in_stored_type(job, input.load()));
    UniformPages pages(job, input);
    render::Writer writer = open_pages(job, pages.first(), pages.axes());
    pages.for_each([&](const io::Data& page) {
      AnyArray copy(page.values.type(), page.values.shape());
      std::copy_n(page.values.bytes(), copy.byte_size(), copy.bytes());
      writer.append_page(in_stored_type(job, page.with_values(std::move(copy))).values);
    });
    writer.finish();
  }
};

constexpr std::array convert_examples{
    Example{"one page of a stack", "phasor convert drift.tif --page 5 -o best.png"},
    Example{"a column of a table, as sound", "phasor convert pump.csv --channel 0 -o pump.wav"},
    Example{"a few samples, as numbers", "phasor convert mics.wav --start 0.5s --duration 4smp -f csv"},
};

}  // namespace

extern const CommandEntry convert_command{
    "convert",          "Write a file, or a part of it, in another format",
    "INPUT... [flags]", convert_examples,
    create<Convert>,    render::Content::sound};

}  // namespace phasor::app

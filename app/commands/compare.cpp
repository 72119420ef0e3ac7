#include <algorithm>
#include <array>

#include "phasor/explain.hpp"
#include "phasor/io/comparable.hpp"
#include "phasor/render/difference_view.hpp"
#include "run/job.hpp"

namespace phasor::app {
namespace {

io::Table comparison_table(const Comparison& result, const Shape& shape) {
  const auto cell = [](const char* name, auto value) { return io::column_of(name, std::vector{value}); };
  return {1,
          {cell("max_abs", result.max_abs), cell("rms", result.rms), cell("relative_l2", result.relative_l2),
           cell("mismatches", std::uint64_t{result.mismatches}),
           io::text_column("first_mismatch",
                           result.first_mismatch ? format_position(shape, *result.first_mismatch) : "")}};
}

class Compare final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    flags.value("--atol", "X", "an element passes if |a - b| <= atol + rtol * |b|", options_.atol,
                parse_non_negative);
    flags.value("--rtol", "X", "both are 0 by default", options_.rtol, parse_non_negative);
    flags.value("--l2", "X", "test the relative L2 error instead: right for an FFT", options_.l2,
                parse_non_negative);
    flags.value("--period", "X", "compare angles around a circle: 360, or 256", options_.period,
                parse_positive);
    flags.add("--scale", "K|auto", "multiply A first; --raw, --raw-array and --text-array describe A too",
              [this](const std::string& text) {
                fits_scale_ = text == "auto";
                options_.scale = fits_scale_ ? 1 : parse_scale(text);
              });
    flags.toggle("--explain", "name the fault, such as a conjugate, a shift or a wrap", explains_);
    add_output_flag(flags, settings, "diff", "write A - B here, or draw where they differ");
    flags.text("--reference", "FILE", "take this as B, and each input as A", settings.reference);
    flags.ignore({"--backend", "--device"});
  }

  void prepare(Settings& settings) override {
    if (fits_scale_ && options_.period > 0) fail_usage("angles have no scale to fit; give --scale a number");
    if (std::ranges::none_of(settings.outputs, &std::string::empty, &Destination::role))
      settings.outputs.push_back({"-"});
    for (const Destination& output : settings.outputs) {
      const render::Format* format =
          output.path == "-" ? settings.stdout_format : render::format_of_path(output.path);
      if (output.role.empty() && format != nullptr && !format->text)
        fail_usage(std::string("compare writes csv, tsv or json, not ") + format->name +
                   "; --diff FILE writes the difference");
    }
  }

  void run(Job& job) const override {
    io::Data a = job.inputs.open(0, kept_channels).load();
    io::ReadOptions plain = job.inputs.read_options(1, io::ChannelChoice::keep);
    plain.raw_audio.reset();
    plain.raw_array.reset();
    plain.text_array.reset();
    io::Data b = job.inputs.open(1, plain).load();
    if (a.rate > 0 && b.rate > 0 && a.rate != b.rate)
      job.messages.warn("has a rate of " + rounded(a.rate, 8) + " Hz against " + rounded(b.rate, 8) +
                        " Hz; only the samples are compared");
    const std::string both = job.name() + " and " + job.inputs.paths()[1];
    about(both, [&] {
      const Storage storage = io::make_comparable(a, b, job.settings.read);
      report(job, a.values, b.values, storage, both);
    });
  }

 private:
  void report(Job& job, const ArrayView& a, const ArrayView& b, const Storage& storage,
              const std::string& title) const {
    // An explanation is still wanted where the axes are swapped. The values are then compared as they are
    // stored.
    const bool is_transposed = explains_ && has_transposed_shape(a, b);
    const ArrayView as_stored{a.data, a.type, is_transposed ? b.shape : a.shape};
    CompareOptions options = options_;
    if (fits_scale_) {
      options.scale = fit_scale(as_stored, b, options);
      job.messages.note("was multiplied by " + rounded(options.scale, 9) + " to fit");
    }
    const Comparison result = compare(as_stored, b, options);
    const bool agrees = result.agrees && !is_transposed;
    job.exit_code = agrees ? 0 : 1;
    io::Table table = comparison_table(result, as_stored.shape);
    if (explains_) {
      const Explanation why = agrees ? Explanation{.agrees = true} : explain(a, b, options_, storage);
      table.columns.push_back(io::text_column("explanation", why.name()));
      if (!why.agrees) job.messages.note(why.sentence);
    }
    if (job.outputs.wants("diff"))
      job.outputs.deliver(render::view_of_difference(difference(as_stored, b, options), title), "diff");
    job.outputs.deliver(render::answer_of(std::move(table)));
  }

  CompareOptions options_;
  bool fits_scale_ = false;
  bool explains_ = false;
};

constexpr std::array compare_examples{
    Example{"a reference from one back end", "phasor rfft2d scene.png -o simd.npy"},
    Example{"another agrees to single precision",
            "phasor rfft2d scene.png --backend kissfft | phasor compare - simd.npy --l2 1e-6"},
    Example{"whatever its scale",
            "phasor rfft2d scene.png --norm ortho |\n    phasor compare - simd.npy --l2 1e-6 --scale auto"},
};

}  // namespace

extern const CommandEntry compare_command{
    "compare",       "Whether two files hold the same numbers, and if not, why",
    "A B [flags]",   compare_examples,
    create<Compare>, render::Content::drawing,
    Operands::pair};

}  // namespace phasor::app

#include "phasor/compare.hpp"

#include <array>

#include "phasor/error.hpp"
#include "run/job.hpp"

namespace phasor::app {
namespace {

/// Text is read as double, but was printed from the other side's type.
void round_text(io::Data& text, const io::Data& other) {
  const ElementType type = other.values.type();
  if (!text.is_text() || is_integer(type) || !fits_float32(type)) return;
  text.values =
      converted(text.values, is_complex(text.values.type()) ? ElementType::complex64 : ElementType::float32)
          .values;
}

class Compare final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    flags.value("--atol", "X", "an element passes if |a - b| <= atol + rtol * |b|", options_.atol,
                parse_non_negative);
    flags.value("--rtol", "X", "both are 0 by default", options_.rtol, parse_non_negative);
    flags.value("--l2", "X", "test the relative L2 error instead: right for an FFT", l2_, parse_non_negative);
    flags.value("--period", "X", "compare angles around a circle: 360, or 256", options_.period,
                parse_positive);
    flags.value("--scale", "K", "multiply A first; --raw and --raw-array describe A too", options_.scale,
                parse_real);
    flags.text("--reference", "FILE", "take this as B, and each input as A", settings.reference);
  }

  void run(Job& job) const override {
    io::Data a = job.inputs.open(0, io::ChannelChoice::keep).load();
    io::ReadOptions plain = job.inputs.read_options(1, io::ChannelChoice::keep);
    plain.raw_audio.reset();
    plain.raw_array.reset();
    io::Data b = job.inputs.open(job.inputs.paths()[1], plain).load();
    if (a.rate > 0 && b.rate > 0 && a.rate != b.rate)
      job.messages.warn("has a rate of " + rounded(a.rate, 8) + " Hz against " + rounded(b.rate, 8) +
                        " Hz; only the samples are compared");
    round_text(a, b);
    round_text(b, a);
    const Comparison result = about(job.name() + " and " + job.inputs.paths()[1],
                                    [&] { return compare(a.values, b.values, options_); });
    const bool passes = l2_ ? result.relative_l2 <= *l2_ : result.mismatches == 0;
    job.exit_code = passes ? 0 : 1;
    const auto cell = [](const char* name, auto value) { return io::column_of(name, std::vector{value}); };
    job.outputs.deliver(render::answer_of(
        {1,
         {cell("max_abs", result.max_abs), cell("rms", result.rms), cell("relative_l2", result.relative_l2),
          cell("mismatches", std::uint64_t{result.mismatches}),
          io::text_column("first_mismatch", result.first_mismatch
                                                ? format_position(a.values.shape(), *result.first_mismatch)
                                                : "")}}));
  }

 private:
  CompareOptions options_;
  std::optional<double> l2_;
};

constexpr std::array compare_examples{
    Example{"two back ends agree", "phasor rfft2d scene.png -o simd.npy"},
    Example{"to single precision",
            "phasor rfft2d scene.png --backend kissfft | phasor compare - simd.npy --l2 1e-6"},
};

}  // namespace

extern const CommandEntry compare_command{
    "compare",       "Whether two files hold the same numbers; exits 1 if not",
    "A B [flags]",   compare_examples,
    create<Compare>, render::Content::text,
    Operands::pair};

}  // namespace phasor::app

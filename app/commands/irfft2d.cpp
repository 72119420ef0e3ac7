#include <array>
#include <cmath>

#include "commands/shared/fft_flags.hpp"
#include "phasor/transform.hpp"
#include "run/job.hpp"

namespace phasor::app {
namespace {

const io::FrequencyColumn* column_named(const io::Data& data, std::string_view name) {
  const auto found = std::ranges::find(data.frequencies, name, &io::FrequencyColumn::name);
  return found != data.frequencies.end() && found->values.size() > 1 ? &*found : nullptr;
}

/// rfft2d --rows leaves fy at 0.
bool table_has_separate_rows(const io::Data& data) {
  return std::ranges::any_of(data.frequencies, [](const io::FrequencyColumn& fy) {
    return fy.by_row && fy.values.size() > 1 && fy.values[1] == 0;
  });
}

class Irfft2d final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings&) override {
    flags.count("--width", "the original width, which settles even or odd", width_);
    fft_.add_to(flags);
    flags.text("--from-magnitude", "FILE", "take the bins' magnitudes from here", magnitude_path_)
        .needs("--from-phase");
    flags.text("--from-phase", "FILE", "and their phases, in degrees, from here", phase_path_)
        .needs("--from-magnitude");
    flags.toggle("--radians", "those phases are in radians", radians_)
        .only_for("--from-phase", [this](const Scopes&) { return !phase_path_.empty(); });
    flags.ignore(Scope::signals);
  }

  void prepare(Settings& settings) override {
    if (!magnitude_path_.empty()) settings.named_inputs = {magnitude_path_, phase_path_};
    // The rate is the output's; the bins are no signal.
    rate_ = std::exchange(settings.read.rate, 0);
  }

  void run(Job& job) const override {
    io::Data bins = read_bins(job);
    const bool rows_only = fft_.rows_only || table_has_separate_rows(bins);
    const InverseFftOptions options{choose_width(job, bins, rows_only), fft_.norm, rows_only};
    // Text is read as double whatever it came from, so it does not choose the precision.
    const bool precise =
        fft_.double_precision || (bins.values.type() == ElementType::complex128 && !bins.is_text());
    io::Data data;
    data.values =
        precise ? AnyArray(irfft2d(job.engine, std::move(bins.values).take<std::complex<double>>(), options))
                : AnyArray(irfft2d(job.engine, std::move(bins.values).take<Complex>(), options));

    const io::FrequencyColumn* hertz = column_named(bins, "fx_hz");
    const bool wants_audio = std::ranges::any_of(job.outputs.destinations(), [](const Destination& output) {
      return output.format && output.format->content == render::Content::sound;
    });
    data.rate = rate_ > 0 ? rate_
                : wants_audio && hertz != nullptr
                    ? std::round(hertz->values[1] * static_cast<double>(options.width))
                    : 0;
    if (data.rate > 0) {
      const std::size_t samples = first_plane(data.values).size();
      data.values.resize(samples == data.values.size() ? Shape{samples}
                                                       : Shape{data.values.size() / samples, samples});
    }
    job.outputs.deliver(render::with_pages_of(render::result_of_samples(std::move(data), job.name()), bins));
  }

 private:
  io::Data read_bins(Job& job) const {
    io::Data data = job.inputs.open(0, mixed_channels, 8).load();
    if (job.inputs.paths().size() == 2) {
      io::Input& phase = job.inputs.open(1, mixed_channels);
      data.values =
          about(phase.name(), [&] { return from_polar(data.values, phase.load().values, radians_); });
    }
    io::join_pairs(data);
    if (is_complex(data.values.type())) return data;
    throw Error(ErrorKind::input,
                "holds no complex bins; give rfft2d's NPY or CSV, or use --from-magnitude and --from-phase");
  }

  std::size_t choose_width(Job& job, const io::Data& bins, bool rows_only) const {
    if (width_ > 0) return width_;
    const std::size_t even = 2 * std::max<std::size_t>(bins.values.shape().back(), 1) - 2;
    if (const io::FrequencyColumn* fx = column_named(bins, "fx")) {
      if (const auto width = width_for_step(bins.values.shape().back(), fx->values[1])) return *width;
    }
    if (proves_odd_width(bins.values, rows_only)) return even + 1;
    job.messages.note("assumed an even width of " + std::to_string(even) + "; --width " +
                      std::to_string(even + 1) + " gives the odd one");
    return even;
  }

  FftFlags fft_;
  std::size_t width_ = 0;
  std::string magnitude_path_;
  std::string phase_path_;
  bool radians_ = false;
  double rate_ = 0;
};

constexpr std::array irfft2d_examples{
    Example{"there and back", "phasor rfft2d scene.png -f npy | phasor irfft2d - -o back.png"},
    Example{"frames back to sound", "phasor rfft2d hum.wav --rows | phasor irfft2d - -o back.wav"},
};

}  // namespace

extern const CommandEntry irfft2d_command{"irfft2d",        "The inverse of rfft2d", "BINS... [flags]",
                                          irfft2d_examples, create<Irfft2d>,         render::Content::sound};

}  // namespace phasor::app

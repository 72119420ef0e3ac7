#include "phasor/magphase.hpp"

#include <array>

#include "commands/polar_views.hpp"
#include "phasor/error.hpp"

namespace phasor::app {
namespace {

class Magphase final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    using enum Gradient;
    add_output_flag(flags, settings, "magnitude", "write the magnitude here; -o gives both");
    add_output_flag(flags, settings, "phase", "write the phase here");
    flags.text("--gx", "FILE", "take x from here", x_path_);
    flags.text("--gy", "FILE", "and y from here", y_path_);
    flags.choice(
        "--gradient", "for an image", gradient_,
        Choices<Gradient>{{"sobel3", sobel3}, {"sobel5", sobel5}, {"sobel7", sobel7}, {"scharr", scharr}});
    flags.choice("--norm", "", options_.norm,
                 Choices<MagnitudeNorm>{{"l2", MagnitudeNorm::l2}, {"l1", MagnitudeNorm::l1}});
    flags.choice("--phase-range", "[0, 360), [0, 180) or (-180, 180]", options_.range,
                 Choices<PhaseRange>{{"signed", PhaseRange::full},
                                     {"unsigned", PhaseRange::half},
                                     {"centered", PhaseRange::centered}});
    flags.toggle("--radians", "phase in radians", options_.radians);
    flags.toggle("--integer", "Arm's integer results", integer_);
    flags.count("--histogram", "magnitude summed in N bins of phase", histogram_bins_, 1, 1 << 24);
    flags.toggle("--summary", "one row: orientation, coherence and sharpness", summary_);
    add_picture_flags(flags, settings, true, false);
  }

  void prepare(Settings& settings) override {
    if (x_path_.empty() != y_path_.empty()) fail_usage("--gx and --gy go together; give both");
    if (!x_path_.empty()) settings.named_inputs = {x_path_, y_path_};
    if (integer_ && (options_.radians || options_.range == PhaseRange::centered))
      fail_usage("--integer has no radians and no centered range; use signed or unsigned");
    if (summary_ && (histogram_bins_ > 0 || !x_path_.empty()))
      fail_usage("--summary takes one image, and no --histogram");
    // The table needs somewhere to go.
    const bool has_own_output =
        std::ranges::any_of(settings.outputs, &std::string::empty, &Destination::role);
    if ((summary_ || histogram_bins_ > 0) && !has_own_output) settings.outputs.push_back({"-"});
  }

  void run(Job& job) const override {
    PolarOptions options = options_;
    options.want_magnitude = job.outputs.wants("magnitude") || (job.outputs.wants("") && !summary_);
    options.want_phase = job.outputs.wants("phase") || (job.outputs.wants("") && !summary_);
    io::Input& input = job.inputs.open(0, io::ChannelChoice::mix,
                                       (options.want_magnitude ? 4 : 0) + (options.want_phase ? 4 : 0));
    if (job.inputs.paths().size() == 1 && !job.settings.channel && input.kind() == io::Kind::audio)
      input.options().channel.mode = io::ChannelChoice::keep;
    const io::Data data = input.load();
    if (summary_) job.outputs.deliver(summarize(job, data));
    if (!options.want_magnitude && !options.want_phase) return;

    const PolarViews views(job, data, compute(job, input, data, options), options, integer_);
    job.outputs.deliver(views.magnitude(), "magnitude");
    job.outputs.deliver(views.phase(), "phase");
    if (!summary_ && job.outputs.wants(""))
      job.outputs.deliver(histogram_bins_ > 0 ? views.histogram(histogram_bins_) : views.both());
  }

 private:
  /// Audio as the integers that the file holds.
  static AnyArray stored_samples(const io::Input& input, const io::Data& data) {
    const bool is_pcm = data.kind == io::Kind::audio && !input.is_array();
    return converted(data.values, data.stored_type, is_pcm ? io::full_scale(data.stored_type) : 1).values;
  }

  Polar of_pair(Job& job, const ArrayView& x, const ArrayView& y, const PolarOptions& options) const {
    return integer_ ? integer_magphase(job.engine, x, y, options) : magphase(job.engine, x, y, options);
  }

  Polar of_halves(Job& job, const AnyArray& pair, const Shape& shape, const PolarOptions& options) const {
    return of_pair(job, {pair.bytes(), pair.type(), shape},
                   {pair.bytes() + pair.byte_size() / 2, pair.type(), shape}, options);
  }

  Polar compute(Job& job, const io::Input& input, const io::Data& data, const PolarOptions& options) const {
    const Shape& shape = data.values.shape();
    if (data.values.size() == 0)
      throw Error(ErrorKind::input, "holds no samples; give an input or a selection that has some");
    const bool rounds = integer_ && is_integer(data.stored_type) && data.values.type() != data.stored_type;
    const AnyArray whole = rounds ? stored_samples(input, data) : AnyArray();
    const AnyArray& values = rounds ? whole : data.values;
    if (job.inputs.paths().size() == 2) {
      require_finite(values);
      io::Input& second = job.inputs.open(1, io::ChannelChoice::mix);
      io::Data y = second.load();
      if (integer_ && is_integer(y.stored_type)) y.values = stored_samples(second, y);
      return about(second.name(), [&] { return of_pair(job, values, y.values, options); });
    }
    if (is_complex(values.type())) {
      if (!integer_) return magphase(job.engine, values, options);
      const ArrayView pairs{
          values.bytes(),
          values.type() == ElementType::complex64 ? ElementType::float32 : ElementType::float64,
          {values.size(), 2}};
      const auto& raw = job.settings.read.raw_array;
      return of_halves(
          job, converted(transposed(pairs, {1, 0}), raw && raw->pairs ? raw->type : pairs.type).values, shape,
          options);
    }
    if (data.kind == io::Kind::audio) {
      if (shape.size() == 2 && shape[0] == 2) return of_halves(job, values, {shape[1]}, options);
      throw Error(ErrorKind::input,
                  "is not stereo, so it has no I and Q; for the magnitude and phase of its spectrum, pipe "
                  "phasor rfft2d --rows into magphase");
    }
    return integer_ ? integer_gradient_magphase(job.engine, values, gradient_, options)
                    : gradient_magphase(job.engine, values, gradient_, options);
  }

  static render::Result summarize(Job& job, const io::Data& data) {
    if (data.kind == io::Kind::audio)
      throw Error(ErrorKind::input, "is audio, but --summary describes an image; drop it");
    const TextureSummary texture = summarize_texture(job.engine, data.values);
    if (texture.sharpness == 0) job.messages.note("is constant, so it has no orientation and no sharpness");
    const auto cell = [](const char* name, double value) {
      return io::column_of(name, std::vector{static_cast<float>(value)});
    };
    return render::answer_of(
        {1,
         {cell("orientation_deg", texture.orientation_deg < 179.99999 ? texture.orientation_deg : 0),
          cell("coherence", texture.coherence), cell("sharpness", texture.sharpness)}});
  }

  PolarOptions options_;
  Gradient gradient_ = Gradient::sobel3;
  std::string x_path_;
  std::string y_path_;
  bool integer_ = false;
  std::size_t histogram_bins_ = 0;
  bool summary_ = false;
};

constexpr std::array magphase_examples{
    Example{"an edge map and its angles",
            "phasor magphase scene.png --magnitude edges.png --phase angles.npy"},
    Example{"which way the fibres run", "phasor magphase fibres.png --summary"},
};

}  // namespace

extern const CommandEntry magphase_command{
    "magphase",         "Magnitude and phase of gradients, complex numbers or I and Q",
    "INPUT... [flags]", magphase_examples,
    create<Magphase>,   render::Content::drawing};

}  // namespace phasor::app

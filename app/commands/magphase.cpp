#include "phasor/magphase.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "phasor/render/polar_view.hpp"
#include "phasor/render/texture_view.hpp"
#include "run/job.hpp"

namespace phasor::app {
namespace {

class Magphase final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    using enum Gradient;
    add_output_flag(flags, settings, "magnitude", "write the magnitude here; -o gives both");
    add_output_flag(flags, settings, "phase", "write the phase here");
    flags.text("--gx", "FILE", "take x from here", x_path_).needs("--gy");
    flags.text("--gy", "FILE", "and y from here", y_path_).needs("--gx");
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
    flags.toggle("--summary", "one row: orientation, coherence and sharpness", summary_)
        .excludes("--histogram")
        .excludes("--gx");
    flags
        .count("--tile", "with --summary, a row for each tile of N by N pixels", tile_, smallest_texture_tile)
        .needs("--summary");
    add_pixel_size_flag(flags, settings).needs("--summary").help =
        "with --summary, for pixels that are not square: Y,X or auto";
    add_picture_flags(flags, settings, true);
    const auto gives_polar = [this, &settings](const Scopes&) {
      return !summary_ || !std::ranges::all_of(settings.outputs, &std::string::empty, &Destination::role);
    };
    for (const char* name : {"--gradient", "--norm", "--phase-range", "--radians", "--integer"})
      flags[name].only_for("the magnitude and the phase, and not the summary", gives_polar);
    flags["--gradient"].only_for("real images",
                                 [this](const Scopes&) { return has_taken_gradients_.load(); });
  }

  void prepare(Settings& settings) override {
    if (!x_path_.empty()) settings.named_inputs = {x_path_, y_path_};
    if (integer_ && (options_.radians || options_.range == PhaseRange::centered))
      fail_usage("--integer has no radians and no centered range; use signed or unsigned");
    // The table needs somewhere to go.
    const bool has_own_output =
        std::ranges::any_of(settings.outputs, &std::string::empty, &Destination::role);
    if ((summary_ || histogram_bins_ > 0) && !has_own_output) settings.outputs.push_back({"-"});
  }

  void run(Job& job) const override {
    PolarOptions options = options_;
    options.want_magnitude = job.outputs.wants("magnitude") || (job.outputs.wants("") && !summary_);
    options.want_phase = job.outputs.wants("phase") || (job.outputs.wants("") && !summary_);
    io::Input& input =
        job.inputs.open(0, x_path_.empty() ? grey_or_channels : mixed_channels, working_bytes(job, options));
    if (summary_) {
      input.options().working_bytes_at = [&engine = job.engine, tile = tile_](std::size_t height,
                                                                              std::size_t width) {
        return bytes_needed(engine, TextureOptions{tile}, height, width) /
               std::max(1.0, static_cast<double>(height * width));
      };
    }
    io::Data data = input.load();
    const ElementType part_type = x_path_.empty() && !summary_ ? join_pairs(job, data) : ElementType::float64;
    if (summary_) job.outputs.deliver(summarize(job, data));
    if (!options.want_magnitude && !options.want_phase) return;

    const render::PolarViews views(compute(job, input, data, part_type, options),
                                   {job.name(), options, data.rate, data.frequencies, job.settings.style});
    std::vector<std::pair<std::string, render::Result>> parts;
    if (job.outputs.wants("magnitude"))
      parts.emplace_back("magnitude", render::with_pages_of(views.magnitude(), data));
    if (job.outputs.wants("phase")) parts.emplace_back("phase", render::with_pages_of(views.phase(), data));
    job.outputs.deliver(parts);
    if (!summary_ && job.outputs.wants(""))
      job.outputs.deliver(histogram_bins_ > 0 ? views.histogram(histogram_bins_)
                                              : render::with_pages_of(views.both(), data));
  }

 private:
  /// For each pixel: the results, and then the largest of the forms that they are written in.
  double working_bytes(const Job& job, const PolarOptions& options) const {
    const double results = sizeof(float) * ((options.want_magnitude ? 1 : 0) + (options.want_phase ? 1 : 0));
    double forms = 0;
    for (const Destination& output : job.outputs.destinations()) {
      const bool is_both = output.role.empty() && !summary_ && histogram_bins_ == 0;
      if (job.outputs.is_drawing(output)) forms = std::max(forms, render::polar_picture_bytes);
      if (is_both && !output.format_or("csv").text) forms = std::max(forms, results);
    }
    const double second_input = x_path_.empty() ? 0 : 3 * sizeof(double);
    return results + forms + second_input + (integer_ ? sizeof(std::int32_t) : 0);
  }

  /// Makes pairs of integers complex, and returns the type in which the file holds each part.
  static ElementType join_pairs(Job& job, io::Data& data) {
    const io::ReadOptions& read = job.settings.read;
    const auto layout = read.text_array ? std::optional(read.text_array->layout) : read.raw_array;
    if (layout && layout->pairs) return layout->type;
    const std::optional<ElementType> parts = io::join_pairs(data);
    if (parts) job.messages.note("its last axis of length 2 is taken as real and imaginary parts");
    return parts.value_or(ElementType::float64);
  }

  /// Audio as the integers that the file holds.
  static AnyArray stored_samples(const io::Input& input, const io::Data& data) {
    const bool is_pcm = data.kind == io::Kind::audio && !input.is_array();
    return converted(data.values, data.stored_type, is_pcm ? io::full_scale(data.stored_type) : 1).values;
  }

  Polar of_pair(Job& job, const ArrayView& x, const ArrayView& y, const PolarOptions& options) const {
    return integer_ ? integer_magphase(job.engine, x, y, options) : magphase(job.engine, x, y, options);
  }

  Polar compute(Job& job, const io::Input& input, const io::Data& data, ElementType part_type,
                const PolarOptions& options) const {
    const Shape& shape = data.values.shape();
    const bool rounds = integer_ && is_integer(data.stored_type) && data.values.type() != data.stored_type;
    const AnyArray whole = rounds ? stored_samples(input, data) : AnyArray();
    const AnyArray& values = rounds ? whole : data.values;
    if (job.inputs.paths().size() == 2) {
      require_finite(values);
      io::Input& second = job.inputs.open(1, mixed_channels);
      io::Data y = second.load();
      if (integer_ && is_integer(y.stored_type)) y.values = stored_samples(second, y);
      return about(second.name(), [&] { return of_pair(job, values, y.values, options); });
    }
    if (is_complex(values.type()))
      return integer_ ? integer_magphase(job.engine, values, part_type, options)
                      : magphase(job.engine, values, options);
    if (data.kind == io::Kind::audio) {
      if (shape.size() == 2 && shape[0] == 2)
        return of_pair(job, entry_of(values, 0), entry_of(values, 1), options);
      throw Error(ErrorKind::input,
                  "is not stereo, so it has no I and Q; for the magnitude and phase of its spectrum, pipe "
                  "phasor rfft2d --rows into magphase");
    }
    has_taken_gradients_ = true;
    return integer_ ? integer_gradient_magphase(job.engine, values, gradient_, options)
                    : gradient_magphase(job.engine, values, gradient_, options);
  }

  render::Result summarize(Job& job, const io::Data& data) const {
    if (data.kind == io::Kind::audio)
      throw Error(ErrorKind::input, "is audio, but --summary describes an image; drop it");
    TextureOptions options{tile_, job.messages.listener()};
    // A file's own size matters only where it is not square.
    if (job.settings.pixel_size || job.settings.automatic_pixel_size ||
        (data.calibration && data.calibration->x != data.calibration->y))
      options.pixel = job.inputs.pixel_size(data);
    TextureMap map = map_texture(job.engine, data.values, options);
    if (tile_ > 0) return render::view_of(std::move(map), data.values, job.name());
    const TextureSummary& texture = map.tiles.front();
    if (texture.sharpness == 0 && texture.coherence == 0)
      job.messages.note("is constant, so it has no orientation and no sharpness");
    return render::view_of(texture);
  }

  PolarOptions options_;
  Gradient gradient_ = Gradient::sobel3;
  std::string x_path_;
  std::string y_path_;
  bool integer_ = false;
  std::size_t histogram_bins_ = 0;
  bool summary_ = false;
  std::size_t tile_ = 0;
  mutable std::atomic<bool> has_taken_gradients_ = false;
};

constexpr std::array magphase_examples{
    Example{"an edge map and its angles",
            "phasor magphase scene.png --magnitude edges.png --phase angles.npy"},
    Example{"which way the fibres run", "phasor magphase fibres.png --summary"},
    Example{"a map of their directions", "phasor magphase fibres.png --summary --tile 32 -o map.png"},
};

}  // namespace

extern const CommandEntry magphase_command{
    "magphase",         "Magnitude and phase of gradients, complex numbers or I and Q",
    "INPUT... [flags]", magphase_examples,
    create<Magphase>,   render::Content::drawing};

}  // namespace phasor::app

#include <array>
#include <bit>

#include "args/frame_length.hpp"
#include "args/window_flag.hpp"
#include "commands/shared/fft_flags.hpp"
#include "phasor/render/transform_view.hpp"
#include "run/job.hpp"

namespace phasor::app {
namespace {

class Rfft2d final : public Command {
 public:
  void add_flags(FlagSet& flags, Settings& settings) override {
    using enum Part;
    flags.add("--fft-length", "H,W", "crop or zero-pad to this size; pow2 and fast pad up",
              [this](const std::string& text) { set_length(text); });
    add_window_flag(flags, window_, "none");
    fft_.add_to(flags);
    flags.choice("--part", "", part_,
                 Choices<std::optional<Part>>{{"complex", std::nullopt},
                                              {"real", real},
                                              {"imag", imag},
                                              {"magnitude", magnitude},
                                              {"power", power},
                                              {"db", db},
                                              {"phase", phase}});
    flags.toggle("--grid", "print a real part as a bare grid", as_grid_).only_for(Scope::text_outputs);
    add_pixel_size_flag(flags, settings);
    flags.group("Audio");
    frame_.add_to(flags, "--frame", "a row (1024; a 1-D array is one row)");
    hop_.add_to(flags, "--hop", "from row to row (the frame)");
    flags.toggle("--whole-frames", "drop a last row that would need padding", whole_frames_);
    add_picture_flags(flags, settings, true);
    add_frequency_flags(flags, settings);
  }

  void prepare(Settings& settings) override {
    if (as_grid_ && !part_) fail_usage("--grid needs a real --part, such as --part magnitude");
    settings.read.precise = fft_.double_precision;
  }

  void run(Job& job) const override {
    // The bins take about a float or a double for each sample, and are prepared while an image is decoded.
    const double sample_bytes = fft_.double_precision ? sizeof(double) : sizeof(float);
    io::Input& input = job.inputs.open(0, mixed_channels, sample_bytes);
    TransformOptions options{
        .fft = {length_[0], length_[1], fft_.norm, window_.value_or(Window::none), fft_.rows_only},
        .padded = padded_,
        .double_precision = fft_.double_precision,
        .only_part = job.outputs.wants_drawing() ? std::nullopt : part_,
        .notify = job.messages.listener()};
    input.options().working_bytes_at = [=, this, &job](std::size_t height, std::size_t width) {
      const double bytes = bytes_to_run(job, options, {height, width}, ElementType::float32);
      return std::max(0.0,
                      bytes / static_cast<double>(std::max<std::size_t>(1, height * width)) - sample_bytes);
    };
    io::Data data = input.load();
    options.framing = framing_for(input, data);
    options.rate = data.rate;
    options.pixel = job.inputs.pixel_size(data);
    require_memory(bytes_to_run(job, options, data.values.shape(), data.values.type()));
    Transform result = transform(job.engine, data.values, options);
    data.values = {};  // makes room for the picture
    if (data.rate > 0 && result.height > 1)
      job.messages.note(
          "the transform also runs across frames; add --rows for each frame alone, or try phasor spectrum");
    data.calibration.reset();  // bins have no size
    job.outputs.deliver(render::with_pages_of(
        render::view_of(job.engine, std::move(result), {job.name(), part_, as_grid_, job.settings.style}),
        data));
  }

 private:
  double bytes_to_run(const Job& job, const TransformOptions& options, const Shape& shape,
                      ElementType type) const {
    // A picture takes up to half as much as the bins, and so does a part that is kept beside them.
    constexpr double share_of_bins = 0.5;
    const double forms = !job.outputs.wants_drawing() ? 0 : part_ ? 2 : 1;
    return bytes_needed(job.engine, options, shape, type) * (1 + forms * share_of_bins);
  }

  void set_length(const std::string& text) {
    const auto parts = split(text, ',');
    if (text == "pow2") {
      padded_ = [](std::size_t length) { return std::bit_ceil(length); };
    } else if (text == "fast") {
      padded_ = fast_length;
    } else if (parts.size() == 2) {
      length_ = {parse_count(parts[0]), parse_count(parts[1])};
    } else {
      fail_expecting(text, "H,W, pow2 or fast");
    }
  }

  std::optional<Framing> framing_for(const io::Input& input, const io::Data& data) const {
    if (data.kind == io::Kind::audio || data.values.shape().size() == 1) {
      const bool is_recording = data.kind == io::Kind::audio && !input.is_array();
      const std::size_t frame = frame_.samples(data.rate).value_or(
          is_recording || hop_.is_given() ? Framing().frame : data.values.shape().back());
      return Framing{frame, hop_.samples(data.rate).value_or(frame), whole_frames_};
    }
    if (!frame_.is_given() && !hop_.is_given() && !whole_frames_) return std::nullopt;
    throw Error(
        ErrorKind::input,
        "is not a 1-D signal, so it has no frames; drop --frame, --hop and --whole-frames, or add --rate");
  }

  FftFlags fft_;
  std::array<std::size_t, 2> length_{};
  std::size_t (*padded_)(std::size_t) = nullptr;
  WindowChoice window_;
  std::optional<Part> part_;
  bool as_grid_ = false;
  FrameLength frame_;
  FrameLength hop_;
  bool whole_frames_ = false;
};

constexpr std::array rfft2d_examples{
    Example{"a picture for the eye, and the exact bins",
            "phasor rfft2d scene.png -o spectrum.png -o bins.npy"},
    Example{"the plain FFT of a column of numbers", "seq 8 | phasor rfft2d -"},
};

}  // namespace

extern const CommandEntry rfft2d_command{
    "rfft2d",           "The 2-D real FFT, equal to TensorFlow Lite's RFFT2D",
    "INPUT... [flags]", rfft2d_examples,
    create<Rfft2d>,     render::Content::drawing};

}  // namespace phasor::app

#include <array>
#include <bit>

#include "commands/fft_flags.hpp"
#include "commands/spectrum_views.hpp"
#include "core/numeric.hpp"
#include "phasor/error.hpp"

namespace phasor::app {
namespace {

/// The bins, and what their axes mean.
struct Transform {
  AnyArray bins;
  FrequencyScale down;
  FrequencyScale across;
  /// "Hz" or "cycles/px".
  std::string unit;

  std::size_t rows() const { return first_plane(bins).shape[0]; }
};

/// The strongest bins of the first plane, other than the one at zero frequency.
std::vector<std::string> strongest_bins(const Transform& transform) {
  const Array<Complex> bins(first_plane(transform.bins));
  const std::size_t columns = bins.shape()[1];
  std::vector<std::pair<double, std::size_t>> best;
  for (std::size_t i = 1; i < bins.size(); ++i) {
    const double power = power_of<double>(bins[i]);
    const bool is_twin =
        i % columns == 0 && (transform.down.length == 1 || 2 * (i / columns) > transform.down.length);
    if (is_twin || power <= (best.size() == 3 ? best.back().first : 0)) continue;
    best.emplace_back(power, i);
    std::ranges::stable_sort(best, std::greater{}, &std::pair<double, std::size_t>::first);
    best.resize(std::min<std::size_t>(best.size(), 3));
  }
  std::vector<std::string> lines;
  for (const auto& [power, i] : best) {
    const std::string row =
        transform.down.length == 1
            ? "row " + std::to_string(i / columns)
            : "fy " + rounded(transform.down.of_bin(signed_bin(i / columns, transform.down.length)));
    lines.push_back("  " + rounded(power_to_db(power)) + " dB at " + row + ", fx " +
                    rounded(transform.across.of_bin(static_cast<std::ptrdiff_t>(i % columns))) + " " +
                    transform.unit);
  }
  return lines;
}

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
    flags.toggle("--grid", "print a real part as a bare grid", as_grid_);
    add_pixel_size_flag(flags, settings);
    flags.group("Audio");
    flags.count("--frame", "samples in a row (1024; a 1-D array is one row)", frame_);
    flags.count("--hop", "samples from row to row (the frame)", hop_);
    flags.toggle("--whole-frames", "drop a last row that would need padding", whole_frames_);
    add_picture_flags(flags, settings, true, true);
  }

  void prepare(Settings& settings) override {
    if (as_grid_ && !part_) fail_usage("--grid needs a real --part, such as --part magnitude");
    settings.read.precise = fft_.double_precision;
  }

  void run(Job& job) const override {
    const Transform transform = compute(job);
    const AnyArray part = part_ ? part_of(job.engine(), transform.bins, *part_) : AnyArray();
    const ArrayView values = part_ ? part : transform.bins;
    job.deliver({.table = [&] { return as_grid_ ? io::bare_grid(values) : table(transform, values); },
                 .array = [&] { return ArrayView(values); },
                 .picture = [&] { return picture(job, transform, transform.bins, values); },
                 .figure = [&] { return figure(job, transform, values); },
                 .summary = [&] { return summary(job, transform); },
                 .is_answer = values.size() <= 10});
  }

 private:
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

  Transform compute(Job& job) const {
    io::Input& source = job.open(0, io::ChannelChoice::mix, fft_.double_precision ? 8 : 4);
    io::Data data = source.load();
    const bool is_signal = data.kind == io::Kind::audio || data.values.shape().size() == 1;
    const bool is_recording = data.kind == io::Kind::audio && !source.is_array();
    const std::size_t frame = frame_.value_or(is_recording || hop_ ? 1024 : data.values.shape().back());
    if (is_signal) {
      data.values = cut_frames(data.values, {frame, hop_.value_or(frame), whole_frames_});
    } else if (frame_ || hop_ || whole_frames_) {
      throw Error(
          ErrorKind::input,
          "is not a 1-D signal, so it has no frames; drop --frame, --hop and --whole-frames, or add --rate");
    }

    const Shape input = first_plane(data.values).shape;
    const std::size_t height = length_                                 ? (*length_)[0]
                               : padded_ != nullptr && !fft_.rows_only ? padded_(input[0])
                                                                       : input[0];
    const std::size_t width = length_ ? (*length_)[1] : padded_ != nullptr ? padded_(input[1]) : input[1];
    const PixelSize pixel = job.pixel_size(data);
    Transform transform{{},
                        {fft_.rows_only ? 1 : height, 1 / pixel.y},
                        {width, 1 / pixel.x},
                        "cycles/" + (is_signal && pixel.unit == "px" ? "sample" : pixel.unit)};
    if (data.rate > 0) {
      transform.down.rate = data.rate / static_cast<double>(hop_.value_or(frame));
      transform.across.rate = data.rate;
      transform.unit = "Hz";
      if (transform.down.length > 1)
        job.note(
            "the transform also runs across frames; add --rows for each frame alone, or try phasor spectrum");
    }
    const FftOptions options{height, width, fft_.norm, window_, fft_.rows_only};
    transform.bins = fft_.double_precision ? AnyArray(rfft2d_double(job.engine(), data.values, options))
                                           : AnyArray(rfft2d(job.engine(), data.values, options));
    return transform;
  }

  io::Table table(const Transform& transform, const ArrayView& values) const {
    constexpr std::array names{"real", "imag", "magnitude", "power", "db", "phase_deg"};
    io::Table table = io::indexed_table(values.shape);
    add_frequency_columns(table, transform.down, transform.across, transform.rows(),
                          transform.unit == "Hz" ? "_hz" : "");
    io::add_values(table, part_ ? names[static_cast<std::size_t>(*part_)] : "", values);
    return table;
  }

  render::Picture picture(Job& job, const Transform& transform, const ArrayView& bins,
                          const ArrayView& values) const {
    render::Picture half = part_ == Part::phase
                               ? render::phase_picture(values, -180, 180)
                               : render::decibel_picture(job.engine(), bins, job.settings().picture.range_db);
    if (part_ == Part::phase) half.label = "Phase (deg)";
    return render::unfolded(std::move(half), {transform.down.length, transform.across.length});
  }

  render::Figure figure(Job& job, const Transform& transform, const ArrayView& values) const {
    const PictureSettings& settings = job.settings().picture;
    const ArrayView bins = first_plane(transform.bins);
    render::Figure figure;
    if (transform.rows() == 1) {
      const Array<double> line =
          part_of(job.engine(), bins, part_ == Part::phase ? Part::phase : Part::db).take<double>();
      const double step = transform.across.of_bin(1);
      figure = render::line_figure(limited_axis(settings, step, transform.across.rate / 2, transform.unit),
                                   part_ == Part::phase ? "Phase (deg)" : "Magnitude (dB)",
                                   {{"", 0, step, {line.begin(), line.end()}}});
      if (part_ != Part::phase)
        figure.y.from = std::max(figure.y.from, figure.y.to - settings.range_db.value_or(140));
    } else {
      figure = plane_figure(picture(job, transform, bins, first_plane(values)), transform.down,
                            transform.across, transform.unit, settings);
    }
    figure.title = job.name();
    figure.subtitle = (fft_.rows_only ? "FFT of each row, " : "2-D FFT, ") +
                      format_shape({transform.rows(), transform.across.length});
    if (bins.size() < transform.bins.size())
      figure.subtitle += ", the first of " + std::to_string(transform.bins.size() / bins.size());
    return figure;
  }

  static std::vector<std::string> summary(const Job& job, const Transform& transform) {
    std::complex<double> zero;
    transform.bins.view().read(0, 1, &zero);
    std::vector<std::string> lines = strongest_bins(transform);
    lines.insert(lines.begin(), job.name() + ": " + format_shape(transform.bins.shape()) + " bins, " +
                                    rounded(2 * power_to_db(std::abs(zero))) + " dB at zero frequency" +
                                    (lines.empty() ? "" : ", then"));
    return lines;
  }

  FftFlags fft_;
  std::optional<std::array<std::size_t, 2>> length_;
  std::size_t (*padded_)(std::size_t) = nullptr;
  Window window_ = Window::none;
  std::optional<Part> part_;
  bool as_grid_ = false;
  std::optional<std::size_t> frame_;
  std::optional<std::size_t> hop_;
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
    create<Rfft2d>,     "csv tsv json npy png tif pgm ppm svg raw"};

}  // namespace phasor::app

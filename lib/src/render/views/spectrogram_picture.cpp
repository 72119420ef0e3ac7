#include "core/numeric.hpp"
#include "phasor/text.hpp"
#include "render/views/peak_columns.hpp"
#include "render/views/signal_levels.hpp"
#include "render/views/spectrogram_drawing.hpp"

namespace phasor::render {
namespace {

/// The colours span at least this, so that flat noise does not look wild, and at most this.
constexpr double narrowest_colours_db = 40;
constexpr double widest_colours_db = 110;

using ToDecibels = float (*)(float);

ToDecibels decibels_from(RowValues values) {
  switch (values) {
    case RowValues::power:
      return [](float power) { return static_cast<float>(power_to_db(power)); };
    case RowValues::rms:
      return [](float rms) { return static_cast<float>(power_to_db(square<double>(rms))); };
    case RowValues::tensorflow_mel:
      return [](float logarithm) { return logarithm * 20 / std::numbers::ln10_v<float>; };
    default:
      return [](float decibels) { return decibels; };
  }
}

class SpectrogramPicture final : public SpectrogramDrawing {
 public:
  SpectrogramPicture(const SpectrogramStream& stream, const SignalLegend& legend, Size size,
                     std::size_t last_frames)
      : stream_(stream),
        legend_(legend),
        to_decibels_(decibels_from(stream.options().values)),
        frequencies_(spectrogram_frequency_scale(stream, legend.style)),
        columns_(size, frequencies_, stream.frequencies(), last_frames),
        scrolls_(last_frames > 0) {}

  void add(const ArrayView& rows) override {
    const std::size_t channels = rows.shape[1];
    const std::size_t width = rows.shape[2];
    const std::uint64_t end = stream_.times().count;
    if (scrolls_) loudest_ = {};
    for (std::size_t row = 0; row < rows.shape[0]; ++row) {
      const std::size_t frames = std::min<std::uint64_t>(stream_.frames_per_row(), end - frames_);
      for (std::size_t channel = 0; channel < channels; ++channel) {
        const float* levels = rows.as<float>() + (row * channels + channel) * width;
        columns_.add(levels);
        note_loudest({levels, width}, static_cast<double>(frames_) + static_cast<double>(frames - 1) / 2);
      }
      columns_.advance(frames);
      frames_ += frames;
    }
  }

  void expect(std::uint64_t frames) override { columns_.expect(frames); }
  std::size_t frames_per_column() const override { return columns_.frames_per_column(); }

  Figure figure() const override {
    const Array<float> levels = columns_.pixels(to_decibels_);
    std::vector<float> sample;
    // A prime step visits all rows and columns alike.
    for (std::size_t i = 0; i < levels.size(); i += 37) sample.push_back(levels[i]);
    const double loudest = std::ranges::max(levels);
    const double high = loudest > lowest_db + 1 ? 5 * std::ceil(loudest / 5 - 0.01) : 0;
    const double quiet = 5 * std::floor(percentile(std::move(sample), 0.1) / 5);
    const double low = legend_.style.range_db
                           ? high - *legend_.style.range_db
                           : std::clamp(quiet, high - widest_colours_db, high - narrowest_colours_db);
    Picture picture = linear_picture(levels, low, high);
    picture.label = (is_mel() ? "Mel level (" : "Level (") + decibel_name() + ")";
    picture.colormap = Colormap::magma;
    picture.pooling = Pooling::peak;
    const Axis times = stream_.times();
    return {.x = time_scale(times.at(static_cast<double>(columns_.dropped_frames()) - 0.5),
                            times.at(static_cast<double>(frames_) - 0.5)),
            .y = frequencies_,
            .picture = std::move(picture)};
  }

  std::string summary() const override {
    const double decibels = to_decibels_(loudest_.level);
    if (decibels <= lowest_db) return "silent";
    const double bin_hz = stream_.format().rate / static_cast<double>(stream_.options().framing.frame);
    return "loudest " + rounded(decibels, 3) + " " + decibel_name() + " at " +
           hertz_text(stream_.frequencies()[loudest_.bin], bin_hz) + ", " +
           rounded(stream_.times().at(loudest_.frame)) + " s";
  }

 private:
  struct Loudest {
    float level = std::numeric_limits<float>::lowest();
    double frame = 0;
    std::size_t bin = 0;
  };

  bool is_mel() const { return phasor::is_mel(stream_.options().values); }

  std::string decibel_name() const {
    const LevelScale scale = legend_.scale(0);
    return is_mel() ? "dB" : scale.is_linear() ? "dB re 1 " + scale.unit : scale.is_spl ? "dB SPL" : "dBFS";
  }

  void note_loudest(std::span<const float> levels, double frame) {
    int is_louder = 0;  // no early exit, so that the loop vectorises
    for (const float level : levels) is_louder |= static_cast<int>(level > loudest_.level);
    if (is_louder == 0) return;
    const auto peak = std::ranges::max_element(levels);
    loudest_ = {*peak, frame, static_cast<std::size_t>(peak - levels.begin())};
  }

  const SpectrogramStream& stream_;
  const SignalLegend& legend_;
  ToDecibels to_decibels_;
  Scale frequencies_;
  PeakColumns columns_;
  bool scrolls_;
  std::uint64_t frames_ = 0;
  Loudest loudest_;
};

}  // namespace

Scale spectrogram_frequency_scale(const SpectrogramStream& stream, const Style& style) {
  const SignalFormat& format = stream.format();
  const double centre = format.is_iq ? format.centre_hz : 0;
  return signal_frequency_scale(style, centre - format.rate / 2, centre + format.rate / 2,
                                format.frequencies(stream.options().framing.frame).step(), format.is_iq);
}

std::unique_ptr<SpectrogramDrawing> make_spectrogram_picture(const SpectrogramStream& stream,
                                                             const SignalLegend& legend, Size size,
                                                             std::size_t last_frames) {
  return std::make_unique<SpectrogramPicture>(stream, legend, size, last_frames);
}

}  // namespace phasor::render

#include <bit>
#include <limits>
#include <span>
#include <vector>

#include "core/halving_history.hpp"
#include "core/numeric.hpp"
#include "phasor/render/figure.hpp"
#include "phasor/text.hpp"
#include "render/views/signal_levels.hpp"
#include "render/views/spectrogram_drawing.hpp"

namespace phasor::render {
namespace {

/// Folds spectra into the pixels of a picture. A pixel holds the highest level that falls in it, so a click
/// or a thin tone stays visible. The highest of more noise is higher, so neighbouring pixels take equally
/// many levels, overlapping if need be; otherwise noise would show stripes.
class PeakColumns {
 public:
  /// `frequencies` are those of a spectrum's bins, and `scale` runs up the picture. With `last_frames`, older
  /// frames are dropped. Without it, columns merge as the frames grow in number.
  PeakColumns(Size size, const Scale& scale, const std::vector<double>& frequencies, std::size_t last_frames);

  /// Starts with as many frames to a column as so many would come to.
  void expect(std::uint64_t frames);
  /// One channel's levels. `advance` follows those of all channels.
  void add(const float* levels);
  /// `frames` divides frames_per_column(), except at the end.
  void advance(std::size_t frames);

  std::size_t frames_per_column() const { return columns_.steps_per_row(); }
  std::uint64_t dropped_frames() const { return dropped_frames_; }
  /// [height, width], after a frame. `to_decibels` is applied before the gaps between pixels are filled.
  Array<float> pixels(float (*to_decibels)(float)) const;

 private:
  /// Bins that share a row of pixels.
  struct Band {
    std::size_t first;
    std::size_t last;
    /// From the bottom, in pixels.
    double row;
  };

  struct Highest {
    float level = std::numeric_limits<float>::lowest();

    void merge(const Highest& other) { level = other.level > level ? other.level : level; }
  };

  static std::vector<Band> bands_of(Size size, const Scale& scale, const std::vector<double>& frequencies);
  void fold_open_into(std::span<Highest> column) const;
  void close_column();
  /// [width, bands].
  Array<float> levels_by_pixel_column(float (*to_decibels)(float)) const;

  Size size_;
  std::size_t last_frames_;
  std::vector<Band> bands_;
  /// The highest level of each bin in the frames of the open column.
  std::vector<float> open_;
  std::size_t open_frames_ = 0;
  std::size_t most_columns_;
  HalvingHistory<Highest> columns_;
  std::uint64_t dropped_frames_ = 0;
};

constexpr float no_level = std::numeric_limits<float>::lowest();

/// Several columns to a pixel put an event within a fraction of a pixel of its time.
std::size_t columns_per_pixel(std::size_t levels) {
  constexpr std::size_t large_picture = 1 << 20;
  return levels > large_picture ? 2 : 4;
}

std::vector<PeakColumns::Band> PeakColumns::bands_of(Size size, const Scale& scale,
                                                     const std::vector<double>& frequencies) {
  std::vector<Band> bands;
  const auto height = static_cast<double>(size.height);
  const auto place = [&](std::size_t bin) { return scale.position(frequencies[bin]) * height; };
  // One bin beyond each end is kept, for the rows that lie between it and the first one inside.
  const std::size_t first =
      std::upper_bound(frequencies.begin() + 1, frequencies.end(), scale.from) - frequencies.begin() - 1;
  const std::size_t last =
      std::lower_bound(frequencies.begin(), frequencies.end() - 1, scale.to) - frequencies.begin();
  for (std::size_t bin = first; bin <= last; ++bin) {
    const double row = place(bin) == height ? height - 1 : std::floor(place(bin));
    if (bands.empty() || bands.back().row != row) bands.push_back({bin, bin, row});
    bands.back().last = bin;
  }
  constexpr double nearly_a_pixel = 0.9999;  // or rounding would add a bin
  for (Band& band : bands) {
    if (band.first == last || band.row < 0) continue;
    const auto bins =
        static_cast<std::size_t>(std::ceil(nearly_a_pixel / (place(band.first + 1) - place(band.first))));
    band.last = std::clamp(band.first + bins - 1, band.last, last);
  }
  return bands;
}

PeakColumns::PeakColumns(Size size, const Scale& scale, const std::vector<double>& frequencies,
                         std::size_t last_frames)
    : size_(size),
      last_frames_(last_frames),
      bands_(bands_of(size, scale, frequencies)),
      open_(frequencies.size(), no_level),
      most_columns_(size.width * columns_per_pixel(size.width * bands_.size())),
      columns_(bands_.size(), most_columns_, std::max<std::size_t>(1, divide_up(last_frames, size.width))) {
  require_memory(static_cast<double>(most_columns_) * static_cast<double>(bands_.size()) * sizeof(Highest));
}

void PeakColumns::expect(std::uint64_t frames) {
  columns_ = {bands_.size(), most_columns_, std::bit_ceil(frames / most_columns_ + 1)};
}

void PeakColumns::add(const float* levels) {
  float* highest = open_.data();
  for (std::size_t i = 0; i < open_.size(); ++i) highest[i] = levels[i] > highest[i] ? levels[i] : highest[i];
}

void PeakColumns::advance(std::size_t frames) {
  open_frames_ += frames;
  if (open_frames_ >= frames_per_column()) close_column();
}

void PeakColumns::fold_open_into(std::span<Highest> column) const {
  for (std::size_t i = 0; i < bands_.size(); ++i) {
    for (std::size_t bin = bands_[i].first; bin <= bands_[i].last; ++bin) column[i].merge({open_[bin]});
  }
}

void PeakColumns::close_column() {
  if (last_frames_ > 0 && columns_.steps() >= last_frames_) {
    columns_.drop_oldest();
    dropped_frames_ += frames_per_column();
  }
  columns_.add(frames_per_column(), [this](std::span<Highest> column) { fold_open_into(column); });
  std::ranges::fill(open_, no_level);
  open_frames_ = 0;
}

Array<float> PeakColumns::levels_by_pixel_column(float (*to_decibels)(float)) const {
  const std::size_t bands = bands_.size();
  std::vector<Highest> open_column(bands);
  fold_open_into(open_column);
  const std::size_t count = columns_.rows() + (open_frames_ > 0 ? 1 : 0);
  const auto column = [&](std::size_t index) {
    return index < columns_.rows() ? columns_.row(index).data() : open_column.data();
  };
  Array<float> levels({size_.width, bands}, no_level);
  for (std::size_t x = 0; x < size_.width; ++x) {
    float* out = levels.row(x);
    if (count >= size_.width) {
      const std::size_t share = divide_up(count, size_.width);
      const std::size_t first = std::min(x * count / size_.width, count - share);
      for (std::size_t i = first; i < first + share; ++i) {
        const Highest* cells = column(i);
        for (std::size_t band = 0; band < bands; ++band) out[band] = std::max(out[band], cells[band].level);
      }
      std::transform(out, out + bands, out, to_decibels);
      continue;
    }
    // Each column has a pixel of its own, and those between fade from one column to the next.
    const auto pixel_of = [&](std::size_t index) { return (2 * index + 1) * size_.width / (2 * count); };
    std::size_t before = x * count / size_.width;
    if (before > 0 && pixel_of(before) > x) --before;
    if (before + 1 < count && pixel_of(before + 1) <= x) ++before;
    const std::size_t after = pixel_of(before) < x ? std::min(before + 1, count - 1) : before;
    const float share = after == before ? 0
                                        : static_cast<float>(x - pixel_of(before)) /
                                              static_cast<float>(pixel_of(after) - pixel_of(before));
    const Highest* left = column(before);
    const Highest* right = column(after);
    for (std::size_t band = 0; band < bands; ++band)
      out[band] = std::lerp(to_decibels(left[band].level), to_decibels(right[band].level), share);
  }
  return levels;
}

Array<float> PeakColumns::pixels(float (*to_decibels)(float)) const {
  const Array<float> columns = levels_by_pixel_column(to_decibels);
  Array<float> levels({size_.height, size_.width});
  for (std::size_t row = 0, below = 0; row < size_.height; ++row) {
    const auto at = static_cast<double>(row);
    while (below + 1 < bands_.size() && bands_[below + 1].row <= at) ++below;
    const std::size_t above = bands_[below].row < at ? std::min(below + 1, bands_.size() - 1) : below;
    const auto share = static_cast<float>(
        above == below ? 0 : (at - bands_[below].row) / (bands_[above].row - bands_[below].row));
    float* out = levels.row(size_.height - 1 - row);
    for (std::size_t x = 0; x < size_.width; ++x)
      out[x] = columns.row(x)[below] + share * (columns.row(x)[above] - columns.row(x)[below]);
  }
  return levels;
}

/// The colours span at least this, so that flat noise does not look wild, and at most this.
constexpr double narrowest_colours_db = 40;
constexpr double widest_colours_db = 110;
/// The ends of the colours are round numbers, which a level may pass by a hair.
constexpr double colour_step_db = 5;
constexpr double colour_slack_db = 0.05;
/// Of the pixels.
constexpr double darkest_share = 0.1;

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
    constexpr std::size_t prime_step = 37;  // it visits all rows and columns alike
    for (std::size_t i = 0; i < levels.size(); i += prime_step) sample.push_back(levels[i]);
    const double loudest = std::ranges::max(levels);
    const double high = loudest > lowest_db + 1
                            ? colour_step_db * std::ceil((loudest - colour_slack_db) / colour_step_db)
                            : 0;
    const double quiet =
        colour_step_db * std::floor(percentile(std::move(sample), darkest_share) / colour_step_db);
    const double low = legend_.style.range_db
                           ? high - *legend_.style.range_db
                           : std::clamp(quiet, high - widest_colours_db, high - narrowest_colours_db);
    Picture picture = linear_picture(levels, low, high);
    picture.label = (is_mel() ? "Mel level" : "Level") + weighting_text(stream_.options().weighting) + " (" +
                    decibel_name() + ")";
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
  Scale scale =
      signal_frequency_scale(style, centre - format.rate / 2, centre + format.rate / 2,
                             format.frequencies(stream.options().framing.frame).step(), format.is_iq);
  if (!is_mel(stream.options().values) || style.log_frequency) return scale;
  constexpr double mel_knee_hz = 700;
  return {.from = scale.from,
          .to = scale.to,
          .label = "Frequency (Hz)",
          .logarithmic = true,
          .knee = mel_knee_hz};
}

std::unique_ptr<SpectrogramDrawing> make_spectrogram_picture(const SpectrogramStream& stream,
                                                             const SignalLegend& legend, Size size,
                                                             std::size_t last_frames) {
  return std::make_unique<SpectrogramPicture>(stream, legend, size, last_frames);
}

}  // namespace phasor::render

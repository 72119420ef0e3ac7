#include "phasor/render/spectrogram_picture.hpp"

#include "core/numeric.hpp"
#include "phasor/units.hpp"

namespace phasor::render {
namespace {

void keep_higher(float* highest, const float* values, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) highest[i] = values[i] > highest[i] ? values[i] : highest[i];
}

}  // namespace

SpectrogramPicture::SpectrogramPicture(Size size, const Scale& frequencies, double bin_hz, std::size_t bins)
    : size_(size), open_(bins) {
  const auto height = static_cast<double>(size.height);
  // One bin beyond each end is kept, for the rows that lie between it and the first one inside.
  const std::size_t first = std::min(bins - 1, static_cast<std::size_t>(frequencies.from / bin_hz));
  const std::size_t last = std::min(bins - 1, static_cast<std::size_t>(std::ceil(frequencies.to / bin_hz)));
  for (std::size_t bin = first; bin <= last; ++bin) {
    const double position = frequencies.position(static_cast<double>(bin) * bin_hz);
    const double row = std::floor(position == 1 ? height - 1 : position * height);
    bands_.empty() || bands_.back().row != row ? bands_.push_back({bin, bin, row})
                                               : void(bands_.back().last = bin);
  }
  // Several columns to a pixel keep the pixels' shares of frames nearly equal.
  columns_ = Array<float>({(size.width * bands_.size() > 1 << 20 ? 2 : 6) * size.width, bands_.size()});
}

void SpectrogramPicture::add(std::span<const float> power) {
  keep_higher(open_.data(), power.data(), open_.size());
  if (++open_frames_ == frames_per_column_) close_column();
}

void SpectrogramPicture::close_column() {
  float* column = columns_.row(count_++);
  const std::size_t first = bands_.front().first;
  if (bands_.back().last - first + 1 == bands_.size()) {
    std::copy_n(&open_[first], bands_.size(), column);
  } else {
    for (const Band& band : bands_) *column++ = *std::max_element(&open_[band.first], &open_[band.last] + 1);
  }
  std::ranges::fill(open_, 0);
  open_frames_ = 0;
  if (count_ < columns_.shape()[0]) return;
  count_ /= 2;
  frames_per_column_ *= 2;
  for (std::size_t i = 0; i < count_; ++i) {
    keep_higher(columns_.row(2 * i + 1), columns_.row(2 * i), bands_.size());
    std::copy_n(columns_.row(2 * i + 1), bands_.size(), columns_.row(i));
  }
}

Array<float> SpectrogramPicture::levels_by_column() const {
  const std::size_t bands = bands_.size();
  const auto to_db = [](float power) { return 10 * std::log10(std::max(power, 1e-30F)); };
  Array<float> levels({size_.width, bands}, 0);
  for (std::size_t x = 0; x < size_.width; ++x) {
    float* out = levels.row(x);
    if (count_ >= size_.width) {
      for (std::size_t i = x * count_ / size_.width; i < (x + 1) * count_ / size_.width; ++i)
        keep_higher(out, columns_.row(i), bands);
      std::transform(out, out + bands, out, to_db);
      continue;
    }
    // Each frame has a pixel of its own, and those between fade from one frame to the next.
    const auto pixel_of = [&](std::size_t column) { return (2 * column + 1) * size_.width / (2 * count_); };
    std::size_t before = x * count_ / size_.width;
    if (before > 0 && pixel_of(before) > x) --before;
    if (before + 1 < count_ && pixel_of(before + 1) <= x) ++before;
    const std::size_t after = pixel_of(before) < x ? std::min(before + 1, count_ - 1) : before;
    const float share = after == before ? 0
                                        : static_cast<float>(x - pixel_of(before)) /
                                              static_cast<float>(pixel_of(after) - pixel_of(before));
    for (std::size_t band = 0; band < bands; ++band)
      out[band] = std::lerp(to_db(columns_.row(before)[band]), to_db(columns_.row(after)[band]), share);
  }
  return levels;
}

Picture SpectrogramPicture::finish(std::optional<double> range_db) {
  if (open_frames_ > 0) close_column();
  const Array<float> columns = levels_by_column();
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

  std::vector<float> sample;
  for (std::size_t i = 0; i < levels.size(); i += 37) sample.push_back(levels[i]);
  const double loudest = *std::ranges::max_element(levels);
  const double high = loudest > lowest_db + 1 ? 5 * std::ceil(loudest / 5 - 0.01) : 0;
  const double quiet = 5 * std::floor(percentile(std::move(sample), 0.1) / 5);
  Picture picture =
      linear_picture(levels, range_db ? high - *range_db : std::clamp(quiet, high - 110, high - 40), high);
  picture.label = "Level (dBFS)";
  picture.colormap = Colormap::magma;
  picture.pooling = Pooling::peak;
  return picture;
}

}  // namespace phasor::render

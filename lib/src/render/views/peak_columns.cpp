#include "render/views/peak_columns.hpp"

#include <limits>

#include "core/numeric.hpp"

namespace phasor::render {
namespace {

constexpr float no_level = std::numeric_limits<float>::lowest();

void keep_higher(float* highest, const float* values, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) highest[i] = values[i] > highest[i] ? values[i] : highest[i];
}

}  // namespace

PeakColumns::PeakColumns(Size size, const Scale& scale, const std::vector<double>& frequencies,
                         std::size_t last_frames)
    : size_(size), scrolls_(last_frames > 0), open_(frequencies.size(), no_level) {
  const auto height = static_cast<double>(size.height);
  const auto place = [&](std::size_t bin) { return scale.position(frequencies[bin]) * height; };
  // One bin beyond each end is kept, for the rows that lie between it and the first one inside.
  const std::size_t first =
      std::upper_bound(frequencies.begin() + 1, frequencies.end(), scale.from) - frequencies.begin() - 1;
  const std::size_t last =
      std::lower_bound(frequencies.begin(), frequencies.end() - 1, scale.to) - frequencies.begin();
  for (std::size_t bin = first; bin <= last; ++bin) {
    const double row = place(bin) == height ? height - 1 : std::floor(place(bin));
    if (bands_.empty() || bands_.back().row != row) bands_.push_back({bin, bin, row});
    bands_.back().last = bin;
  }
  for (Band& band : bands_) {
    if (band.first == last || band.row < 0) continue;
    const auto bins =
        static_cast<std::size_t>(std::ceil(0.9999 / (place(band.first + 1) - place(band.first))));
    band.last = std::clamp(band.first + bins - 1, band.last, last);
  }
  // Several columns to a pixel put an event within a fraction of a pixel of its time.
  const std::size_t per_pixel = scrolls_ ? 1 : size.width * bands_.size() > 1 << 20 ? 2 : 4;
  if (scrolls_) frames_per_column_ = divide_up(last_frames, size.width);
  columns_ = Array<float>(
      {scrolls_ ? divide_up(last_frames, frames_per_column_) : per_pixel * size.width, bands_.size()});
}

void PeakColumns::expect(std::uint64_t frames) {
  while (!scrolls_ && frames / frames_per_column_ >= capacity()) frames_per_column_ *= 2;
}

void PeakColumns::add(const float* levels) { keep_higher(open_.data(), levels, open_.size()); }

void PeakColumns::advance(std::size_t frames) {
  open_frames_ += frames;
  if (open_frames_ >= frames_per_column_) close_column();
}

void PeakColumns::fold_open_into(float* column) const {
  for (const Band& band : bands_) {
    float highest = open_[band.first];
    for (std::size_t bin = band.first + 1; bin <= band.last; ++bin) highest = std::max(highest, open_[bin]);
    *column++ = highest;
  }
}

void PeakColumns::close_column() {
  if (count_ == capacity()) {
    --count_;
    dropped_frames_ += frames_per_column_;
  }
  fold_open_into(columns_.row((dropped_frames_ / frames_per_column_ + count_++) % capacity()));
  std::ranges::fill(open_, no_level);
  open_frames_ = 0;
  if (scrolls_ || count_ < capacity()) return;
  count_ /= 2;
  frames_per_column_ *= 2;
  for (std::size_t i = 0; i < count_; ++i) {
    keep_higher(columns_.row(2 * i + 1), columns_.row(2 * i), bands_.size());
    std::copy_n(columns_.row(2 * i + 1), bands_.size(), columns_.row(i));
  }
}

Array<float> PeakColumns::levels_by_pixel_column(float (*to_decibels)(float)) const {
  const std::size_t bands = bands_.size();
  std::vector<float> open_column(bands);
  fold_open_into(open_column.data());
  const std::size_t count = count_ + (open_frames_ > 0 ? 1 : 0);
  const auto column = [&](std::size_t index) {
    return index < count_ ? columns_.row((dropped_frames_ / frames_per_column_ + index) % capacity())
                          : open_column.data();
  };
  Array<float> levels({size_.width, bands}, no_level);
  for (std::size_t x = 0; x < size_.width; ++x) {
    float* out = levels.row(x);
    if (count >= size_.width) {
      const std::size_t share = divide_up(count, size_.width);
      const std::size_t first = std::min(x * count / size_.width, count - share);
      for (std::size_t i = first; i < first + share; ++i) keep_higher(out, column(i), bands);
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
    const float* left = column(before);
    const float* right = column(after);
    for (std::size_t band = 0; band < bands; ++band)
      out[band] = std::lerp(to_decibels(left[band]), to_decibels(right[band]), share);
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

}  // namespace phasor::render

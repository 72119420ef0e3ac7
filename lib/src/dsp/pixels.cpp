#include "dsp/pixels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "core/numeric.hpp"

namespace phasor {
namespace {

/// `mean` holds the block's share of the mean distance from `first`.
ValueRange range_of_block(const double* values, std::size_t count, double first, double share) {
  constexpr std::size_t lanes = 8;
  std::array<double, lanes> lowest{};
  lowest.fill(first);
  std::array<double, lanes> highest = lowest;
  const auto include = [&](std::size_t lane, double value) {
    lowest[lane] = value < lowest[lane] ? value : lowest[lane];
    highest[lane] = value > highest[lane] ? value : highest[lane];
  };
  std::size_t i = 0;
  for (; i + lanes <= count; i += lanes) {
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < lanes; ++lane) include(lane, values[i + lane]);
  }
  for (; i < count; ++i) include(0, values[i]);
  return {std::ranges::min(lowest), std::ranges::max(highest),
          sum_in_lanes(count, [=](std::size_t k) { return (values[k] - first) * share; })};
}

void include_range(ValueRange& whole, const ValueRange& part) {
  whole = {std::min(whole.lowest, part.lowest), std::max(whole.highest, part.highest),
           whole.mean + part.mean};
}

}  // namespace

float highest_of(std::span<const float> values) {
  // Floats from 0 up are ordered as their bits are, and negative ones are negative integers.
  std::int32_t highest = 0;
  for (const float value : values) highest = std::max(highest, std::bit_cast<std::int32_t>(value));
  return std::bit_cast<float>(highest);
}

double ValueRange::unit_scale() const {
  const double spread = std::max(highest - mean, mean - lowest);
  constexpr int largest_exponent = 1000;
  return spread > 0 ? std::ldexp(1.0, -std::clamp(std::ilogb(spread), -largest_exponent, largest_exponent))
                    : 1;
}

ValueRange value_range_of(ThreadPool& pool, const ArrayView& values) {
  require_samples(values);
  // Summing distances from the first value makes the mean of a constant exact.
  double first = 0;
  values.read(0, 1, &first);
  const std::size_t size = values.size();
  constexpr std::size_t grain = 64 * pixel_block;
  std::vector<ValueRange> parts(divide_up(size, grain), {first, first, 0});
  pool.for_ranges(size, grain, [&](std::size_t begin, std::size_t end) {
    std::array<double, pixel_block> block{};
    for (std::size_t start = begin; start < end; start += block.size()) {
      const std::size_t count = std::min(block.size(), end - start);
      values.read(start, count, block.data());
      include_range(parts[begin / grain],
                    range_of_block(block.data(), count, first, 1 / static_cast<double>(size)));
    }
  });
  ValueRange whole{first, first, first};
  for (const ValueRange& part : parts) include_range(whole, part);
  if (std::isfinite(whole.mean) && std::isfinite(whole.highest - whole.lowest)) return whole;
  require_finite(values);
  throw Error(ErrorKind::input, "holds values too large to subtract from each other; scale the data down");
}

Pixels::Pixels(const ArrayView& values, double centre, double scale)
    : values_(values),
      height_(first_plane(values).shape[0]),
      width_(first_plane(values).shape[1]),
      centre_(centre),
      scale_(scale) {}

template <class T>
void Pixels::read(std::size_t y, std::size_t x, std::size_t count, T* out) const {
  const std::size_t offset = y * width_ + x;
  if (centre_ == 0 && scale_ == 1) {
    values_.read(offset, count, out);
  } else {
    std::array<double, pixel_block> block;
    for (std::size_t start = 0; start < count; start += block.size()) {
      const std::size_t length = std::min(block.size(), count - start);
      values_.read(offset + start, length, block.data());
      for (std::size_t i = 0; i < length; ++i) out[start + i] = static_cast<T>((block[i] - centre_) * scale_);
    }
  }
  for (auto next = std::ranges::lower_bound(replaced_, offset, {}, &Replacement::offset);
       next != replaced_.end() && next->offset < offset + count; ++next)
    out[next->offset - offset] = next->value;
}

template void Pixels::read(std::size_t, std::size_t, std::size_t, float*) const;
template void Pixels::read(std::size_t, std::size_t, std::size_t, double*) const;

Array<float> binned(ThreadPool& pool, const Pixels& image, std::size_t factor) {
  const std::size_t width = image.width() / factor;
  const float share = 1 / static_cast<float>(factor * factor);
  Array<float> means({image.height() / factor, width});
  pool.for_ranges(means.shape()[0], ThreadPool::grain_for(image.width() * factor / 2),
                  [&](std::size_t begin, std::size_t end) {
                    std::vector<float> line(image.width());
                    std::vector<float> sums(image.width());
                    for (std::size_t y = begin; y < end; ++y) {
                      image.read_row(y * factor, sums.data());
                      for (std::size_t row = 1; row < factor; ++row) {
                        image.read_row(y * factor + row, line.data());
                        for (std::size_t x = 0; x < line.size(); ++x) sums[x] += line[x];
                      }
                      float* out = means.row(y);
                      std::fill_n(out, width, 0.0F);
                      for (std::size_t column = 0; column < factor; ++column) {
                        for (std::size_t x = 0; x < width; ++x) out[x] += share * sums[x * factor + column];
                      }
                    }
                  });
  return means;
}

}  // namespace phasor

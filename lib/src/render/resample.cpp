#include <cmath>
#include <tuple>

#include "core/numeric.hpp"
#include "phasor/render/picture.hpp"

namespace phasor::render {
namespace {

/// The values along one axis that each pixel merges. All merge equally many, overlapping where they must: the
/// highest of three noisy values is brighter than the highest of two, and that would draw a grid.
struct Merging {
  Merging(std::size_t from, std::size_t to, Pooling pooling)
      : count(pooling == Pooling::nearest ? 1 : divide_up(from, std::max<std::size_t>(to, 1))), first(to) {
    for (std::size_t i = 0; i < to; ++i)
      first[i] = count == 1 ? (2 * i + 1) * from / (2 * to) : std::min(i * from / to, from - count);
  }

  std::size_t count;
  std::vector<std::size_t> first;
};

}  // namespace

Picture resampled(const Picture& picture, std::size_t height, std::size_t width) {
  require_samples(picture.levels);
  Picture out{Array<std::uint8_t>({height, width}),
              Array<std::uint8_t>(picture.hues.size() > 0 ? Shape{height, width} : Shape{0}),
              picture.low,
              picture.high,
              picture.label,
              picture.colormap,
              picture.pooling,
              picture.exceeds_low,
              picture.exceeds_high};
  const std::size_t stride = picture.width();
  const Merging down(picture.height(), height, picture.pooling);
  const Merging across(stride, width, picture.pooling);
  const std::size_t area = down.count * across.count;
  const std::uint8_t* levels = picture.levels.data();
  for (std::size_t y = 0; y < height; ++y) {
    for (std::size_t x = 0; x < width; ++x) {
      const std::size_t corner = down.first[y] * stride + across.first[x];
      std::size_t brightest = corner;
      std::size_t sum = 0;
      for (std::size_t left = corner; left < corner + down.count * stride; left += stride) {
        for (std::size_t at = left; at < left + across.count; ++at) {
          sum += levels[at];
          if (levels[at] > levels[brightest]) brightest = at;
        }
      }
      out.levels[y * width + x] =
          picture.pooling == Pooling::mean ? (sum + area / 2) / area : levels[brightest];
      if (out.hues.size() > 0) out.hues[y * width + x] = picture.hues[brightest];
    }
  }
  return out;
}

Array<std::uint8_t> scaled_rgb(const Picture& picture, std::size_t height, std::size_t width) {
  require_samples(picture.levels);
  if (height == picture.height() && width == picture.width()) return rgb_of(picture);
  if (picture.pooling != Pooling::mean || height <= picture.height() || width <= picture.width()) {
    return rgb_of(resampled(picture, height, width));
  }
  // An enlarged pixel stays a square, and blends with the next only where their border falls inside a new
  // pixel.
  const auto sources = [](std::size_t index, std::size_t from, std::size_t to) {
    const std::size_t first = index * from / to;
    const double beyond = static_cast<double>((index + 1) * from) - static_cast<double>((first + 1) * to);
    return std::tuple(first, std::min(first + 1, from - 1),
                      std::max(0.0, beyond) / static_cast<double>(from));
  };
  const Array<std::uint8_t> small = rgb_of(picture);
  Array<std::uint8_t> large({height, width, 3});
  for (std::size_t y = 0; y < height; ++y) {
    const auto [top, bottom, down] = sources(y, picture.height(), height);
    for (std::size_t i = 0; i < 3 * width; ++i) {
      const auto across = [&, source = sources(i / 3, picture.width(), width)](std::size_t row) {
        const std::uint8_t* pixels = small.row(row * picture.width()) + i % 3;
        return std::lerp(pixels[3 * std::get<0>(source)], pixels[3 * std::get<1>(source)],
                         std::get<2>(source));
      };
      large[3 * y * width + i] =
          static_cast<std::uint8_t>(std::lround(std::lerp(across(top), across(bottom), down)));
    }
  }
  return large;
}

}  // namespace phasor::render

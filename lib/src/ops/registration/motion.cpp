#include "ops/registration/motion.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/numeric.hpp"

namespace phasor::registration {
namespace {

constexpr std::size_t picture_taps = picture_kernel.taps;
/// The side of the blocks that are moved at once. Their sources stay in the cache.
constexpr std::size_t moved_block = 64;

/// A copy of the pixels that a block's places depend on.
template <class T>
class SourcePatch {
 public:
  SourcePatch(const Pixels& image, const std::array<Point, 4>& corners) {
    const auto extent = [&](auto part) {
      const auto [low, high] =
          std::minmax({part(corners[0]), part(corners[1]), part(corners[2]), part(corners[3])});
      // A pixel to spare on either side allows for the rounding of places between the corners.
      const std::int64_t first = kernel().first_tap(low) - 1;
      return std::pair(first, static_cast<std::size_t>(kernel().first_tap(high) - first) + picture_taps + 1);
    };
    const auto [top, height] = extent([](Point place) { return place.imag(); });
    const auto [left, width] = extent([](Point place) { return place.real(); });
    top_ = top;
    left_ = left;
    values_ = Array<T>({height, width});
    std::vector<std::size_t> columns(width);
    for (std::size_t x = 0; x < width; ++x)
      columns[x] = mirrored(left + static_cast<std::int64_t>(x), image.width());
    const auto [first, last] = std::ranges::minmax(columns);
    std::vector<T> line(last - first + 1);
    for (std::size_t y = 0; y < height; ++y) {
      image.read(mirrored(top + static_cast<std::int64_t>(y), image.height()), first, line.size(),
                 line.data());
      for (std::size_t x = 0; x < width; ++x) values_.row(y)[x] = line[columns[x] - first];
    }
  }

  T at(Point place) const {
    const Resampler<T>& sinc = kernel();
    std::array<T, picture_taps> down;
    std::array<T, picture_taps> across;
    sinc.weights(place.imag(), down.data());
    sinc.weights(place.real(), across.data());
    const std::size_t stride = values_.shape()[1];
    const T* source =
        values_.row(sinc.first_tap(place.imag()) - top_) + (sinc.first_tap(place.real()) - left_);
    std::array<T, picture_taps> sums{};
    for (std::size_t y = 0; y < picture_taps; ++y) {
#pragma GCC unroll 1
      for (std::size_t x = 0; x < picture_taps; ++x) sums[x] += down[y] * source[y * stride + x];
    }
    return std::inner_product(sums.begin(), sums.end(), across.begin(), T{});
  }

 private:
  static const Resampler<T>& kernel() {
    static const Resampler<T> resampler(picture_kernel, 1);
    return resampler;
  }

  std::int64_t top_;
  std::int64_t left_;
  Array<T> values_;
};

/// The first and the end of the `count` indices whose places, `offset` further on, lie on a line.
std::pair<std::size_t, std::size_t> covered_range(std::size_t count, double offset, std::size_t length) {
  const auto within = [count](double index) {
    return static_cast<std::size_t>(std::clamp(index, 0.0, static_cast<double>(count)));
  };
  return {within(std::ceil(-0.5 - offset)), within(std::floor(static_cast<double>(length) + 0.5 - offset))};
}

template <class T>
void weigh_rows(std::span<const T> weights, const T* rows, std::size_t stride, T* __restrict out,
                std::size_t count) {
  if (weights.size() == 1) {
    std::copy_n(rows, count, out);
    return;
  }
  std::array<T, picture_taps> taps{};
  std::ranges::copy(weights, taps.begin());
  for (std::size_t x = 0; x < count; ++x) {
    T sum = 0;
    for (std::size_t tap = 0; tap < picture_taps; ++tap) sum += taps[tap] * rows[tap * stride + x];
    out[x] = sum;
  }
}

/// A plain shift has the same weights everywhere, so each axis is moved by itself.
template <class T>
void for_each_shifted_run(ThreadPool& pool, const Pixels& image, Point shift, std::size_t height,
                          std::size_t width, UseRun<T> use) {
  const auto rows = covered_range(height, shift.imag(), image.height());
  const auto columns = covered_range(width, shift.real(), image.width());
  if (rows.first >= rows.second || columns.first >= columns.second) return;
  const Shifter<T> down(picture_kernel, -shift.imag());
  const Shifter<T> across(picture_kernel, -shift.real());
  const std::size_t taps = down.weights().size();
  pool.for_ranges(rows.second - rows.first, moved_block, [&](std::size_t begin, std::size_t end) {
    // Each row goes into the ring twice, so that any run of `taps` rows lies in order.
    Array<T> ring({2 * taps, image.width()});
    Array<T> mixed({image.width()});
    Array<T> moved({width});
    for (std::size_t i = 0; i < end - begin + taps - 1; ++i) {
      const std::int64_t source = static_cast<std::int64_t>(rows.first + begin + i) + down.offset();
      image.read_row(mirrored(source, image.height()), ring.row(i % taps));
      std::copy_n(ring.row(i % taps), image.width(), ring.row(i % taps + taps));
      if (i + 1 < taps) continue;
      weigh_rows(down.weights(), ring.row((i + 1) % taps), image.width(), mixed.data(), mixed.size());
      across.run(mixed, moved, Border::mirror);
      use(rows.first + begin + i + 1 - taps, columns.first,
          {moved.data() + columns.first, moved.data() + columns.second});
    }
  });
}

}  // namespace

Motion Motion::of(const ImageLag& lag, Point centre) {
  return between(centre, centre + Point(lag.dx, lag.dy),
                 std::polar(lag.scale, lag.angle_deg / degrees_per_radian));
}

Motion Motion::binned(double factor) const {
  // The first large pixel's centre lies here among the small ones.
  const Point first = Point(1, 1) * (factor - 1) / 2.0;
  return {gain, (offset + (gain - 1.0) * first) / factor};
}

template <class T>
void sample_image(const Pixels& image, const Motion& motion, std::size_t height, std::size_t width, T* out,
                  std::size_t stride) {
  std::array<Point, 4> corners = corners_of(height, width);
  for (Point& corner : corners) corner = motion(corner);
  if (motion.is_shift() && corners[0] == nearest_pixel(corners[0]) && is_on(image, corners[0]) &&
      is_on(image, corners[3])) {
    for (std::size_t y = 0; y < height; ++y)
      image.read(static_cast<std::size_t>(corners[0].imag()) + y, static_cast<std::size_t>(corners[0].real()),
                 width, out + y * stride);
    return;
  }
  const SourcePatch<T> patch(image, corners);
  for (std::size_t y = 0; y < height; ++y) {
    const Point start = motion(point_at(y, 0));
    for (std::size_t x = 0; x < width; ++x)
      out[y * stride + x] = patch.at(start + motion.gain * static_cast<double>(x));
  }
}

template <class T>
void for_each_moved_run(ThreadPool& pool, const Pixels& image, const Motion& motion, std::size_t height,
                        std::size_t width, UseRun<T> use) {
  if (motion.is_shift()) return for_each_shifted_run(pool, image, motion.offset, height, width, use);
  const auto is_covered = [&](std::size_t y, std::size_t x) { return is_on(image, motion(point_at(y, x))); };
  const std::size_t blocks_across = divide_up(width, moved_block);
  pool.for_ranges(divide_up(height, moved_block) * blocks_across, 1, [&](std::size_t block, std::size_t) {
    const std::size_t top = block / blocks_across * moved_block;
    const std::size_t left = block % blocks_across * moved_block;
    const std::size_t tall = std::min(moved_block, height - top);
    const std::size_t wide = std::min(moved_block, width - left);
    std::vector<T> values;
    for (std::size_t y = 0; y < tall; ++y) {
      std::size_t begin = 0;
      std::size_t end = wide;
      while (begin < end && !is_covered(top + y, left + begin)) ++begin;
      while (begin < end && !is_covered(top + y, left + end - 1)) --end;
      if (begin == end) continue;
      if (values.empty()) {
        values.resize(tall * wide);
        sample_image(image, {motion.gain, motion(point_at(top, left))}, tall, wide, values.data(), wide);
      }
      use(top + y, left + begin, {&values[y * wide + begin], end - begin});
    }
  });
}

double moving_bytes(ThreadPool& pool, std::size_t width) {
  // The ring and the two lines of a shift, or the source of a turned block.
  const std::size_t values = std::max((2 * picture_taps + 2) * width, square(3 * moved_block));
  return static_cast<double>(pool.size() * values) * sizeof(double);
}

template void sample_image(const Pixels&, const Motion&, std::size_t, std::size_t, float*, std::size_t);
template void for_each_moved_run(ThreadPool&, const Pixels&, const Motion&, std::size_t, std::size_t,
                                 UseRun<float>);
template void for_each_moved_run(ThreadPool&, const Pixels&, const Motion&, std::size_t, std::size_t,
                                 UseRun<double>);

}  // namespace phasor::registration

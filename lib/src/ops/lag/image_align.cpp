#include "phasor/image_align.hpp"

#include <cmath>
#include <cstring>

#include "core/visit.hpp"
#include "ops/fft/planes.hpp"
#include "ops/lag/image_motion.hpp"

namespace phasor {
namespace {

using registration::Motion;

/// No measurement is finer than this, so a shift so near a whole pixel is made as an exact copy.
constexpr double negligible_shift = 0.005;
/// Interpolation overshoots, and its sums must stay finite.
constexpr double overshoot_headroom = 4;

Motion motion_to_undo(const ImageLag& lag, std::size_t height, std::size_t width) {
  constexpr double farthest = 1e12;
  constexpr double largest_scale = 16;
  if (!(std::abs(lag.dy) < farthest && std::abs(lag.dx) < farthest && std::isfinite(lag.angle_deg) &&
        lag.scale * largest_scale >= 1 && lag.scale <= largest_scale)) {
    throw Error(ErrorKind::usage, "a lag must be finite, with a scale from 1/16 to 16");
  }
  if (lag.angle_deg != 0 || lag.scale != 1) return Motion::of(lag, registration::centre_of(height, width));
  const auto snapped = [](double shift) {
    return std::abs(shift - std::round(shift)) < negligible_shift ? std::round(shift) : shift;
  };
  return {1, {snapped(lag.dx), snapped(lag.dy)}};
}

/// Calls use(row, x, values) for what `b` covers of each plane. Rows count on through the planes.
template <class Use>
void for_each_aligned_run(Engine& engine, const ArrayView& b, const ImageLag& lag, std::size_t height,
                          std::size_t width, const Use& use) {
  const Motion motion = motion_to_undo(lag, height, width);
  const auto move_as = [&]<class T>(T) {
    for (std::size_t plane = 0; plane < planes_of(b.shape).count; ++plane) {
      registration::for_each_moved_run<T>(engine.pool(), plane_of(b, plane), motion, height, width,
                                          [&](std::size_t y, std::size_t x, std::span<const T> values) {
                                            use(plane * height + y, x, values);
                                          });
    }
  };
  if (fits_float32(b.type)) {
    require_float_range(b, overshoot_headroom);
    return move_as(float{});
  }
  require_finite(b);
  move_as(double{});
}

AnyArray zeros_for_aligned(const ArrayView& b, std::size_t height, std::size_t width) {
  Shape shape = b.shape;
  shape.resize(std::max<std::size_t>(shape.size(), 2) - 2);
  shape.insert(shape.end(), {height, width});
  AnyArray zeros(b.type == ElementType::float16 ? ElementType::float32 : b.type, shape);
  require_samples(zeros);
  std::memset(zeros.bytes(), 0, zeros.byte_size());
  return zeros;
}

template <class T>
void store_run(AnyArray& image, std::size_t row, std::size_t x, std::span<const T> values) {
  visit_type(image.type(), [&]<class Stored>(Stored) {
    if constexpr (std::is_arithmetic_v<Stored>) {
      ArrayView{values.data(), element_type_of<T>(), {}}.read(
          0, values.size(), reinterpret_cast<Stored*>(image.bytes()) + row * image.shape().back() + x);
    }
  });
}

}  // namespace

AnyArray align_image(Engine& engine, const ArrayView& b, const ImageLag& lag, std::size_t height,
                     std::size_t width) {
  require_samples(b);
  AnyArray moved = zeros_for_aligned(b, height, width);
  for_each_aligned_run(engine, b, lag, height, width, [&](std::size_t row, std::size_t x, auto values) {
    store_run(moved, row, x, values);
  });
  return moved;
}

Array<double> mean_plane(const ArrayView& image) {
  require_samples(image);
  const Planes size = planes_of(image.shape);
  Array<double> mean({size.height, size.width}, 0);
  std::vector<double> line(size.width);
  for (std::size_t row = 0; row < size.rows(); ++row) {
    image.read(row * size.width, size.width, line.data());
    double* sums = mean.row(row % size.height);
    for (std::size_t x = 0; x < size.width; ++x) sums[x] += line[x] / static_cast<double>(size.count);
  }
  return mean;
}

StackAlignment::StackAlignment(Engine& engine, const StackOptions& options)
    : engine_(engine), options_(options) {}

void StackAlignment::require_like_first(const ArrayView& page, const ArrayView& guide) const {
  require_samples(page);
  if (page.shape != shape_ || page.type != type_) {
    const auto form = [&](const Shape& shape, ElementType type) {
      return format_shape(shape) + (page.type != type_ ? " " + std::string(name_of(type)) : "");
    };
    throw Error(ErrorKind::input, codes::unlike_stack_page,
                "page " + std::to_string(pages_) + " is " + form(page.shape, page.type) + " but page 0 is " +
                    form(shape_, type_) + ", and a stack needs one size and type");
  }
  if (first_plane(guide).shape != first_plane(page).shape)
    throw Error(ErrorKind::usage, "the guide is " + format_shape(guide.shape) + ", unlike its page");
}

ImageLag StackAlignment::measure(const ArrayView& guide) {
  try {
    return registration_->find(guide);
  } catch (const Error& error) {
    throw Error(error.kind(), error.code(), "page " + std::to_string(pages_) + ": " + error.what(),
                error.facts());
  }
}

AlignedPage StackAlignment::add(const ArrayView& page, const ArrayView& guide) {
  if (pages_ == 0) {
    shape_ = page.shape;
    type_ = page.type;
  }
  require_like_first(page, guide);
  const Planes size = planes_of(shape_);
  if (pages_ == 0) {
    registration_.emplace(engine_, guide, options_.search);
    if (options_.want_average) {
      sums_ = Array<double>(shape_, 0);
      counts_ = Array<std::uint32_t>({size.height, size.width}, 0);
    }
  }
  AlignedPage aligned{pages_ == 0 ? ImageLag{.confidence = 1} : measure(guide), {}};
  const bool matches = !aligned.lag.doubt || aligned.lag.doubt->code != codes::unrelated_images;
  const bool is_averaged = options_.want_average && matches;
  if (options_.want_pages) aligned.pixels = zeros_for_aligned(page, size.height, size.width);
  const auto use = [&](std::size_t row, std::size_t x, auto values) {
    if (options_.want_pages) store_run(aligned.pixels, row, x, values);
    if (!is_averaged) return;
    double* sums = sums_.row(row) + x;
    for (std::size_t i = 0; i < values.size(); ++i) sums[i] += values[i];
    if (row >= size.height) return;
    for (std::uint32_t& count : std::span(counts_.row(row) + x, values.size())) ++count;
  };
  if (options_.want_pages || is_averaged)
    for_each_aligned_run(engine_, page, matches ? aligned.lag : ImageLag{}, size.height, size.width, use);
  ++pages_;
  return aligned;
}

AlignedPage StackAlignment::add(const ArrayView& page) {
  return page.shape.size() > 2 ? add(page, mean_plane(page)) : add(page, page);
}

Array<float> StackAlignment::average() const {
  if (sums_.size() == 0)
    throw Error(ErrorKind::usage, "an average needs want_average, and at least one page");
  Array<float> mean(shape_);
  // The first page covers every pixel, so no count is 0.
  for (std::size_t start = 0; start < mean.size(); start += counts_.size()) {
    for (std::size_t i = 0; i < counts_.size(); ++i)
      mean[start + i] = static_cast<float>(sums_[start + i] / counts_[i]);
  }
  require_float_range(mean);
  return mean;
}

}  // namespace phasor

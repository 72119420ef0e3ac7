#include "phasor/image_align.hpp"

#include <cmath>
#include <cstring>

#include "core/listener.hpp"
#include "core/numeric.hpp"
#include "core/visit.hpp"
#include "ops/fft/planes.hpp"
#include "ops/registration/motion.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

using registration::Motion;
using registration::Point;

/// No measurement is finer than this, so a shift so near a whole pixel is made as an exact copy.
constexpr double negligible_shift = 0.005;
/// Interpolation overshoots, and its sums must stay finite.
constexpr double overshoot_headroom = 4;

bool is_unrelated(const ImageLag& lag) { return lag.doubt && lag.doubt->code == codes::unrelated_images; }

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

ElementType aligned_type(ElementType source, std::optional<ElementType> wanted) {
  const ElementType type = wanted && !is_complex(*wanted) ? *wanted : source;
  return type == ElementType::float16 ? ElementType::float32 : type;
}

AnyArray zeros_for_aligned(const ArrayView& b, std::size_t height, std::size_t width,
                           std::optional<ElementType> type) {
  Shape shape = b.shape;
  shape.resize(std::max<std::size_t>(shape.size(), 2) - 2);
  shape.insert(shape.end(), {height, width});
  AnyArray zeros(aligned_type(b.type, type), shape);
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
                     std::size_t width, std::optional<ElementType> type) {
  require_samples(b);
  AnyArray moved = zeros_for_aligned(b, height, width, type);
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

double bytes_needed(const Engine& engine, const StackOptions& options, std::size_t height, std::size_t width,
                    ElementType type, std::size_t channels) {
  // Several channels are measured on their mean_plane.
  const std::size_t guide = channels > 1 ? sizeof(double) : 0;
  const std::size_t page = options.want_pages ? channels * size_of(aligned_type(type, options.type)) : 0;
  const std::size_t average =
      options.want_average ? channels * (sizeof(double) + sizeof(float)) + sizeof(std::uint32_t) : 0;
  const ElementType measured = channels > 1 ? ElementType::float64 : type;
  // The latest page and a stray one are kept too, each with its smaller copies.
  const std::size_t kept = options.against_previous ? 2 * (size_of(measured) + sizeof(float)) : 0;
  return bytes_needed(engine, options.search, height, width, measured) +
         static_cast<double>(height) * static_cast<double>(width) *
             static_cast<double>(guide + page + average + kept) +
         registration::moving_bytes(engine.pool(), width);
}

StackAlignment::StackAlignment(Engine& engine, const StackOptions& options)
    : engine_(engine), options_(options) {}

void StackAlignment::require_like_first(const ArrayView& page) {
  require_samples(page);
  if (moved_ == 0) {
    shape_ = page.shape;
    type_ = page.type;
  }
  if (page.shape == shape_ && page.type == type_) return;
  const auto form = [&](const Shape& shape, ElementType type) {
    return format_shape(shape) + (page.type != type_ ? " " + std::string(name_of(type)) : "");
  };
  throw Error(ErrorKind::input, codes::unlike_stack_page,
              "page " + std::to_string(moved_) + " is " + form(page.shape, page.type) + " but page 0 is " +
                  form(shape_, type_) + ", and a stack needs one size and type");
}

std::unique_ptr<ImageRegistration> StackAlignment::registration_of(const ArrayView& guide) const {
  ImageLagOptions quiet = options_.search;
  quiet.notify = {};
  return std::make_unique<ImageRegistration>(engine_, guide, quiet);
}

/// A page that matches nothing is passed over, as a flash should be, unless the next one matches it.
ImageLag StackAlignment::follow(const ArrayView& guide) {
  std::unique_ptr<ImageRegistration> page = registration_of(guide);
  ImageLag lag = registration_->find(*page);
  if (is_unrelated(lag) && stray_) lag = stray_->find(*page);
  stray_.reset();
  const bool matches = !is_unrelated(lag);
  if (!matches) lag = {.confidence = lag.confidence, .doubt = lag.doubt};
  const Point turn = std::polar(lag.scale, lag.angle_deg / degrees_per_radian);
  const Point shift = turn * Point(reference_lag_.dx, reference_lag_.dy) + Point(lag.dx, lag.dy);
  const double angle = std::remainder(reference_lag_.angle_deg + lag.angle_deg, 360);
  reference_lag_ = {shift.imag(),
                    shift.real(),
                    lag.confidence,
                    angle <= -180 ? 180 : angle,
                    reference_lag_.scale * lag.scale,
                    lag.doubt};
  (matches ? registration_ : stray_) = std::move(page);
  return reference_lag_;
}

ImageLag StackAlignment::measure(const ArrayView& guide) {
  ImageLag lag{.confidence = 1};
  if (!registration_) {
    registration_ = registration_of(guide);
  } else {
    try {
      lag = options_.against_previous ? follow(guide) : registration_->find(guide);
    } catch (const Error& error) {
      throw Error(error.kind(), error.code(), "page " + std::to_string(measured_) + ": " + error.what(),
                  error.facts());
    }
  }
  if (lag.doubt) {
    auto kind =
        std::ranges::find(doubts_, lag.doubt->code, [](const Doubt& doubt) { return doubt.message.code; });
    if (kind == doubts_.end()) kind = doubts_.insert(kind, {*lag.doubt, {}});
    kind->pages.push_back(measured_);
  }
  ++measured_;
  return lag;
}

AnyArray StackAlignment::move(const ArrayView& page, const ImageLag& lag) {
  require_like_first(page);
  const Planes size = planes_of(shape_);
  if (moved_++ == 0 && options_.want_average) {
    sums_ = Array<double>(shape_, 0);
    counts_ = Array<std::uint32_t>({size.height, size.width}, 0);
  }
  const bool matches = !is_unrelated(lag);
  const bool is_averaged = options_.want_average && matches;
  AnyArray pixels;
  if (options_.want_pages) pixels = zeros_for_aligned(page, size.height, size.width, options_.type);
  const auto use = [&](std::size_t row, std::size_t x, auto values) {
    if (options_.want_pages) store_run(pixels, row, x, values);
    if (!is_averaged) return;
    double* sums = sums_.row(row) + x;
    for (std::size_t i = 0; i < values.size(); ++i) sums[i] += values[i];
    if (row >= size.height) return;
    for (std::uint32_t& count : std::span(counts_.row(row) + x, values.size())) ++count;
  };
  if (options_.want_pages || is_averaged)
    for_each_aligned_run(engine_, page, matches ? lag : ImageLag{}, size.height, size.width, use);
  return pixels;
}

AlignedPage StackAlignment::add(const ArrayView& page, const ArrayView& guide) {
  require_like_first(page);
  if (first_plane(guide).shape != first_plane(page).shape)
    throw Error(ErrorKind::usage, "the guide is " + format_shape(guide.shape) + ", unlike its page");
  const ImageLag lag = measure(guide);
  return {lag, move(page, lag)};
}

AlignedPage StackAlignment::add(const ArrayView& page) {
  return page.shape.size() > 2 ? add(page, mean_plane(page)) : add(page, page);
}

void StackAlignment::report_doubts(const std::string& noun) const {
  constexpr std::size_t most_listed = 8;
  for (const auto& [message, pages] : doubts_) {
    std::vector<std::string> listed;
    for (std::size_t i = 0; i < std::min(pages.size(), most_listed); ++i)
      listed.push_back(std::to_string(pages[i]));
    std::string text = noun + (pages.size() == 1 ? " " : "s ") + joined(listed, ", ");
    if (pages.size() > most_listed) text += " and " + std::to_string(pages.size() - most_listed) + " more";
    text += " against " + (options_.against_previous ? "the one before" : noun + " 0") + ": " + message;
    if (pages.size() > 1 && !message.facts.empty())
      text += " (as measured on " + noun + " " + listed.front() + ")";
    if (message.code == codes::unrelated_images && (options_.want_pages || options_.want_average))
      text += "; such " + noun + "s stay unmoved" + (options_.want_average ? ", and out of the average" : "");
    Listener(options_.search).warn({message.code, text, message.facts});
  }
}

Array<float> StackAlignment::average() const {
  if (sums_.size() == 0)
    throw Error(ErrorKind::usage, "an average needs want_average, and at least one page");
  Array<float> mean(shape_);
  for (std::size_t start = 0; start < mean.size(); start += counts_.size()) {
    for (std::size_t i = 0; i < counts_.size(); ++i)
      mean[start + i] = static_cast<float>(sums_[start + i] / std::max<std::uint32_t>(counts_[i], 1));
  }
  require_float_range(mean);
  return mean;
}

}  // namespace phasor

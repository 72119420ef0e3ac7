#include <cmath>

#include "core/numeric.hpp"
#include "render/font.hpp"
#include "render/painter.hpp"

namespace phasor::render {
namespace {

double distance_to_segment(Point point, Point from, Point to) {
  const Point along{to.x - from.x, to.y - from.y};
  const double squared = square(along.x) + square(along.y);
  const double t =
      squared > 0
          ? std::clamp(((point.x - from.x) * along.x + (point.y - from.y) * along.y) / squared, 0.0, 1.0)
          : 0;
  return std::sqrt(square(point.x - from.x - t * along.x) + square(point.y - from.y - t * along.y));
}

class RasterPainter final : public Painter {
 public:
  explicit RasterPainter(Size size)
      : width_(static_cast<long>(size.width)),
        height_(static_cast<long>(size.height)),
        pixels_({size.height, size.width, 3}),
        stroke_({size.height, size.width}, 0) {}

  Array<std::uint8_t> take() { return std::move(pixels_); }

  void fill(const Box& box, Rgb colour, double opacity) override {
    const auto coverage = static_cast<int>(255 * opacity);
    if (coverage < 255) return for_pixels(box, [&](long x, long y) { blend(x, y, colour, coverage); });
    // One row is painted, and the others copy it.
    const std::uint8_t* first = nullptr;
    for_runs(box, [&](long left, long right, long y) {
      std::uint8_t* run = &pixels_[3 * (y * width_ + left)];
      if (first != nullptr) return void(std::copy_n(first, 3 * (right - left), run));
      for (long x = left; x < right; ++x) blend(x, y, colour, coverage);
      first = run;
    });
  }

  void stroke(std::span<const Point> points, double width, Rgb colour) override {
    // Coverage is gathered first, so that a joint is not painted twice.
    const double reach = width / 2 + 0.5;
    const auto for_segments = [&](const auto& visit) {
      for (std::size_t i = points.size() > 1 ? 1 : 0; i < points.size(); ++i) {
        const Point from = points[i > 0 ? i - 1 : 0];
        const Point to = points[i];
        const Box around{std::min(from.x, to.x) - reach, std::min(from.y, to.y) - reach,
                         std::abs(to.x - from.x) + 2 * reach, std::abs(to.y - from.y) + 2 * reach};
        for_pixels(around, [&](long x, long y) { visit(x, y, from, to); });
      }
    };
    for_segments([&](long x, long y, Point from, Point to) {
      const double cover =
          reach - distance_to_segment({static_cast<double>(x) + 0.5, static_cast<double>(y) + 0.5}, from, to);
      stroke_.row(y)[x] =
          std::max(stroke_.row(y)[x], static_cast<std::uint8_t>(255 * std::clamp(cover, 0.0, 1.0)));
    });
    for_segments(
        [&](long x, long y, Point, Point) { blend(x, y, colour, std::exchange(stroke_.row(y)[x], 0)); });
  }

  void text(Point at, const std::string& text, const TextStyle& style) override {
    const double before = style.anchor * text_width(text, style.size);
    const double start = style.vertical ? -at.y - before : at.x - before;
    const TextMask mask = rasterize(text, style.size, start - std::floor(start));
    const long origin = std::lround(std::floor(start)) - mask.left;
    const long baseline = std::lround(style.vertical ? at.x : at.y) - mask.baseline;
    const auto columns = static_cast<long>(mask.coverage.shape()[1]);
    for (long i = 0; i < std::ssize(mask.coverage); ++i) {
      const long x = style.vertical ? baseline + i / columns : origin + i % columns;
      const long y = style.vertical ? -1 - origin - i % columns : baseline + i / columns;
      if (x >= 0 && x < width_ && y >= 0 && y < height_) blend(x, y, style.colour, mask.coverage[i]);
    }
  }

  void picture(const Box& box, const Picture& picture) override {
    const auto width = static_cast<std::size_t>(box.width);
    const Array<std::uint8_t> rgb = scaled_rgb(picture, static_cast<std::size_t>(box.height), width);
    const long left = std::lround(box.left);
    const long top = std::lround(box.top);
    for_runs(box, [&](long from, long to, long y) {
      std::copy_n(&rgb[3 * ((y - top) * width + from - left)], 3 * (to - from),
                  &pixels_[3 * (y * width_ + from)]);
    });
  }

 private:
  template <class Visit>
  void for_runs(const Box& box, const Visit& visit) const {
    const long left = std::max(0L, std::lround(box.left));
    const long right = std::min(width_, std::lround(box.right()));
    for (long y = std::max(0L, std::lround(box.top)), bottom = std::min(height_, std::lround(box.bottom()));
         y < bottom && left < right; ++y)
      visit(left, right, y);
  }

  template <class Visit>
  void for_pixels(const Box& box, const Visit& visit) const {
    for_runs(box, [&](long left, long right, long y) {
      for (long x = left; x < right; ++x) visit(x, y);
    });
  }

  void blend(long x, long y, Rgb colour, int coverage) {
    std::uint8_t* pixel = &pixels_[3 * (y * width_ + x)];
    for (std::size_t c = 0; c < 3; ++c)
      pixel[c] =
          coverage == 255 ? colour[c] : (colour[c] * coverage + pixel[c] * (255 - coverage) + 127) / 255;
  }

  long width_;
  long height_;
  Array<std::uint8_t> pixels_;
  Array<std::uint8_t> stroke_;
};

}  // namespace

Array<std::uint8_t> draw_raster(const Figure& figure, Size size) {
  RasterPainter painter(size);
  paint(figure, size, painter);
  return painter.take();
}

}  // namespace phasor::render

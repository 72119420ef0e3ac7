#pragma once

#include <span>
#include <string>

#include "phasor/render/figure.hpp"

namespace phasor::render {

/// In pixels, from the top left.
struct Box {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;

  double right() const { return left + width; }
  double bottom() const { return top + height; }
};

struct TextStyle {
  double size = 14;
  Rgb colour = {};
  /// The part of the text that lies before the point: 0, 0.5 or 1.
  double anchor = 0;
  /// Reads upward.
  bool vertical = false;
};

/// The few marks that a figure is made of.
class Painter {
 public:
  virtual ~Painter() = default;
  virtual void fill(const Box& box, Rgb colour, double opacity) = 0;
  virtual void stroke(std::span<const Point> points, double width, Rgb colour) = 0;
  /// `at` is on the baseline.
  virtual void text(Point at, const std::string& text, const TextStyle& style) = 0;
  virtual void picture(const Box& box, const Picture& picture) = 0;
};

void paint(const Figure& figure, Size size, Painter& painter);

}  // namespace phasor::render

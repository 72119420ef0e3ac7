#include <cmath>

#include "core/hex.hpp"
#include "phasor/text.hpp"
#include "render/painter.hpp"

namespace phasor::render {
namespace {

std::string number(double value) { return rounded(std::round(value * 100) / 100, 8); }
std::string attribute(const std::string& name, const std::string& value) {
  return " " + name + "=\"" + value + "\"";
}

std::string placed(const Box& box) {
  return attribute("x", number(box.left)) + attribute("y", number(box.top)) +
         attribute("width", number(box.width)) + attribute("height", number(box.height));
}

std::string css_colour(Rgb colour) { return "#" + in_hex(colour[0]) + in_hex(colour[1]) + in_hex(colour[2]); }

std::string escaped(const std::string& text) {
  std::string safe;
  for (const char c : text)
    safe += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
  return safe;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    std::uint32_t group = 0;
    for (std::size_t i = at; i < at + 3; ++i)
      group = group << 8 | (i < bytes.size() ? static_cast<unsigned char>(bytes[i]) : 0);
    for (std::size_t i = 0; i < 4; ++i)
      text += at + i <= bytes.size() ? digits[group >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

class SvgPainter final : public Painter {
 public:
  SvgPainter(std::string& out, const PngEncoder& encode_png) : out_(out), encode_png_(encode_png) {}

  void fill(const Box& box, Rgb colour, double opacity) override {
    out_ += "<rect" + placed(box) + attribute("fill", css_colour(colour)) +
            (opacity < 1 ? attribute("fill-opacity", number(opacity)) : "") + "/>\n";
  }

  void stroke(std::span<const Point> points, double width, Rgb colour) override {
    std::string list;
    for (const Point& point : points) list += number(point.x) + "," + number(point.y) + " ";
    out_ += R"(<polyline fill="none" stroke-linejoin="round" stroke-linecap="round")" +
            attribute("stroke", css_colour(colour)) + attribute("stroke-width", number(width)) +
            attribute("points", list) + "/>\n";
  }

  void text(Point at, const std::string& text, const TextStyle& style) override {
    if (text.empty()) return;
    out_ += "<text" +
            attribute("transform", "translate(" + number(at.x) + " " + number(at.y) +
                                       (style.vertical ? ") rotate(-90)" : ")")) +
            attribute("font-size", number(style.size)) + attribute("fill", css_colour(style.colour)) +
            attribute("text-anchor", style.anchor == 0   ? "start"
                                     : style.anchor == 1 ? "end"
                                                         : "middle") +
            ">" + escaped(text) + "</text>\n";
  }

  void picture(const Box& box, const Picture& picture) override {
    const std::string png = encode_png_(
        scaled_rgb(picture, static_cast<std::size_t>(box.height), static_cast<std::size_t>(box.width)));
    out_ += "<image" + placed(box) + attribute("xlink:href", "data:image/png;base64," + base64(png)) + "/>\n";
  }

 private:
  std::string& out_;
  const PngEncoder& encode_png_;
};

}  // namespace

std::string draw_svg(const Figure& figure, Size size, const PngEncoder& encode_png) {
  const std::string width = std::to_string(size.width);
  const std::string height = std::to_string(size.height);
  std::string svg = R"(<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink")" +
                    attribute("width", width) + attribute("height", height) +
                    attribute("viewBox", "0 0 " + width + " " + height) +
                    attribute("font-family", "DejaVu Sans, Verdana, sans-serif") + ">\n";
  SvgPainter painter(svg, encode_png);
  paint(figure, size, painter);
  return svg + "</svg>\n";
}

}  // namespace phasor::render

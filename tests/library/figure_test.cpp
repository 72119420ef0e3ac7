#include <cmath>

#include "phasor/render/formats.hpp"
#include "phasor/render/terminal.hpp"
#include "support/scratch.hpp"
#include "support/testing.hpp"

namespace phasor::testing {
namespace {

using namespace render;

constexpr Size page{600, 400};

std::size_t pixels_of_colour(const Figure& figure, Rgb colour) {
  const Array<std::uint8_t> rgb = draw_raster(figure, page);
  std::size_t count = 0;
  for (std::size_t i = 0; i < rgb.size(); i += 3)
    count += std::equal(colour.begin(), colour.end(), &rgb[i]) ? 1 : 0;
  return count;
}

std::string svg_of(const Figure& figure) {
  return draw_svg(figure, page, [](const ArrayView&) { return std::string(); });
}

}  // namespace

TEST_CASE("shrinking noise draws no grid, and keeps every lone peak") {
  const Picture grain = linear_picture(noise({600, 300}, 1), -4, 4);
  for (const std::size_t width : {290, 217, 130}) {
    Picture picture{.levels = Array<std::uint8_t>(ArrayView(grain.levels))};
    const Picture small = resampled(picture, 600, width);
    std::vector<double> means(width);
    for (std::size_t i = 0; i < small.levels.size(); ++i) means[i % width] += small.levels[i] / 600.0;
    // Merging one value here and two there would part the columns by 18 levels.
    CHECK(std::ranges::max(means) - std::ranges::min(means) < 9);

    Picture diagonal{.levels = Array<std::uint8_t>({300, 300}, 0)};
    for (std::size_t i = 0; i < 300; ++i) diagonal.levels.row(i)[i] = 255;
    const Picture narrow = resampled(diagonal, 300, width);
    for (std::size_t y = 0; y < 300; ++y)
      CHECK(*std::max_element(narrow.levels.row(y), narrow.levels.row(y + 1)) == 255);
  }
}

TEST_CASE("a label does not cover a neighbouring peak") {
  std::vector<double> levels(400, -100);
  levels[200] = -40;
  levels[192] = levels[208] = -10;
  Figure figure = line_figure({0, 400, "x"}, "y", {{"", 0, 1, levels}});
  figure.y.to = 20;
  figure.markers = {{{200, -40}, ""}};
  const std::size_t unlabelled = pixels_of_colour(figure, series_colour(0));
  figure.markers[0].label = "200.0 Hz";
  CHECK(pixels_of_colour(figure, series_colour(0)) == unlabelled);
  CHECK(svg_of(figure).find("200.0 Hz") != std::string::npos);
}

TEST_CASE("a bar's area follows its height") {
  Figure figure{.x = {0, 10, "x"}, .y = {0, 10, "y"}, .bars = {{2, 4, 2}}};
  const auto low = static_cast<double>(pixels_of_colour(figure, series_colour(0)));
  figure.bars[0].height = 8;
  CHECK(std::abs(static_cast<double>(pixels_of_colour(figure, series_colour(0))) / low - 4) < 0.1);
}

TEST_CASE("a colour bar is pointed only where values lie beyond it") {
  const auto outlines = [](double low, double high) {
    const std::string svg =
        svg_of(image_figure(linear_picture(array_of<float>({1, 2}, {1, 9}), low, high), ""));
    std::size_t count = 0;
    for (std::size_t at = 0; (at = svg.find("<polyline", at)) != std::string::npos; ++at) ++count;
    return count;
  };
  CHECK(outlines(1, 9) == 0);
  CHECK(outlines(1, 5) == 1);
  CHECK(outlines(2, 5) == 2);
}

TEST_CASE("units get their symbols, and panels their own scales") {
  Figure figure = line_figure({0, 1, "f (cycles/um)"}, "Spectrum (angstrom^2)", {{"", 0, 1, {0, 1}}});
  figure.title = "um.tif";
  figure.panels.push_back(line_figure({}, "Phase", {{"", 0, 1, {0, 1}}}));
  for (const char* text : {"cycles/\u00B5m", "Spectrum (\u00C5\u00B2)", ">um.tif<", ">Phase<"})
    CHECK(svg_of(figure).find(text) != std::string::npos);
  CHECK(draw_in_terminal(figure, {}, 23).find("Phase") != std::string::npos);
}

TEST_CASE("careless drawing throws") {
  Engine engine;
  const ScratchFolder folder;
  CHECK(failure_of([] { linear_picture({}, 0, 1); }));
  CHECK(failure_of([&] { decibel_picture(engine, {}, {}); }));
  CHECK(failure_of([] { draw_raster({}, {}); }));
  CHECK(failure_of([] { draw_raster({.picture = Picture{}}, page); }));
  CHECK(failure_of([&] { save(engine, Figure{}, folder / "x.doc"); }) == ErrorKind::usage);
  for (const Format& format : output_formats())
    CHECK(failure_of([&] { save(engine, Result{}, folder / (std::string("x.") + format.name)); }));
}

}  // namespace phasor::testing

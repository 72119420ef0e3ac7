#include "phasor/render/resolution_view.hpp"

#include <cmath>

#include "phasor/text.hpp"
#include "render/views/signal_levels.hpp"

namespace phasor::render {
namespace {

Series series_on(const Axis& frequencies, std::string name, std::vector<double> values) {
  return {std::move(name), 0, frequencies.step(), std::move(values)};
}

Figure resolution_figure(const Axis& frequencies, std::string y_label, std::vector<Series> series) {
  const double highest = frequencies.at(static_cast<double>(frequencies.count - 1));
  return line_figure({0, highest, "Frequency (" + frequencies.unit + ")"}, std::move(y_label),
                     std::move(series));
}

io::Table curve_table(const Axis& frequencies, const char* name, const std::vector<double>& values) {
  return {frequencies.count, {io::column_of("frequency", frequencies.values()), number_column(name, values)}};
}

/// `finding` is the summary in words.
Result resolution_result(io::Table table, const std::function<Figure()>& draw, const std::string& finding,
                         const ResolutionView& view) {
  const auto figure = [draw, finding, title = view.title] {
    Figure drawn = draw();
    drawn.title = title;
    drawn.subtitle = finding;
    return drawn;
  };
  return {.table = [table = std::move(table)] { return table; },
          .figure = figure,
          .summary = [line = view.title + ": " + finding] { return std::vector{line}; },
          .is_answer = view.summary};
}

}  // namespace

Result view_of(RingCorrelation rings, const ResolutionView& view) {
  const std::string unit = rings.frequencies.unit.substr(rings.frequencies.unit.find('/') + 1);
  const std::string period = rounded(rings.resolution, 3) + " " + unit;
  io::Table table = view.summary ? io::Table{1, {number_column("resolution", {rings.resolution})}}
                                 : curve_table(rings.frequencies, "frc", rings.correlation);
  const std::string finding =
      std::isnan(rings.resolution) ? "no resolution was found" : "a resolution of " + period;
  const auto draw = [rings = std::move(rings), period] {
    const Axis& axis = rings.frequencies;
    Figure figure = resolution_figure(
        axis, "Fourier ring correlation",
        {series_on(axis, "smoothed", rings.smoothed), series_on(axis, "each ring", rings.correlation)});
    figure.y.from = std::min(figure.y.from, 0.0);
    figure.limits = {{"1/7", 0, figure.x.to, {RingCorrelation::threshold, RingCorrelation::threshold}}};
    figure.markers = {{{1 / rings.resolution, RingCorrelation::threshold}, period}};
    return figure;
  };
  return resolution_result(std::move(table), draw, finding, view);
}

Result view_of(EdgeMtf edge, const ResolutionView& view) {
  io::Table table =
      view.summary ? io::Table{1,
                               {number_column("mtf50", {edge.mtf50}), number_column("mtf10", {edge.mtf10}),
                                number_column("angle_deg", {edge.angle_deg})}}
                   : curve_table(edge.frequencies, "mtf", edge.mtf);
  const std::string finding =
      "an edge at " + tenths(edge.angle_deg) + " degrees" +
      (std::isnan(edge.mtf50) ? ""
                              : ", with MTF50 at " + rounded(edge.mtf50, 3) + " " + edge.frequencies.unit);
  const auto draw = [edge = std::move(edge)] {
    Figure figure = resolution_figure(edge.frequencies, "MTF", {series_on(edge.frequencies, "", edge.mtf)});
    figure.y.from = 0;
    figure.markers = {{{edge.mtf50, 0.5}, "MTF50 " + rounded(edge.mtf50, 3)},
                      {{edge.mtf10, 0.1}, "MTF10 " + rounded(edge.mtf10, 3)}};
    return figure;
  };
  return resolution_result(std::move(table), draw, finding, view);
}

}  // namespace phasor::render

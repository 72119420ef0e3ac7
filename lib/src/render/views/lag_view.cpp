#include "phasor/render/lag_view.hpp"

#include <numeric>

#include "phasor/text.hpp"

namespace phasor::render {
namespace {

/// One field, without the decimal places that would be noise.
template <class Lag, class Field>
std::vector<double> lag_values(const std::vector<Lag>& lags, Field field, int places) {
  std::vector<double> values(lags.size());
  std::ranges::transform(lags, values.begin(),
                         [&](const Lag& lag) { return round_to_places(std::invoke(field, lag), places); });
  return values;
}

io::Table shift_table(const std::vector<ImageLag>& lags, const LagView& view) {
  io::Table table{lags.size(), {}};
  const auto add = [&](const char* name, double ImageLag::*field, int places) {
    table.columns.push_back(io::column_of(name, lag_values(lags, field, places)));
  };
  add("dy", &ImageLag::dy, 3);
  add("dx", &ImageLag::dx, 3);
  if (view.rotation) {
    add("angle_deg", &ImageLag::angle_deg, 4);
    add("scale", &ImageLag::scale, 6);
  }
  add("confidence", &ImageLag::confidence, 3);
  return table;
}

Figure drift_figure(const std::vector<ImageLag>& pages, const LagView& view) {
  const Scale x{0, static_cast<double>(pages.size()) - 1, "Page"};
  Figure figure = line_figure(
      x, "Shift (px)",
      {{"dy", 0, 1, lag_values(pages, &ImageLag::dy, 3)}, {"dx", 0, 1, lag_values(pages, &ImageLag::dx, 3)}});
  figure.title = view.title;
  for (std::size_t page = 0; page < pages.size(); ++page) {
    if (pages[page].doubt)
      figure.markers.push_back({{static_cast<double>(page), pages[page].dy}, "doubtful"});
  }
  if (view.rotation)
    figure.panels.push_back(
        line_figure(x, "Angle (deg)", {{"", 0, 1, lag_values(pages, &ImageLag::angle_deg, 4)}}));
  return figure;
}

}  // namespace

Result view_of(const AudioLag& lag, double rate, const LagView& view) {
  const auto cell = [](const char* name, double value, int places) {
    return io::column_of(name, std::vector{round_to_places(value, places)});
  };
  io::Table row{1,
                {cell("lag_samples", lag.samples, 4), cell("lag_ms", lag.samples / rate * 1e3, 7),
                 cell("polarity", lag.polarity, 0), cell("confidence", lag.confidence, 3)}};
  if (view.drift) row.columns.push_back(cell("drift_ppm", lag.drift_ppm, 4));
  return answer_of(std::move(row));
}

Result view_of(const ImageLag& lag, const LagView& view) { return answer_of(shift_table({lag}, view)); }

Result view_of(std::vector<ImageLag> pages, const LagView& view) {
  if (pages.empty()) throw Error(ErrorKind::usage, "a stack has at least one page");
  std::vector<std::uint64_t> numbers(pages.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  io::Table table = shift_table(pages, view);
  table.columns.insert(table.columns.begin(), io::column_of("page", std::move(numbers)));
  const std::string summary =
      view.title + ": " + counted(pages.size(), "page") + ", of which the last is moved by dy " +
      rounded(round_to_places(pages.back().dy, 2)) + ", dx " + rounded(round_to_places(pages.back().dx, 2));
  return {.table = [table = std::move(table)] { return table; },
          .figure = [pages = std::move(pages), view] { return drift_figure(pages, view); },
          .summary = [summary] { return std::vector{summary}; }};
}

}  // namespace phasor::render

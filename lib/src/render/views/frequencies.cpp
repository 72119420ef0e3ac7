#include "phasor/render/frequencies.hpp"

#include <cstring>

#include "phasor/text.hpp"

namespace phasor::render {
namespace {

/// The bins of a centred axis within `limit` of zero.
struct Span {
  Span(const Axis& axis, double limit) {
    const auto reach =
        static_cast<std::size_t>(std::clamp(limit / axis.step(), 0.0, static_cast<double>(axis.count)));
    const std::size_t centre = axis.count / 2;
    first = centre - std::min(centre, reach);
    count = std::min(axis.count, centre + reach + 1) - first;
    low = axis.at(static_cast<double>(first) - 0.5);
    high = axis.at(static_cast<double>(first + count) - 0.5);
  }

  std::size_t first;
  std::size_t count;
  double low;
  double high;
};

}  // namespace

void add_frequency_columns(io::Table& table, const Axis& down, const Axis& across,
                           const std::string& suffix) {
  table.columns.push_back(io::column_of("fy" + suffix, down.values(), across.count));
  table.columns.push_back(io::column_of("fx" + suffix, across.values()));
}

Scale limited_scale(const Style& style, double step, double highest, const std::string& unit) {
  const double to = std::min(style.max_frequency, highest);
  const double least = std::max(style.min_frequency, 0.0);
  if (to <= 0) throw Error(ErrorKind::input, codes::below_all_frequencies, "holds no negative frequencies");
  if (least >= to)
    throw Error(ErrorKind::input, codes::above_all_frequencies,
                "holds frequencies only up to " + rounded(highest, 6) + " " + unit);
  // Three decades hold all of hearing.
  const double lowest = std::clamp(step, to / 1200, to / 10);
  const double from = style.log_frequency && least == 0 ? lowest : least;
  if (unit == "Hz") return frequency_scale(from, to, style.log_frequency);
  return {from, to, "Frequency (" + unit + ")", style.log_frequency};
}

Figure plane_figure(Picture plane, const Axis& down, const Axis& across, const Style& style) {
  if (plane.width() != across.count || (down.count > 1 && plane.height() != down.count))
    throw Error(ErrorKind::usage, "the picture does not fit its axes");
  const std::string& unit = across.unit;
  const Span rows(down, style.max_frequency);
  const Span columns(across, style.max_frequency);
  const std::size_t height = down.count > 1 ? rows.count : plane.height();
  for (std::size_t y = 0; y < height; ++y) {
    std::memmove(plane.levels.data() + y * columns.count, plane.levels.row(rows.first + y) + columns.first,
                 columns.count);
  }
  plane.levels.resize({height, columns.count});
  if (plane.colormap == Colormap::gray) plane.colormap = Colormap::magma;
  Figure figure{.x = {columns.low, columns.high, "fx (" + unit + ")"},
                .y = {rows.high, rows.low, "fy (" + unit + ")"},
                .picture = std::move(plane)};
  if (down.count == 1) figure.y = {static_cast<double>(height), 0, "Row"};
  // Equal scales keep angles true.
  const double aspect = (columns.high - columns.low) / (rows.high - rows.low);
  if (down.count > 1 && unit != "Hz") figure.aspect = std::clamp(aspect, 0.25, 4.0);
  return figure;
}

}  // namespace phasor::render

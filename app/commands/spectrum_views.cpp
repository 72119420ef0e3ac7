#include "commands/spectrum_views.hpp"

#include <cstring>

#include "core/numeric.hpp"
#include "phasor/error.hpp"

namespace phasor::app {
namespace {

/// The bins of a centred axis within `limit` of zero.
struct Span {
  Span(const FrequencyScale& scale, double limit) {
    const auto reach =
        static_cast<std::size_t>(std::min(limit / scale.of_bin(1), static_cast<double>(scale.length)));
    const std::size_t centre = scale.length / 2;
    first = centre - std::min(centre, reach);
    count = std::min(scale.length, centre + reach + 1) - first;
    low = (static_cast<double>(first) - static_cast<double>(centre) - 0.5) * scale.of_bin(1);
    high = low + static_cast<double>(count) * scale.of_bin(1);
  }

  std::size_t first;
  std::size_t count;
  double low;
  double high;
};

}  // namespace

void add_frequency_columns(io::Table& table, const FrequencyScale& down, const FrequencyScale& across,
                           std::size_t rows, const std::string& suffix) {
  std::vector<double> fy(rows);
  std::vector<double> fx(across.length / 2 + 1);
  for (std::size_t row = 0; row < fy.size(); ++row)
    fy[row] = down.of_bin(signed_bin(row % down.length, down.length));
  for (std::size_t column = 0; column < fx.size(); ++column)
    fx[column] = across.of_bin(static_cast<std::ptrdiff_t>(column));
  table.columns.push_back(io::column_of("fy" + suffix, std::move(fy), fx.size()));
  table.columns.push_back(io::column_of("fx" + suffix, std::move(fx)));
}

render::Axis limited_axis(const PictureSettings& settings, double step, double highest,
                          const std::string& unit) {
  const double to = std::min(settings.max_frequency, highest);
  if (settings.min_frequency >= to)
    throw Error(ErrorKind::input, "holds frequencies only up to " + rounded(highest, 6) + " " + unit +
                                      "; lower --min-frequency");
  // Three decades hold all of hearing.
  const double lowest = std::clamp(step, to / 1200, to / 10);
  const double from = settings.log_frequency && settings.min_frequency == 0 ? lowest : settings.min_frequency;
  if (unit == "Hz") return render::frequency_axis(from, to, settings.log_frequency);
  return {from, to, "Frequency (" + unit + ")", settings.log_frequency};
}

render::Figure plane_figure(render::Picture plane, const FrequencyScale& down, const FrequencyScale& across,
                            const std::string& unit, const PictureSettings& settings) {
  const Span rows(down, settings.max_frequency);
  const Span columns(across, settings.max_frequency);
  const std::size_t height = down.length > 1 ? rows.count : plane.height();
  for (std::size_t y = 0; y < height; ++y) {
    std::memmove(plane.levels.data() + y * columns.count, plane.levels.row(rows.first + y) + columns.first,
                 columns.count);
  }
  plane.levels.resize({height, columns.count});
  if (plane.colormap == render::Colormap::gray) plane.colormap = render::Colormap::magma;
  render::Figure figure{.x = {columns.low, columns.high, "fx (" + unit + ")"},
                        .y = {rows.high, rows.low, "fy (" + unit + ")"},
                        .picture = std::move(plane)};
  if (down.length == 1) figure.y = {static_cast<double>(height), 0, "Row"};
  // Equal scales keep angles true.
  const double aspect = (columns.high - columns.low) / (rows.high - rows.low);
  if (down.length > 1 && unit != "Hz") figure.aspect = std::clamp(aspect, 0.25, 4.0);
  return figure;
}

std::string describe(const ImagePeak& peak, const std::string& unit, const std::string& degrees) {
  return rounded(peak.period()) + " " + unit + " at " + rounded(std::round(peak.angle_deg() * 10) / 10) +
         degrees;
}

std::unique_ptr<io::AudioReader> require_signal(io::Input& input) {
  if (input.kind() == io::Kind::audio) return input.stream(true);
  throw Error(ErrorKind::input,
              input.kind() == io::Kind::image ? "is an image, not audio; phasor spectrum reads images"
                                              : "has no sample rate; add --rate HZ",
              input.name());
}

}  // namespace phasor::app

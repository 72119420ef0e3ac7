#include "phasor/render/difference_view.hpp"

#include <algorithm>
#include <cmath>

#include "phasor/text.hpp"

namespace phasor::render {
namespace {

/// More rows than this are easier to read as a map.
constexpr std::size_t most_difference_lines = 4;

/// [rows, columns]. A value that is not finite differs as much as any.
Array<double> sizes_of_difference(const ArrayView& difference, bool keeps_sign) {
  Array<double> sizes({difference.size() / difference.shape.back(), difference.shape.back()});
  const auto* numbers = difference.as<std::complex<double>>();
  if (is_complex(difference.type) && numbers == nullptr)
    return sizes_of_difference(Array<std::complex<double>>(difference), keeps_sign);
  if (numbers == nullptr) difference.read(0, sizes.size(), sizes.data());
  for (std::size_t i = 0; i < sizes.size(); ++i)
    sizes[i] = numbers != nullptr ? std::abs(numbers[i]) : keeps_sign ? sizes[i] : std::abs(sizes[i]);
  const double largest = value_range(sizes).second;
  std::ranges::replace_if(
      sizes, [](double size) { return !std::isfinite(size); }, largest > 0 ? largest : 1);
  return sizes;
}

Figure difference_figure(const ArrayView& difference) {
  const std::size_t width = difference.shape.back();
  const std::size_t rows = difference.size() / width;
  const bool as_lines = rows <= most_difference_lines && width > rows;
  const Array<double> sizes = sizes_of_difference(difference, as_lines);
  const std::string label = as_lines && !is_complex(difference.type) ? "A - B" : "|A - B|";
  Figure figure;
  if (as_lines) {
    std::vector<Series> lines;
    for (std::size_t row = 0; row < rows; ++row)
      lines.push_back(
          {rows > 1 ? "row " + std::to_string(row) : "", 0, 1, {sizes.row(row), sizes.row(row + 1)}});
    figure = line_figure({0, static_cast<double>(width - 1), "Element"}, label, std::move(lines));
  } else {
    const double largest = value_range(sizes).second;
    Picture map = linear_picture(sizes, 0, largest > 0 ? largest : 1);
    map.label = label;
    map.colormap = Colormap::magma;
    map.pooling = Pooling::peak;
    figure = image_figure(std::move(map), "");
    figure.x.label = "Column";
    figure.y.label = "Row";
  }
  const auto differing =
      static_cast<std::size_t>(std::ranges::count_if(sizes, [](double size) { return size != 0; }));
  figure.subtitle = std::to_string(differing) + " of " + counted(sizes.size(), "element") +
                    (differing == 1 ? " differs" : " differ");
  return figure;
}

}  // namespace

Result view_of_difference(AnyArray difference, const std::string& title) {
  require_samples(difference);
  if (difference.shape().empty()) difference.resize({1});
  const auto values = std::make_shared<const AnyArray>(std::move(difference));
  const auto figure = [values, title] {
    Figure drawn = difference_figure(*values);
    drawn.title = title;
    return drawn;
  };
  return {.array = [values] { return values->view(); }, .figure = figure};
}

}  // namespace phasor::render

#include "phasor/rfft2d.hpp"

#include <bit>
#include <cmath>

#include "core/numeric.hpp"
#include "ops/fft/planes.hpp"
#include "phasor/error.hpp"

namespace phasor {
namespace {

double scale_for(FftNorm norm, FftNorm divided, const Planes& planes) {
  const double samples = static_cast<double>(planes.height) * static_cast<double>(planes.width);
  return norm == FftNorm::ortho ? 1 / std::sqrt(samples) : norm == divided ? 1 / samples : 1;
}

Shape with_last_axes(Shape shape, std::size_t height, std::size_t width) {
  shape.resize(std::max<std::size_t>(shape.size(), 2) - 2);
  shape.insert(shape.end(), {height, width});
  return shape;
}

/// The input's rows after cropping, weighting and padding to `target`.
template <class T>
RowSource<T> prepared_rows(const ArrayView& input, const Planes& target, const FftOptions& options,
                           double scale) {
  const Planes source = planes_of(input.shape);
  const bool weighted = options.window != Window::none || scale != 1;
  if (input.as<T>() != nullptr && !weighted && target.height == source.height &&
      target.width <= source.width) {
    return {input.as<T>(), source.width};
  }
  const std::size_t height = std::min(source.height, target.height);
  const std::size_t width = std::min(source.width, target.width);
  const auto down = make_window(options.rows_only ? Window::none : options.window, weighted ? height : 0);
  const auto across = make_window(options.window, weighted ? width : 0);
  return {nullptr, 0, [=](std::size_t row, T* out) {
            const std::size_t y = row % target.height;
            const std::size_t count = y < height ? width : 0;
            if (count > 0) input.read((row / target.height * source.height + y) * source.width, count, out);
            for (std::size_t x = 0; weighted && x < count; ++x)
              out[x] = static_cast<T>(out[x] * (down[y] * scale) * across[x]);
            std::fill(out + count, out + target.width, T{0});
          }};
}

/// Checking the result costs no more than checking the input, and catches overflow too.
void require_finite_result(const ArrayView& input, const ArrayView& result) {
  try {
    require_finite(result);
  } catch (const Error&) {
    require_finite(input);
    throw Error(ErrorKind::input, codes::fft_overflow, "the transform overflows");
  }
}

template <class T>
Array<std::complex<T>> forward(Engine& engine, const ArrayView& input, const FftOptions& options) {
  const Planes source = planes_of(input.shape);
  const Planes target{source.count, options.height > 0 ? options.height : source.height,
                      options.width > 0 ? options.width : source.width};
  Array<std::complex<T>> bins(with_last_axes(input.shape, target.height, target.bins()));
  const Planes planes = options.rows_only ? Planes{target.rows(), 1, target.width} : target;
  const auto rows =
      prepared_rows<T>(input, target, options, scale_for(options.norm, FftNorm::forward, planes));
  if constexpr (std::is_same_v<T, float>)
    engine.backend().plan_real(planes)->forward(planes.count, rows, bins.data());
  else
    engine.backend().plan_real_double(planes)->forward(planes.count, rows, bins.data());
  if (!is_integer(input.type)) require_finite_result(input, bins);
  return bins;
}

template <class T>
Array<T> inverse(Engine& engine, Array<std::complex<T>> bins, const InverseFftOptions& options) {
  Planes planes = planes_of(bins.shape());
  const std::size_t columns = planes.width;
  planes.width = options.width > 0 ? options.width : std::max<std::size_t>(1, 2 * columns - 2);
  if (planes.bins() != columns) {
    throw Error(ErrorKind::input,
                "has " + std::to_string(columns) + " columns of bins, which do not fit a width of " +
                    std::to_string(planes.width) + "; use " + std::to_string(2 * columns - 2) + " or " +
                    std::to_string(2 * columns - 1));
  }
  require_finite(bins);
  Shape shape = bins.shape().empty() ? Shape{1} : bins.shape();
  shape.back() = planes.width;
  Array<T> values(shape);
  if (options.rows_only) planes = {planes.rows(), 1, planes.width};
  RealFft<T>(engine, {planes.height, planes.width}, planes.count)
      .inverse(bins, values, static_cast<T>(scale_for(options.norm, FftNorm::backward, planes)));
  return values;
}

}  // namespace

Array<Complex> rfft2d(Engine& engine, const ArrayView& input, const FftOptions& options) {
  return forward<float>(engine, input, options);
}

Array<std::complex<double>> rfft2d_double(Engine& engine, const ArrayView& input, const FftOptions& options) {
  return forward<double>(engine, input, options);
}

Array<float> irfft2d(Engine& engine, Array<Complex> bins, const InverseFftOptions& options) {
  return inverse(engine, std::move(bins), options);
}

Array<double> irfft2d(Engine& engine, Array<std::complex<double>> bins, const InverseFftOptions& options) {
  return inverse(engine, std::move(bins), options);
}

bool proves_odd_width(const ArrayView& bins, bool rows_only) {
  const Planes planes = planes_of(bins.shape);
  const std::size_t height = rows_only ? 1 : planes.height;
  const auto at = [&](std::size_t row, std::size_t column) {
    std::complex<double> bin;
    bins.read(row * planes.width + column, 1, &bin);
    return bin;
  };
  double asymmetry = 0;
  double last_column = 0;
  double total = 0;
  for (std::size_t row = 0; row < planes.rows(); ++row) {
    const std::size_t y = row % height;
    const auto bin = at(row, planes.width - 1);
    asymmetry += power_of(bin - std::conj(at(row - y + (height - y) % height, planes.width - 1)));
    last_column += power_of(bin);
  }
  std::vector<std::complex<double>> line(planes.width);
  for (std::size_t row = 0; row < planes.rows(); ++row) {
    bins.read(row * planes.width, planes.width, line.data());
    for (const auto bin : line) total += power_of(bin);
  }
  // Single-precision rounding spreads an error of about 1e-7 of the whole over all the columns.
  return planes.width == 1 ||
         asymmetry > 1e-6 * last_column + 1e-12 * total / static_cast<double>(planes.width);
}

std::size_t fast_length(std::size_t n) {
  if (n <= 1) return 1;
  std::size_t best = std::bit_ceil(n);
  for (std::size_t fives = 1; fives < best; fives *= 5) {
    for (std::size_t odd = fives; odd < best; odd *= 3)
      best = std::min(best, 2 * odd * std::bit_ceil(divide_up(n, 2 * odd)));
  }
  return best;
}

}  // namespace phasor

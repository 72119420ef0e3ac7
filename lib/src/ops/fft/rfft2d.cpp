#include "phasor/rfft2d.hpp"

#include <bit>
#include <cmath>

#include "backends/chains.hpp"
#include "core/numeric.hpp"
#include "core/overlap.hpp"
#include "dsp/fft_sizes.hpp"
#include "ops/fft/prepared_rows.hpp"
#include "phasor/error.hpp"

namespace phasor {
namespace {

void require_finite_result(const ArrayView& input, const ArrayView& result) {
  try {
    require_finite(result);
  } catch (const Error&) {
    require_finite(input);
    throw Error(ErrorKind::input, codes::fft_overflow, "the transform overflows");
  }
}

template <class T>
void forward_into(Engine& engine, const ArrayView& input, const PreparedRows<T>& rows,
                  std::span<std::complex<T>> bins) {
  const Planes& planes = rows.planes();
  RealFft<T>(engine, {planes.height, planes.width}, planes.count)
      .forward([&](std::size_t row, T* out) { rows.fill(row, out); }, bins);
  rows.restore_offsets(bins.data());
  if (rows.may_overflow()) require_finite_result(input, ArrayView::of(bins));
}

template <class T>
Array<std::complex<T>> forward(Engine& engine, const ArrayView& input, const PreparedRows<T>& rows) {
  Array<std::complex<T>> bins(rows.bins_shape());
  forward_into<T>(engine, input, rows, bins);
  return bins;
}

/// Nothing where the device cannot take all the steps by itself.
std::optional<Array<float>> part_on_device(Chains& chains, const PreparedRows<float>& rows, Part part) {
  const Planes& planes = rows.planes();
  const auto padded = [](const std::vector<double>& weights, std::size_t length) {
    std::vector<float> all(weights.begin(), weights.end());
    if (!all.empty()) all.resize(length);
    return all;
  };
  const std::vector<float> down = padded(rows.down(), planes.height);
  const std::vector<float> across = padded(rows.across(), planes.width);
  const RowSource<float> source{nullptr, 0, [&](std::size_t row, float* out) { rows.fill(row, out, false); }};
  const std::vector<float> levels(rows.offsets().begin(), rows.offsets().end());
  std::vector<Complex> unit_down;
  std::vector<Complex> unit_across;
  if (!levels.empty()) {
    const OffsetSpectrum unit = rows.offset_spectrum();
    for (std::size_t y = 0; y < planes.height; ++y) unit_down.emplace_back(unit.down(y));
    for (const std::complex<double> bin : unit.across) unit_across.emplace_back(bin);
    unit_across.resize(planes.bins());
  }
  Array<float> values(rows.bins_shape());
  if (!chains.forward_part(planes, source, {down, across}, part, values.data(),
                           {levels, unit_down, unit_across})) {
    return std::nullopt;
  }
  return values;
}

std::size_t inverse_width(std::size_t columns, const InverseFftOptions& options) {
  return options.width > 0 ? options.width : std::max<std::size_t>(1, 2 * columns - 2);
}

template <class T>
Array<T> inverse(Engine& engine, const Array<std::complex<T>>& bins, const InverseFftOptions& options) {
  Planes planes = planes_of(bins.shape());
  const std::size_t columns = planes.width;
  planes.width = inverse_width(columns, options);
  if (planes.bins() != columns) {
    throw Error(ErrorKind::input,
                "has " + std::to_string(columns) + " columns of bins, which do not fit a width of " +
                    std::to_string(planes.width) + "; use " + std::to_string(2 * columns - 2) + " or " +
                    std::to_string(2 * columns - 1));
  }
  Shape shape = bins.shape().empty() ? Shape{1} : bins.shape();
  shape.back() = planes.width;
  Array<T> values(shape);
  if (options.rows_only) planes = {planes.rows(), 1, planes.width};
  const std::size_t parts = 2 * bins.size();

  const auto scale = static_cast<T>(norm_scale(options.norm, FftNorm::backward, planes));
  RealFft<T> fft(engine, {planes.height, planes.width}, planes.count);
  if (find_beyond(reinterpret_cast<const T*>(bins.data()), parts, safe_magnitude<T>(planes)) == parts) {
    fft.inverse(bins, values, scale);
    return values;
  }
  require_finite(bins);
  // Scaling first keeps the sums in range.
  Array<std::complex<T>> scaled(bins.shape());
  std::ranges::transform(bins, scaled.begin(), [&](std::complex<T> bin) { return bin * scale; });
  fft.inverse(scaled, values, 1);
  require_finite_result(bins, values);
  return values;
}

}  // namespace

Array<Complex> rfft2d(Engine& engine, const ArrayView& input, const FftOptions& options) {
  return forward(engine, input, PreparedRows<float>(engine.pool(), input, options));
}

void rfft2d(Engine& engine, const ArrayView& input, std::span<Complex> bins, const FftOptions& options) {
  const PreparedRows<float> rows(engine.pool(), input, options);
  if (bins.size() != checked_size(rows.bins_shape())) {
    throw Error(ErrorKind::usage, "the span holds " + std::to_string(bins.size()) +
                                      " bins, but the result is " + format_shape(rows.bins_shape()));
  }
  const Extent extent = extent_of(input.shape, input.strides);
  const std::size_t size = size_of(input.type);
  if (overlap(std::span(static_cast<const std::byte*>(input.data) - extent.origin * size, extent.size * size),
              bins))
    throw Error(ErrorKind::usage, "the input and the bins overlap; give each its own buffer");
  forward_into(engine, input, rows, bins);
}

Array<std::complex<double>> rfft2d_double(Engine& engine, const ArrayView& input, const FftOptions& options) {
  return forward(engine, input, PreparedRows<double>(engine.pool(), input, options));
}

Array<float> rfft2d_part(Engine& engine, const ArrayView& input, Part part, const FftOptions& options) {
  const PreparedRows<float> rows(engine.pool(), input, options);
  if (Chains* chains = engine.backend().chains()) {
    if (auto values = part_on_device(*chains, rows, part)) return std::move(*values);
  }
  return part_of(engine, forward(engine, input, rows), part).take<float>();
}

Array<float> irfft2d(Engine& engine, const Array<Complex>& bins, const InverseFftOptions& options) {
  return inverse(engine, bins, options);
}

Array<double> irfft2d(Engine& engine, const Array<std::complex<double>>& bins,
                      const InverseFftOptions& options) {
  return inverse(engine, bins, options);
}

double bytes_needed(const Engine& engine, const InverseFftOptions& options, const Shape& bins,
                    ElementType type) {
  if (checked_size(bins) == 0) return 0;
  Planes planes = planes_of(bins);
  // A width that does not fit the bins is refused before it costs anything.
  planes.width = std::min(inverse_width(planes.width, options), 2 * planes.width - 1);
  if (options.rows_only) planes = {planes.rows(), 1, planes.width};
  const std::size_t real_size = fits_float32(type) ? sizeof(float) : sizeof(double);
  return static_cast<double>(planes.rows() * planes.width) * static_cast<double>(real_size) +
         plan_bytes(planes, real_size, engine.pool().size());
}

bool proves_odd_width(const ArrayView& bins, bool rows_only) {
  require_samples(bins);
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
  // Single-precision rounding spreads an error of about 1e-7 of the whole over all the columns. These are
  // shares of the power.
  constexpr double least_asymmetry = 1e-6;
  constexpr double rounding = 1e-12;
  return planes.width == 1 ||
         asymmetry > least_asymmetry * last_column + rounding * total / static_cast<double>(planes.width);
}

std::size_t fast_length(std::size_t n) {
  if (n <= 1) return 1;
  checked_size({n}, 5);  // the search multiplies by 5
  std::size_t best = std::bit_ceil(n);
  for (std::size_t fives = 1; fives < best; fives *= 5) {
    for (std::size_t odd = fives; odd < best; odd *= 3)
      best = std::min(best, 2 * odd * std::bit_ceil(divide_up(n, 2 * odd)));
  }
  return best;
}

}  // namespace phasor

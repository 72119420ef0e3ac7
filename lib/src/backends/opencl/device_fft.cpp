#include "backends/opencl/device_fft.hpp"

#include "phasor/engine.hpp"
#include "phasor/text.hpp"

namespace phasor::opencl {
namespace {

std::size_t working_length(std::size_t n) { return is_smooth(n, 7) ? n : bluestein_length(n); }

}  // namespace

std::size_t DeviceFft::lines_that_fit(std::size_t length) const {
  const std::size_t lines = session_.buffer_limit() / sizeof(Complex) / working_length(length);
  if (lines > 0) return lines;
  throw Error(ErrorKind::backend, codes::beyond_backend,
              "one axis of " + std::to_string(length) + " does not fit this OpenCL device's buffers of " +
                  format_bytes(static_cast<double>(session_.buffer_limit())));
}

DeviceFft::Bands DeviceFft::bands_for(const Planes& planes) const {
  const std::size_t rows = lines_that_fit(planes.width);
  const std::size_t whole = std::min(rows / planes.height, lines_that_fit(planes.height) / planes.bins());
  return whole > 0 ? Bands{whole * planes.height, true} : Bands{rows, false};
}

void DeviceFft::forward(const Planes& planes, const RowSource<float>& rows, Complex* bins) {
  const Bands bands = bands_for(planes);
  for (std::size_t first = 0; first < planes.rows(); first += bands.rows) {
    const Lines across{std::min(bands.rows, planes.rows() - first), planes.width, 1};
    // The band's own bins have room to gather its samples in.
    auto* staged = reinterpret_cast<float*>(bins + first * planes.bins());
    for (std::size_t row = 0; row < across.outer; ++row)
      rows.copy(first + row, planes.width, staged + row * planes.width);
    Memory values = session_.allocate(across.size() * sizeof(Complex));
    session_.run("widen", across.size(), session_.upload(staged, across.size() * sizeof(float)), values);
    values = reshaped(transform(std::move(values), across), across, planes.bins(), session_.allocate(0),
                      false, false);
    if (bands.with_columns)
      values = transform(std::move(values), {across.outer / planes.height, planes.height, planes.bins()});
    session_.download(values, staged, across.outer * planes.bins() * sizeof(Complex));
  }
  if (!bands.with_columns) columns_in_strips(planes, false, bins);
}

void DeviceFft::inverse(const Planes& planes, Complex* bins, float* out) {
  // An inverse transform is the conjugate of a forward transform of the conjugate, and the result is real.
  const Bands bands = bands_for(planes);
  if (!bands.with_columns) columns_in_strips(planes, true, bins);
  for (std::size_t first = 0; first < planes.rows(); first += bands.rows) {
    const Lines across{std::min(bands.rows, planes.rows() - first), planes.width, 1};
    Memory half =
        session_.upload(bins + first * planes.bins(), across.outer * planes.bins() * sizeof(Complex));
    if (const Lines down{across.outer / planes.height, planes.height, planes.bins()}; bands.with_columns)
      half = transform(conjugated(half, down), down);
    Memory values = session_.allocate(across.size() * sizeof(Complex));
    session_.run("complete_rows", across.size(), half, planes.width, values);
    // The half spectra are spent, and have room for the samples.
    session_.run("real_part", across.size(), transform(std::move(values), across), half);
    session_.download(half, out + first * planes.width, across.size() * sizeof(float));
  }
}

/// For an inverse, this leaves the bins conjugated.
void DeviceFft::columns_in_strips(const Planes& planes, bool inverse, Complex* bins) {
  const std::size_t strip = std::min(lines_that_fit(planes.height), planes.bins());
  Array<Complex> staged({planes.height * strip});
  for (std::size_t index = 0; index < planes.count; ++index) {
    for (std::size_t left = 0; left < planes.bins(); left += strip) {
      const Lines down{1, planes.height, std::min(strip, planes.bins() - left)};
      Complex* corner = bins + index * planes.height * planes.bins() + left;
      for (std::size_t y = 0; y < planes.height; ++y)
        std::copy_n(corner + y * planes.bins(), down.inner, &staged[y * down.inner]);
      Memory values = session_.upload(staged.data(), down.size() * sizeof(Complex));
      session_.download(transform(inverse ? conjugated(values, down) : std::move(values), down),
                        staged.data(), down.size() * sizeof(Complex));
      for (std::size_t y = 0; y < planes.height; ++y)
        std::copy_n(&staged[y * down.inner], down.inner, corner + y * planes.bins());
    }
  }
}

Memory DeviceFft::transform(Memory values, const Lines& lines) {
  const std::size_t n = lines.length;
  const std::size_t length = working_length(n);
  const auto plan = plans_.get(n, [&] {
    const auto upload = [&](const Array<Complex>& table) {
      return session_.upload(table.data(), table.size() * sizeof(Complex));
    };
    const Roots exact(length);
    Array<Complex> roots(Shape{length});
    for (std::size_t k = 0; k < length; ++k) roots[k] = Complex(exact[k]);
    return std::make_shared<Plan>(Plan{upload(roots),
                                       length == n ? session_.allocate(0) : upload(bluestein_chirp<float>(n)),
                                       length == n ? session_.allocate(0) : upload(bluestein_spectrum(n))});
  });
  if (length == n) return run_passes(std::move(values), lines, plan->roots);
  const Lines padded{lines.outer, length, lines.inner};
  values = reshaped(values, lines, length, plan->chirp, false, false);
  values = reshaped(run_passes(std::move(values), padded, plan->roots), padded, length, plan->chirp_spectrum,
                    false, true);
  return reshaped(run_passes(std::move(values), padded, plan->roots), padded, n, plan->chirp, true, false);
}

Memory DeviceFft::run_passes(Memory values, const Lines& lines, const Memory& roots) {
  Memory other = session_.allocate(lines.length > 1 ? lines.size() * sizeof(Complex) : 0);
  std::size_t span = 1;
  for (const std::size_t radix : radices_of(lines.length)) {
    session_.run("pass" + std::to_string(radix), lines.size() / radix, values, lines.length, lines.inner,
                 span, roots, other);
    std::swap(values, other);
    span *= radix;
  }
  return values;
}

Memory DeviceFft::reshaped(const Memory& values, const Lines& lines, std::size_t length,
                           const Memory& factors, bool before, bool after) {
  const Lines result{lines.outer, length, lines.inner};
  Memory out = session_.allocate(result.size() * sizeof(Complex));
  session_.run("reshape_lines", result.size(), values, lines.length, length, lines.inner, factors, before,
               after, out);
  return out;
}

Memory DeviceFft::conjugated(const Memory& values, const Lines& lines) {
  return reshaped(values, lines, lines.length, session_.allocate(0), true, false);
}

}  // namespace phasor::opencl

#include <algorithm>
#include <numeric>

#include "core/listener.hpp"
#include "ops/fft/planes.hpp"
#include "ops/filter/image_filter.hpp"
#include "phasor/text.hpp"

namespace phasor::image_filter {
namespace {

/// The index of the tap that stays in place, as in SciPy's convolution of the same size.
std::size_t centre_tap(std::size_t taps) { return (taps - 1) / 2; }

void note_offset(const Array<float>& psf, const Listener& listener) {
  const std::size_t width = psf.shape()[1];
  double dy = -static_cast<double>(centre_tap(psf.shape()[0]));
  double dx = -static_cast<double>(centre_tap(width));
  for (std::size_t i = 0; i < psf.size(); ++i) {
    const std::size_t row = i / width;
    dy += psf[i] * static_cast<double>(row);
    dx += psf[i] * static_cast<double>(i % width);
  }
  // A symmetric function of even size is half a pixel off, which cannot be helped.
  constexpr double noticeable = 0.75;
  if (std::max(std::abs(dy), std::abs(dx)) < noticeable) return;
  const auto pixels = [](double offset) { return rounded(std::round(offset * 10) / 10 + 0.0); };
  listener.note("the point-spread function's weight lies " + pixels(dy) + " pixels below and " + pixels(dx) +
                " right of its centre, so the result moves as far the other way");
}

}  // namespace

Array<float> checked_kernel(const ArrayView& kernel, const std::string& what, std::size_t height,
                            std::size_t width) {
  if (kernel.size() == 0 || planes_of(kernel.shape).count > 1)
    throw Error(ErrorKind::input,
                "the " + what + " is " + format_shape(kernel.shape) + ", not one plane; give a single page");
  const ArrayView plane = first_plane(kernel);
  if (plane.shape[0] > height || plane.shape[1] > width) {
    throw Error(ErrorKind::input, "is " + format_shape({height, width}) + ", and the " + what +
                                      " is larger, at " + format_shape(plane.shape) + "; crop the " + what +
                                      " around its centre");
  }
  require_float_range(plane);
  Array<float> taps(plane);
  if (std::ranges::all_of(taps, [](float tap) { return tap == 0; }))
    throw Error(ErrorKind::input,
                "the " + what + " is all zero; check that it was not saved as whole numbers");
  return taps;
}

Array<float> checked_psf(const Deconvolution& deconvolution, std::size_t height, std::size_t width,
                         const Listener& listener) {
  Array<float> psf = checked_kernel(deconvolution.psf, "point-spread function", height, width);
  const auto total = [&] { return std::accumulate(psf.begin(), psf.end(), 0.0); };
  const double size = lane_sum(psf.size(), [&](std::size_t i) { return std::abs(double{psf[i]}); });
  // Taps that cancel to within their rounding sum to 0.
  if (total() <= 1e-5 * size)
    throw Error(
        ErrorKind::input,
        "the point-spread function does not sum to above zero, so it is no blur; give the image of a point");
  if (deconvolution.iterations > 0 && std::ranges::min(psf) < 0) {
    listener.note("the point-spread function's negative values were set to 0, as Richardson-Lucy needs");
    for (float& tap : psf) tap = std::max(tap, 0.0F);
  }
  const double sum = total();
  for (float& tap : psf) tap = static_cast<float>(tap / sum);
  note_offset(psf, listener);
  return psf;
}

Array<Complex> transfer_of(Engine& engine, const Array<float>& kernel, std::size_t height,
                           std::size_t width) {
  const std::size_t tall = kernel.shape()[0];
  const std::size_t wide = kernel.shape()[1];
  Array<Complex> transfer({height, width / 2 + 1});
  RealFft<float>(engine, {height, width})
      .forward(
          [&](std::size_t y, float* out) {
            std::fill_n(out, width, 0.0F);
            const std::size_t row = (y + centre_tap(tall)) % height;
            for (std::size_t x = 0; row < tall && x < wide; ++x)
              out[(x + width - centre_tap(wide)) % width] = kernel.row(row)[x];
          },
          transfer);
  return transfer;
}

void apply_kernel(Engine& engine, Canvas& image, const Array<float>& kernel) {
  const MirroredPlane padded(image, static_cast<double>(kernel.shape()[0] + 1) / 2,
                             static_cast<double>(kernel.shape()[1] + 1) / 2);
  image.copy_from(
      PlaneFilter(engine, padded.width(), transfer_of(engine, kernel, padded.height(), padded.width()))
          .apply(padded));
  image.level *= std::accumulate(kernel.begin(), kernel.end(), 0.0);
}

}  // namespace phasor::image_filter

#pragma once

#include <memory>
#include <type_traits>

#include "backends/backend.hpp"
#include "backends/chains.hpp"
#include "core/listener.hpp"
#include "core/numeric.hpp"
#include "dsp/pixels.hpp"
#include "phasor/fft.hpp"
#include "phasor/image_filter.hpp"

/// The stages of filter_image.
namespace phasor::image_filter {

/// One plane, filtered in place. Its pixels are scaled to about 1, and `level` has been taken from them.
struct WorkingPlane {
  float* pixels;
  std::size_t height;
  std::size_t width;
  double level = 0;

  float* row(std::size_t y) const { return pixels + y * width; }
  std::span<float> all() const { return {pixels, height * width}; }
  ArrayView view() const { return {pixels, ElementType::float32, {height, width}}; }
  /// Takes the top left of a padded plane.
  void copy_from(const Array<float>& padded) const;
};

/// A plane with its mirror image appended, as far as a filter reaches from either end. It fills rows.
class MirroredPlane {
 public:
  MirroredPlane(const WorkingPlane& image, double reach_down, double reach_across);

  std::size_t height() const { return down_.size(); }
  std::size_t width() const { return across_.size(); }
  void operator()(std::size_t y, float* out) const;

 private:
  const WorkingPlane& image_;
  std::vector<std::size_t> down_;
  std::vector<std::size_t> across_;
};

/// gain(y, x) for each bin of a real plane.
template <class Gain>
auto gains_of(ThreadPool& pool, std::size_t height, std::size_t width, const Gain& gain) {
  using Value = std::conditional_t<std::is_arithmetic_v<decltype(gain(0, 0))>, float, Complex>;
  Array<Value> gains({height, width / 2 + 1});
  for_each_row(pool, height, width, [&](std::size_t y) {
    for (std::size_t x = 0; x <= width / 2; ++x) gains.row(y)[x] = static_cast<Value>(gain(y, x));
  });
  return gains;
}

/// Multiplies the spectrum of a plane by gains, and transforms back.
class PlaneFilter {
 public:
  using Rows = RealFft<float>::RowFill;

  /// `gains` is [height, width / 2 + 1], of float32 or complex64.
  PlaneFilter(Engine& engine, std::size_t width, AnyArray gains);
  template <class Gain>
  PlaneFilter(Engine& engine, std::size_t height, std::size_t width, const Gain& gain)
      : PlaneFilter(engine, width, gains_of(engine.pool(), height, width, gain)) {}

  Array<float> apply(Rows rows);
  /// The same into an array that `rows` does not read.
  void apply(Rows rows, Array<float>& out);

 private:
  ThreadPool& pool_;
  Shape shape_;
  /// Divided by the size of the plane.
  AnyArray gains_;
  /// A back end across a bus takes all three steps at once.
  std::unique_ptr<GainChain> chain_;
  std::optional<RealFft<float>> fft_;
  Array<Complex> bins_;
};

/// The index of the tap that stays in place, as in SciPy's convolution of the same size.
inline std::size_t centre_tap(std::size_t taps) { return (taps - 1) / 2; }

/// The spectrum of a kernel on a larger plane, with its centre at the origin.
Array<Complex> transfer_of(Engine& engine, const Array<float>& kernel, std::size_t height, std::size_t width);

/// What a second difference does to each bin of an axis, with the sign reversed.
std::vector<double> curvatures(std::size_t length);

/// The share by which a plane grows each way, so that streaks need not wrap around.
inline constexpr double stripe_padding = 0.15;
/// How many pixels a filter at a frequency, in cycles per pixel, reaches to either side.
inline double cutoff_reach(double frequency) {
  constexpr double least_pixels = 8;
  constexpr double periods = 3;
  return least_pixels + periods / frequency;
}
double notch_reach(double frequency);
/// The lowest frequency among the notches, in cycles per pixel; 1 if there are none.
double slowest_notch(const ImageFilterOptions& options);

void apply_cutoffs(Engine& engine, const WorkingPlane& image, const ImageFilterOptions& options);
void apply_notches(Engine& engine, const WorkingPlane& image, const ImageFilterOptions& options);
/// Checks a mask of either layout, and gives its gain for each bin of the half plane.
Array<float> mask_gains(const ArrayView& mask, const Planes& planes, const Listener& listener);
void apply_mask(Engine& engine, const WorkingPlane& image, const Array<float>& gains);
void remove_stripes(Engine& engine, const WorkingPlane& image, const ImageFilterOptions& options);
void apply_kernel(Engine& engine, WorkingPlane& image, const Array<float>& kernel);

/// Throws ErrorKind::input unless `kernel` is one plane that is not all zero and fits in the image. `what`
/// names it.
Array<float> checked_kernel(const ArrayView& kernel, const std::string& what, std::size_t height,
                            std::size_t width);
/// The same, less any background, scaled to sum to 1, and for Richardson-Lucy without negative values.
Array<float> checked_psf(const Deconvolution& deconvolution, std::size_t height, std::size_t width,
                         const Listener& listener);
/// Warns if the image's spectrum says that the function is too wide for it, or that noise will swamp the
/// result.
void check_deconvolution(Engine& engine, const WorkingPlane& image, const Array<float>& psf,
                         const Deconvolution& method, const Listener& listener);
void apply_wiener(Engine& engine, WorkingPlane& image, const Array<float>& psf, double noise_ratio);
/// Says whether the image had negative values, which were lifted to 0 meanwhile.
bool apply_lucy(Engine& engine, const WorkingPlane& image, const Array<float>& psf, std::size_t iterations);

}  // namespace phasor::image_filter

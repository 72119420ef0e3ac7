#include "ops/filter/image_filter.hpp"

#include <algorithm>
#include <cfloat>

#include "core/faintness.hpp"
#include "core/listener.hpp"
#include "dsp/fft_sizes.hpp"
#include "ops/fft/planes.hpp"
#include "ops/spectrum/image_spectrum.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

/// Fast transform lengths lie about this far apart.
constexpr double fast_length_slack = 1.04;
/// The Nyquist frequency, with room for a measured peak's error.
constexpr double highest_notch_frequency = 0.51;

/// The planes of float32 that each stage holds, at its padded size.
constexpr double cutoff_planes = 2.5;
constexpr double notch_planes = 2.5;
constexpr double mask_planes = 6;
constexpr double stripe_planes = 2.25;
constexpr double kernel_planes = 3;
constexpr double deconvolution_planes = 6.5;

void check_image_filter_options(const ImageFilterOptions& options) {
  require_positive(options.pixel);
  if (!(options.lowpass >= 0 && options.highpass >= 0) || !std::isfinite(options.stripes_deg.value_or(0)))
    throw Error(ErrorKind::usage, "cut-offs must be 0 or more, and angles finite");
  const auto& method = options.deconvolution;
  if (method &&
      !(method->iterations > 0 ? method->wiener == 0 : method->wiener > 0 && std::isfinite(method->wiener)))
    throw Error(ErrorKind::usage, "a deconvolution needs either iterations or a Wiener constant above 0");
}

void check_image_frequencies(const Planes& planes, const ImageFilterOptions& options) {
  const double highest = std::hypot(0.5 / options.pixel.y, 0.5 / options.pixel.x);
  const std::string unit = " cycles per " + options.pixel.unit;
  if (std::max(options.lowpass, options.highpass) > highest) {
    throw Error(ErrorKind::input,
                "holds frequencies only up to " + rounded(highest) + unit + "; choose a lower cut-off");
  }
  for (const auto& notch : options.notches) {
    const double fy = std::abs(notch.fy * options.pixel.y);
    const double fx = std::abs(notch.fx * options.pixel.x);
    const double cycles =
        std::hypot(fy * static_cast<double>(planes.height), fx * static_cast<double>(planes.width));
    if (std::max(fy, fx) < highest_notch_frequency && cycles >= 1) continue;
    throw Error(ErrorKind::input, codes::no_such_grating,
                "cannot hold a grating at " + rounded(notch.fy) + "," + rounded(notch.fx) + unit);
  }
}

ImageFilterOptions with_found_notches(Engine& engine, const ArrayView& image, ImageFilterOptions options) {
  const Listener listener(options);
  const std::vector<ImagePeak> peaks =
      find_interference(image_spectrum(engine, image, options.pixel), options.notify);
  if (peaks.empty()) listener.note("found no periodic pattern to remove");
  for (const ImagePeak& peak : peaks) {
    options.notches.push_back({peak.fy, peak.fx});
    listener.note("removing a grating at " + rounded(peak.fy, 5) + "," + rounded(peak.fx, 5) +
                  " cycles per " + options.pixel.unit);
  }
  options.find_notches = false;
  return options;
}

/// The options with their arrays checked and converted, for planes of one size.
class ImageFilterStages {
 public:
  ImageFilterStages(Engine& engine, const Planes& planes, const ImageFilterOptions& options)
      : engine_(engine), options_(options), listener_(options) {
    check_image_filter_options(options);
    check_image_frequencies(planes, options);
    if (options.mask) mask_ = image_filter::mask_gains(*options.mask, planes, listener_);
    if (options.kernel)
      kernel_ = image_filter::checked_kernel(*options.kernel, "kernel", planes.height, planes.width);
    if (options.deconvolution)
      psf_ = image_filter::checked_psf(*options.deconvolution, planes.height, planes.width, listener_);
  }

  void apply(const ArrayView& plane, float* out) {
    const ValueRange range = value_range_of(engine_.pool(), plane);
    const Pixels source(plane, range);
    image_filter::WorkingPlane image{out, source.height(), source.width(), range.mean * source.scale()};
    for_each_row(engine_.pool(), image.height, image.width,
                 [&](std::size_t y) { source.read_row(y, image.row(y)); });
    if (!options_.notches.empty()) keeping_mean(image, [&] { apply_notches(engine_, image, options_); });
    if (options_.stripes_deg) keeping_mean(image, [&] { remove_stripes(engine_, image, options_); });
    if (options_.mask) keeping_mean(image, [&] { apply_mask(engine_, image, mask_); });
    if (options_.deconvolution) deconvolve(image);
    if (options_.kernel) apply_kernel(engine_, image, kernel_);
    if (options_.lowpass > 0 || options_.highpass > 0)
      keeping_mean(image, [&] { apply_cutoffs(engine_, image, options_); });
    for_each_row(engine_.pool(), image.height, image.width, [&, unit = 1 / source.scale()](std::size_t y) {
      for (float& pixel : std::span(image.row(y), image.width))
        pixel = static_cast<float>((pixel + image.level) * unit);
      if (find_beyond(image.row(y), image.width, FLT_MAX) < image.width)
        throw Error(ErrorKind::input, "the result is too large for single precision; scale the data down");
    });
  }

 private:
  template <class Stage>
  void keeping_mean(const image_filter::WorkingPlane& image, const Stage& stage) const {
    const double before = value_range_of(engine_.pool(), image.view()).mean;
    stage();
    const auto lost = static_cast<float>(before - value_range_of(engine_.pool(), image.view()).mean);
    for (float& pixel : image.all()) pixel += lost;
  }

  void deconvolve(image_filter::WorkingPlane& image) {
    const Deconvolution& method = *options_.deconvolution;
    if (listener_ && !std::exchange(has_checked_psf_, true))
      check_deconvolution(engine_, image, psf_, method, listener_);
    if (method.iterations == 0) return apply_wiener(engine_, image, psf_, method.wiener);
    if (apply_lucy(engine_, image, psf_, method.iterations) && !std::exchange(has_noted_negatives_, true))
      listener_.note(
          "has negative values, so it was lifted to start at 0 for Richardson-Lucy, and lowered again");
  }

  Engine& engine_;
  const ImageFilterOptions& options_;
  Listener listener_;
  Array<float> mask_;
  Array<float> kernel_;
  Array<float> psf_;
  bool has_checked_psf_ = false;
  bool has_noted_negatives_ = false;
};

}  // namespace

double bytes_needed(const Engine& engine, const ImageFilterOptions& options, std::size_t height,
                    std::size_t width, std::size_t planes) {
  // The stages run in turn, so the largest counts. Each holds some planes of float32, padded at both ends.
  double largest = 0;
  const auto stage = [&](double held, double reach_down, double reach_across) {
    const auto growth = [](double reach, std::size_t length) {
      return std::min(2.0, fast_length_slack * (1 + 2 * reach / static_cast<double>(length)));
    };
    largest = std::max(largest, held * growth(reach_down, height) * growth(reach_across, width));
  };
  const auto kernel_stage = [&](double held, const ArrayView& kernel, double share) {
    const Shape taps = first_plane(kernel).shape;
    stage(held, share * static_cast<double>(taps[0]), share * static_cast<double>(taps[1]));
  };
  for (const double cutoff : {options.lowpass, options.highpass}) {
    if (cutoff > 0)
      stage(cutoff_planes, image_filter::cutoff_reach(cutoff * options.pixel.y),
            image_filter::cutoff_reach(cutoff * options.pixel.x));
  }
  if (options.find_notches || !options.notches.empty()) {
    const double reach = image_filter::notch_reach(image_filter::slowest_notch(options));
    stage(notch_planes, reach, reach);
  }
  if (options.mask) stage(mask_planes, 0, 0);
  if (options.stripes_deg)
    stage(stripe_planes, image_filter::stripe_padding / 2 * static_cast<double>(height),
          image_filter::stripe_padding / 2 * static_cast<double>(width));
  if (options.kernel) kernel_stage(kernel_planes, *options.kernel, 0.5);
  if (options.deconvolution)
    kernel_stage(deconvolution_planes, options.deconvolution->psf,
                 options.deconvolution->iterations > 0 ? 0.5 : 1.5);
  const double plane_bytes = static_cast<double>(height) * static_cast<double>(width) * sizeof(float);
  return plane_bytes * (static_cast<double>(planes) + largest) +
         plan_bytes({1, height, width}, sizeof(float), engine.pool().size());
}

Array<float> mask_from_picture(const ArrayView& picture, double white, const Notify& notify) {
  // Nobody paints with a darker grey than this, since it looks black.
  constexpr double darkest_paint = 1.0 / 16;
  require_samples(picture);
  require_float_range(picture);
  Array<float> gains(picture);
  if (const double brightest = highest_of(gains); brightest > 0 && brightest <= darkest_paint * white) {
    Listener(notify).note("the mask's values reach only " + rounded(brightest) + " of " + rounded(white, 5) +
                          ", so that is taken as white");
    white = brightest;
  }
  for (float& gain : gains) gain = static_cast<float>(gain / white);
  return gains;
}

Array<float> filter_image(Engine& engine, const ArrayView& image, const ImageFilterOptions& options) {
  require_samples(image);
  require_finite(image);
  Faintness(image).require_above(Faintness::least_in_single);
  if (options.find_notches) return filter_image(engine, image, with_found_notches(engine, image, options));
  const Planes planes = planes_of(image.shape);
  ImageFilterStages stages(engine, planes, options);
  const std::size_t size = planes.height * planes.width;
  require_memory(bytes_needed(engine, options, planes.height, planes.width, planes.count));
  Array<float> result(image.shape);
  for (std::size_t index = 0; index < planes.count; ++index)
    stages.apply(plane_of(image, index), result.data() + index * size);
  return result;
}

}  // namespace phasor

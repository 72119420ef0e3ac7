#include "ops/filter/image_filter.hpp"

#include "phasor/error.hpp"
#include "phasor/text.hpp"

namespace phasor {
namespace {

void check_options(const Planes& planes, const ImageFilterOptions& options) {
  if (options.mask && options.mask->shape != Shape{planes.height, planes.width}) {
    throw Error(ErrorKind::input, "is " + format_shape({planes.height, planes.width}) + " but the mask is " +
                                      format_shape(options.mask->shape) +
                                      "; paint the mask on this image's rfft2d picture");
  }
  const double highest = std::hypot(0.5 / options.pixel.y, 0.5 / options.pixel.x);
  const std::string unit = " cycles per " + options.pixel.unit;
  if (std::min(options.lowpass, options.highpass) < 0 ||
      std::max(options.lowpass, options.highpass) > highest) {
    throw Error(ErrorKind::input,
                "holds frequencies only up to " + rounded(highest) + unit + "; choose a lower cut-off");
  }
  for (const auto& notch : options.notches) {
    const double fy = std::abs(notch.fy * options.pixel.y);
    const double fx = std::abs(notch.fx * options.pixel.x);
    const double cycles =
        std::hypot(fy * static_cast<double>(planes.height), fx * static_cast<double>(planes.width));
    if (fy < 0.51 && fx < 0.51 && cycles >= 1) continue;
    throw Error(ErrorKind::input, codes::no_such_grating,
                "cannot hold a grating at " + rounded(notch.fy) + "," + rounded(notch.fx) + unit);
  }
}

}  // namespace

Array<float> filter_image(Engine& engine, const ArrayView& image, const ImageFilterOptions& options) {
  const Planes planes = planes_of(image.shape);
  check_options(planes, options);
  require_float_range(image, 1e12);
  const Array<float> mask = options.mask ? Array<float>(*options.mask) : Array<float>();
  Array<float> result(image);
  const std::size_t size = planes.height * planes.width;
  for (std::size_t index = 0; index < planes.count; ++index) {
    const image_filter::Canvas plane{result.data() + index * size, planes.height, planes.width};
    const auto shift = [&](double by) {
      for (std::size_t i = 0; i < size; ++i) plane.pixels[i] = static_cast<float>(plane.pixels[i] + by);
    };
    const double mean = mean_of(plane.view());
    shift(-mean);
    if (!options.notches.empty()) apply_notches(engine, plane, options);
    if (options.mask) apply_mask(engine, plane, mask);
    if (options.lowpass > 0 || options.highpass > 0) apply_cutoffs(engine, plane, options);
    shift(mean - mean_of(plane.view()));
  }
  return result;
}

}  // namespace phasor

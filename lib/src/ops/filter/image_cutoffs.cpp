#include "ops/filter/image_filter.hpp"

namespace phasor::image_filter {

/// The response of a second-order Butterworth filter run both ways: it rings by only 3%.
void apply_cutoffs(Engine& engine, const Canvas& image, const ImageFilterOptions& options) {
  const double lowest = options.highpass > 0 && (options.lowpass == 0 || options.highpass < options.lowpass)
                            ? options.highpass
                            : options.lowpass;
  const MirroredPlane padded(image, cutoff_reach(lowest * options.pixel.y),
                             cutoff_reach(lowest * options.pixel.x));
  const auto gain = [&](std::size_t y, std::size_t x) {
    const double squared = square(bin_frequency(y, padded.height()) / options.pixel.y) +
                           square(bin_frequency(x, padded.width()) / options.pixel.x);
    const auto below = [squared](double cutoff) { return 1 / (1 + square(squared / square(cutoff))); };
    return (options.lowpass > 0 ? below(options.lowpass) : 1) *
           (options.highpass > 0 ? 1 - below(options.highpass) : 1);
  };
  image.copy_from(PlaneFilter(engine, padded.height(), padded.width(), gain).apply(padded));
}

}  // namespace phasor::image_filter

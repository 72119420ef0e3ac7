#include "ops/filter/image_filter.hpp"
#include "phasor/rfft2d.hpp"

namespace phasor::image_filter {
namespace {

/// An axis with its mirror image appended, as far as the filter reaches from either end.
std::vector<std::size_t> mirrored_axis(std::size_t length, double reach) {
  const auto wanted = static_cast<std::size_t>(std::min(2 * reach, static_cast<double>(length)));
  const std::size_t total = std::min(fast_length(length + wanted), 2 * length);
  std::vector<std::size_t> sources(total);
  for (std::size_t i = 0; i < total; ++i) {
    sources[i] = i < length ? i : 2 * i < length + total ? 2 * length - 1 - i : total - 1 - i;
  }
  return sources;
}

}  // namespace

/// The response of a second-order Butterworth filter run both ways: it rings by only 3%.
void apply_cutoffs(Engine& engine, const Canvas& image, const ImageFilterOptions& options) {
  const double lowest = options.highpass > 0 && (options.lowpass == 0 || options.highpass < options.lowpass)
                            ? options.highpass
                            : options.lowpass;
  const auto down = mirrored_axis(image.height, 8 + 3 / (lowest * options.pixel.y));
  const auto across = mirrored_axis(image.width, 8 + 3 / (lowest * options.pixel.x));
  const Planes padded{1, down.size(), across.size()};
  const auto extended = [&](std::size_t y, float* out) {
    for (std::size_t x = 0; x < padded.width; ++x) out[x] = image.row(down[y])[across[x]];
  };
  const Array<float> filtered =
      with_gains(engine, padded, {nullptr, 0, extended}, [&](std::size_t y, std::size_t x) {
        const double squared = square(bin_frequency(y, padded.height) / options.pixel.y) +
                               square(bin_frequency(x, padded.width) / options.pixel.x);
        const auto below = [squared](double cutoff) { return 1 / (1 + square(squared / square(cutoff))); };
        return (options.lowpass > 0 ? below(options.lowpass) : 1) *
               (options.highpass > 0 ? 1 - below(options.highpass) : 1);
      });
  for (std::size_t y = 0; y < image.height; ++y) std::copy_n(filtered.row(y), image.width, image.row(y));
}

}  // namespace phasor::image_filter

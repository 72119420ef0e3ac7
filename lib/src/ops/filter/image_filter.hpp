#pragma once

#include "core/numeric.hpp"
#include "ops/fft/planes.hpp"
#include "phasor/image_filter.hpp"

/// The stages of filter_image.
namespace phasor::image_filter {

/// One plane, filtered in place.
struct Canvas {
  float* pixels;
  std::size_t height;
  std::size_t width;

  float* row(std::size_t y) const { return pixels + y * width; }
  ArrayView view() const { return {pixels, ElementType::float32, {height, width}}; }
};

/// Multiplies the spectrum of `rows` by gain(y, x), and transforms back.
template <class Gain>
Array<float> with_gains(Engine& engine, const Planes& plane, const RowSource<float>& rows, const Gain& gain) {
  Array<Complex> bins = forward_planes(engine, plane, rows);
  const double scale = 1 / static_cast<double>(plane.height * plane.width);
  engine.pool().for_ranges(plane.height, ThreadPool::grain_for(plane.width),
                           [&](std::size_t begin, std::size_t end) {
                             for (std::size_t y = begin; y < end; ++y) {
                               for (std::size_t x = 0; x < plane.bins(); ++x)
                                 bins.row(y)[x] *= static_cast<float>(gain(y, x) * scale);
                             }
                           });
  return inverse_planes(engine, plane, std::move(bins));
}

void apply_cutoffs(Engine& engine, const Canvas& image, const ImageFilterOptions& options);
void apply_notches(Engine& engine, const Canvas& image, const ImageFilterOptions& options);
void apply_mask(Engine& engine, const Canvas& image, const Array<float>& mask);

}  // namespace phasor::image_filter

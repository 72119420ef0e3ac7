#pragma once

#include <optional>

#include "phasor/image_lag.hpp"

namespace phasor {

/// Undoes a lag: image b as it lies on an image A of `height` by `width`, with zeros where b has nothing.
/// Leading axes, such as channels, move together. The type stays, except that float16 becomes float32.
/// A whole number of pixels is an exact copy.
AnyArray align_image(Engine& engine, const ArrayView& b, const ImageLag& lag, std::size_t height,
                     std::size_t width);

/// The mean over any leading axes: one plane on which to measure the lag of an image with channels.
Array<double> mean_plane(const ArrayView& image);

struct StackOptions {
  ImageLagOptions search = {};
  bool want_pages = true;
  bool want_average = true;
};

struct AlignedPage {
  ImageLag lag;
  /// Empty unless it was wanted.
  AnyArray pixels;
};

/// Moves the pages of a stack onto the first, one at a time, so that memory does not grow with their number.
/// The engine must outlive it.
class StackAlignment {
 public:
  explicit StackAlignment(Engine& engine, const StackOptions& options = {});

  /// A page is [height, width] or [channels, height, width], like the first. The lag is measured on `guide`,
  /// which is one plane of that size. A page whose doubt is codes::unrelated_images stays where it is, and is
  /// left out of the average.
  AlignedPage add(const ArrayView& page, const ArrayView& guide);
  /// The guide is the page's mean_plane.
  AlignedPage add(const ArrayView& page);

  /// Each pixel's mean over the pages that cover it.
  Array<float> average() const;

 private:
  void require_like_first(const ArrayView& page, const ArrayView& guide) const;
  ImageLag measure(const ArrayView& guide);

  Engine& engine_;
  StackOptions options_;
  std::size_t pages_ = 0;
  Shape shape_;
  ElementType type_ = ElementType::float32;
  std::optional<ImageRegistration> registration_;
  Array<double> sums_;
  Array<std::uint32_t> counts_;
};

}  // namespace phasor

namespace phasor::codes {
/// A page of a stack is not of the first one's size and type.
inline constexpr Code unlike_stack_page{"unlike_stack_page"};
}  // namespace phasor::codes

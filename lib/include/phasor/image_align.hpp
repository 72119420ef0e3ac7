#pragma once

#include <optional>
#include <string>
#include <vector>

#include "phasor/image_lag.hpp"

namespace phasor {

/// Undoes a lag: image b as it lies on an image A of `height` by `width`, with zeros where b has nothing.
/// Leading axes, such as channels, move together. A whole number of pixels is an exact copy. The result has
/// the real `type`, or else b's; float16 becomes float32.
AnyArray align_image(Engine& engine, const ArrayView& b, const ImageLag& lag, std::size_t height,
                     std::size_t width, std::optional<ElementType> type = {});

/// The mean over any leading axes: one plane on which to measure the lag of an image with channels.
Array<double> mean_plane(const ArrayView& image);

struct StackOptions {
  ImageLagOptions search = {};
  bool want_pages = true;
  bool want_average = true;
  /// Of the moved pages, as for align_image.
  std::optional<ElementType> type = {};
  /// Matches each page to the one before it, for a scene that changes. Lags still count from the first page,
  /// and their errors add up.
  bool against_previous = false;
};

/// The most that a StackAlignment allocates for pages of this size, type and number of channels, with one
/// moved page. Without want_average, it is also the need of find_image_lag and align_image on a pair.
double bytes_needed(const Engine& engine, const StackOptions& options, std::size_t height, std::size_t width,
                    ElementType type = ElementType::float64, std::size_t channels = 1);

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

  /// The two halves of `add`, for pages that share one lag, such as the slices of a frame.
  ImageLag measure(const ArrayView& guide);
  AnyArray move(const ArrayView& page, const ImageLag& lag);

  /// Gives the search's `notify` one warning for each kind of doubt so far, which lists what was measured by
  /// its number and this noun.
  void report_doubts(const std::string& noun = "page") const;

  /// Each pixel's mean over the pages that cover it.
  Array<float> average() const;

 private:
  /// The pages that have one kind of doubt, and the first one's message.
  struct Doubt {
    Message message;
    std::vector<std::size_t> pages;
  };

  void require_like_first(const ArrayView& page);
  std::unique_ptr<ImageRegistration> registration_of(const ArrayView& guide) const;
  ImageLag follow(const ArrayView& guide);

  Engine& engine_;
  StackOptions options_;
  std::size_t measured_ = 0;
  std::size_t moved_ = 0;
  std::vector<Doubt> doubts_;
  Shape shape_;
  ElementType type_ = ElementType::float32;
  std::unique_ptr<ImageRegistration> registration_;
  /// With against_previous: the lag of that one's page, and a later page that matched nothing.
  ImageLag reference_lag_;
  std::unique_ptr<ImageRegistration> stray_;
  Array<double> sums_;
  Array<std::uint32_t> counts_;
};

}  // namespace phasor

namespace phasor::codes {
/// A page of a stack is not of the first one's size and type.
inline constexpr Code unlike_stack_page{"unlike_stack_page"};
}  // namespace phasor::codes

#pragma once

#include <limits>
#include <memory>
#include <optional>

#include "phasor/array.hpp"
#include "phasor/bindings.hpp"
#include "phasor/engine.hpp"
#include "phasor/units.hpp"

namespace phasor {

/// Image B is image A turned clockwise on screen and enlarged about A's centre, then moved down and right.
struct ImageLag {
  double dy = 0;
  double dx = 0;
  /// 1 less the strength of the second-best match, or of chance, over that of the best.
  double confidence = 0;
  /// In (-180, 180].
  double angle_deg = 0;
  double scale = 1;
  /// The likely cause of a confidence below doubtful_confidence, said of B, with one of the codes below.
  /// ImageLagOptions::notify hears it too.
  std::optional<Message> doubt = {};
};
template <>
inline constexpr auto bound_fields<ImageLag> =
    std::tuple{&ImageLag::dy, &ImageLag::dx, &ImageLag::confidence};

struct ImageLagOptions {
  /// The largest dy and dx to consider.
  double max_lag = std::numeric_limits<double>::infinity();
  /// Also finds any angle, and a scale from 0.7 to 1.4.
  bool rotation = false;
  /// Hears that a match is doubtful.
  Notify notify = {};
  /// Measures on this part of both images. The lag is still that of the whole ones.
  std::optional<Rectangle> region = {};
};

/// How far down and right the 2-D image b shows what a shows. Sizes may differ, and either image may be a
/// small part of the other.
ImageLag find_image_lag(Engine& engine, const ArrayView& a, const ArrayView& b,
                        double max_lag = std::numeric_limits<double>::infinity());
ImageLag find_image_lag(Engine& engine, const ArrayView& a, const ArrayView& b,
                        const ImageLagOptions& options);

/// The most that find_image_lag or an ImageRegistration allocates, when both images have this size and type.
double bytes_needed(const Engine& engine, const ImageLagOptions& options, std::size_t height,
                    std::size_t width, ElementType type = ElementType::float64);

/// Measures many images against one, which it copies and prepares once. The engine must outlive it.
class ImageRegistration {
 public:
  ImageRegistration(Engine& engine, const ArrayView& a, const ImageLagOptions& options = {});
  ~ImageRegistration();
  ImageRegistration(const ImageRegistration&) = delete;
  ImageRegistration& operator=(const ImageRegistration&) = delete;

  ImageLag find(const ArrayView& b);

 private:
  friend class StackAlignment;
  /// The same for another's image, which is then prepared only once.
  ImageLag find(ImageRegistration& b);

  class Reference;
  std::unique_ptr<Reference> reference_;
};

}  // namespace phasor

namespace phasor::codes {
/// The images agree no better than chance.
inline constexpr Code unrelated_images{"unrelated_images"};
/// Another lag fits the images nearly as well.
inline constexpr Code ambiguous_images{"ambiguous_images"};
/// The images differ by a rotation or a scale, and ImageLagOptions::rotation was off.
inline constexpr Code turned_image{"turned_image"};
/// Something that is fixed to the camera may have been matched in place of the scene.
inline constexpr Code fixed_pattern{"fixed_pattern"};
/// No one motion fits all parts of the images.
inline constexpr Code deformed_image{"deformed_image"};
/// The images match, but noise may have moved the lag by over half a pixel.
inline constexpr Code imprecise_lag{"imprecise_lag"};
/// ImageLagOptions::region is empty, or not within an image.
inline constexpr Code region_outside{"region_outside"};
/// An array of several planes was given where one image is needed.
inline constexpr Code not_one_image{"not_one_image"};
}  // namespace phasor::codes

#include "phasor/legacy/image_lag.hpp"

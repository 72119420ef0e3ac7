#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/listener.hpp"
#include "io/image/calibration.hpp"
#include "phasor/io/pages.hpp"

/// What microscopy programs say about a TIFF in its first directory's description.
namespace phasor::io {

/// Of the numbers that we write. The rest would be the rounding of a change of unit.
inline constexpr int description_digits = 15;

struct ImagejDescription {
  /// 0 where it is not stated.
  std::size_t images = 0;
  std::size_t channels = 1;
  /// Of the resolution tags.
  std::string x_unit = {};
  std::string y_unit = {};
  /// Its spacing is in `x_unit`.
  StackAxes axes = {};
  /// 16-bit pixels are stored 32768 higher than they are.
  bool is_signed = false;
  /// Any other function turns the pixels into a quantity, such as a density.
  bool has_value_function = false;
};

std::optional<ImagejDescription> parse_imagej(std::string_view description);
std::string format_imagej(const ImagejDescription& stack);

/// The number of values in a stack that tifffile saved with one directory; 0 for any other description.
std::size_t truncated_stack_values(std::string_view description);

/// The frames and slices that tifffile names in its own description.
StackAxes tifffile_axes(std::string_view description);

struct OmeDescription {
  std::size_t channels = 1;
  /// The directory of each channel of each page, the channel changing fastest.
  std::vector<std::size_t> planes = {};
  std::optional<Calibration> calibration = {};
  StackAxes axes = {};
};

/// The first image that an OME-XML description places in a file of `directories` directories, whose first has
/// `samples` for each pixel.
std::optional<OmeDescription> parse_ome(std::string_view description, std::size_t directories,
                                        std::size_t samples, const Listener& listener);
/// For pages of [channels, height, width], of which `samples` share a directory.
std::string format_ome(const ArrayView& page, std::size_t samples, const TiffOptions& options);

}  // namespace phasor::io

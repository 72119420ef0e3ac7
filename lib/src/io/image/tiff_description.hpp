#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/listener.hpp"
#include "io/image/calibration.hpp"

/// What microscopy programs say about a TIFF in its first directory's description.
namespace phasor::io {

struct ImagejDescription {
  /// 0 where it is not stated.
  std::size_t images = 0;
  std::size_t channels = 1;
  /// Of the resolution tags.
  std::string x_unit = {};
  std::string y_unit = {};
};

std::optional<ImagejDescription> parse_imagej(std::string_view description);
std::string format_imagej(const ImagejDescription& stack);

/// The number of values in a stack that tifffile saved with one directory; 0 for any other description.
std::size_t truncated_stack_values(std::string_view description);

struct OmeDescription {
  std::size_t channels = 1;
  /// The directory of each channel of each page, the channel changing fastest.
  std::vector<std::size_t> planes = {};
  std::optional<Calibration> calibration = {};
};

/// The first image that an OME-XML description places in a file of `directories` directories.
std::optional<OmeDescription> parse_ome(std::string_view description, std::size_t directories,
                                        const Listener& listener);

}  // namespace phasor::io

#pragma once

#include "io/image/raster.hpp"
#include "io/image/tiff_handle.hpp"

namespace phasor::io {

/// How one directory of a TIFF stores its image.
struct TiffLayout {
  /// Of the current directory. `for_display` says that a palette or an inverted grey scale only tells a
  /// viewer how to show the values.
  TiffLayout(const TiffHandle& file, bool for_display);
  bool operator==(const TiffLayout&) const = default;

  bool is_grey() const {
    return photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_MINISWHITE;
  }
  bool is_palette() const { return photometric == PHOTOMETRIC_PALETTE && samples == 1 && bits <= 8; }
  /// CMYK, Lab and the like, which libtiff turns into 8-bit RGB.
  bool needs_conversion() const { return !is_grey() && !is_palette() && photometric != PHOTOMETRIC_RGB; }

  /// What read_tiff_directory gives, without the pixels. Throws for samples that cannot be read.
  Raster decoded() const;

  std::size_t height;
  std::size_t width;
  std::size_t samples;
  std::size_t bits;
  int format;
  int photometric;
  int orientation;
};

/// Decodes the current directory into [height, width, channels]. Returns the number of strips or tiles that
/// the file leaves out, which become zeros.
std::size_t read_tiff_directory(TiffHandle& file, const TiffLayout& layout, std::byte* out);

}  // namespace phasor::io

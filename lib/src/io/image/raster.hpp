#pragma once

#include <optional>

#include "phasor/io.hpp"
#include "platform/source.hpp"

namespace phasor::io {

struct RasterRequest {
  bool header_only = false;
  /// A decoder that stores luma may give only that.
  bool luma = false;
  double working_bytes = 0;
  Notify notify = [](const Message&) {};
};

/// An image as its decoder gives it: [pages, height, width, channels].
struct Raster {
  ElementType type = ElementType::uint8;
  std::size_t pages = 1;
  std::size_t height = 0;
  std::size_t width = 0;
  std::size_t channels = 1;
  /// Three or more channels are red, green, blue and so on, unless this is false.
  bool is_rgb = true;
  /// EXIF's number, 1 to 8.
  int orientation = 1;
  std::optional<PixelSize> calibration;
  Buffer pixels;

  std::size_t byte_size() const { return checked_size({pages, height, width, channels}, size_of(type)); }

  /// Call before allocating. Throws if the job cannot fit, and is false if the header was all that was
  /// wanted.
  bool admit(const RasterRequest& request) const;
};

Raster read_png(Source& source, const RasterRequest& request);
Raster read_jpeg(Source& source, const RasterRequest& request);
Raster read_bmp(Source& source, const RasterRequest& request);
Raster read_gif(Source& source, const RasterRequest& request);
Raster read_tga(Source& source, const RasterRequest& request);
Raster read_hdr(Source& source, const RasterRequest& request);
Raster read_netpbm(Source& source, const RasterRequest& request);
Raster read_tiff(Source& source, const RasterRequest& request);

bool is_bmp(Source& source);
bool is_tga(Source& source);
bool is_netpbm(Source& source);

/// Fills in the pixels and the number of channels through stb_image. 0 channels takes the file's own.
void decode_with_stb(std::string_view file, Raster& raster, int channels = 0);

/// The orientation in an EXIF block that starts at its TIFF header; 1 if there is none, or it is damaged.
int exif_orientation(std::string_view exif);

/// Picks or mixes channels, and turns the image upright.
Data upright_image(Raster raster, const ReadOptions& options);

}  // namespace phasor::io

#pragma once

#include <tiffio.h>

#include <exception>
#include <string>

#include "io/image/raster.hpp"
#include "io/system/source.hpp"

namespace phasor::io {

/// libtiff on our own input, with its messages kept instead of printed.
class TiffHandle {
 public:
  explicit TiffHandle(Source& source);
  TiffHandle(const TiffHandle&) = delete;
  TiffHandle& operator=(const TiffHandle&) = delete;
  ~TiffHandle();

  TIFF* get() const { return tiff_; }

  /// A tag of the current directory. T must be the type that libtiff keeps it in.
  template <class T>
  T field(ttag_t tag, T otherwise = {}) const {
    TIFFGetFieldDefaulted(tiff_, tag, &otherwise);
    return otherwise;
  }

  /// The bytes of a tag that libtiff does not know. Empty if it is absent, or of another type.
  std::string_view private_field(ttag_t tag, std::initializer_list<TIFFDataType> types) const;

  /// Decodes the first `size` bytes of a tile. Unlike libtiff's own call, it goes on past a tile's first
  /// slice.
  void read_deep_tile(std::uint32_t tile, std::byte* out, std::size_t size);

  /// Whether libtiff has reported an error on this thread since the last call.
  static bool take_error();
  /// Its first warning since the last call, leaving out those that say nothing about the pixels.
  static std::string take_warning();
  /// Throws the source's own error if it had one, or else libtiff's.
  [[noreturn]] void fail() const;

 private:
  static tmsize_t read(thandle_t self, void* bytes, tmsize_t count);
  static toff_t seek(thandle_t self, toff_t offset, int whence);

  Source& source_;
  std::uint64_t position_ = 0;
  std::exception_ptr failure_;
  TIFF* tiff_ = nullptr;
};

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
  /// The slices of a volume.
  std::size_t depth;
  std::size_t samples;
  std::size_t bits;
  int format;
  int photometric;
  int orientation;
};

/// Decodes a slice of the current directory into [height, width, channels]. Returns the number of strips or
/// tiles that the file leaves out, which become zeros.
std::size_t read_tiff_directory(TiffHandle& file, const TiffLayout& layout, std::size_t slice,
                                std::byte* out);

struct MicroscopeTags {
  std::optional<Calibration> calibration = {};
  StackAxes axes = {};
};

/// What the makers of microscopes keep in tags of their own, in the current directory. Lengths are in
/// micrometres.
MicroscopeTags read_microscope_tags(const TiffHandle& file, Source& source);

}  // namespace phasor::io

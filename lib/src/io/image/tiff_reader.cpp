#include <array>
#include <cstring>

#include "core/numeric.hpp"
#include "io/bytes.hpp"
#include "io/image/raster.hpp"
#include "io/image/tiff_handle.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

template <class T>
T field(TIFF* tiff, ttag_t tag, T otherwise = {}) {
  TIFFGetFieldDefaulted(tiff, tag, &otherwise);
  return otherwise;
}

/// What pages must share to form one array.
struct Layout {
  explicit Layout(TIFF* tiff)
      : height(field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH)),
        width(field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH)),
        samples(field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL)),
        bits(field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE)),
        format(field<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT)),
        photometric(field<std::uint16_t>(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)) {
    if (photometric == PHOTOMETRIC_YCBCR &&
        field<std::uint16_t>(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG) {
      TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
      photometric = PHOTOMETRIC_RGB;
    }
  }
  bool operator==(const Layout&) const = default;

  bool is_grey() const {
    return photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_MINISWHITE;
  }
  bool is_palette() const { return photometric == PHOTOMETRIC_PALETTE && samples == 1 && bits <= 8; }
  /// CMYK, Lab and the like, which libtiff turns into 8-bit RGB.
  bool needs_conversion() const { return !is_grey() && !is_palette() && photometric != PHOTOMETRIC_RGB; }

  ElementType type() const {
    const bool is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
    const char* family = is_unsigned                            ? "uint"
                         : format == SAMPLEFORMAT_INT           ? "int"
                         : format == SAMPLEFORMAT_IEEEFP        ? "float"
                         : format == SAMPLEFORMAT_COMPLEXIEEEFP ? "complex"
                                                                : "";
    const std::size_t held = is_unsigned && bits < 16 ? divide_up(bits, 8) * 8 : bits;
    const auto named = element_type_named(family + std::to_string(held));
    if (named && (!needs_conversion() || bits <= 8)) return *named;
    throw Error(
        ErrorKind::input,
        "this TIFF's " + std::to_string(bits) +
            "-bit samples cannot be read at full depth; save it again as grey or RGB of 8, 16 or 32 bits");
  }

  std::size_t height;
  std::size_t width;
  std::size_t samples;
  std::size_t bits;
  int format;
  int photometric;
};

/// Spreads `count` samples of a decoded row over every stride-th sample of `out`.
void place_samples(const std::byte* in, std::size_t count, const Layout& layout, std::size_t stride,
                   std::byte* out) {
  const std::size_t size = divide_up(layout.bits, 8);
  if (layout.bits % 8 == 0 && stride == 1) {
    std::memcpy(out, in, count * size);
    return;
  }
  for (std::size_t i = 0; i < count; ++i, out += stride * size) {
    if (layout.bits % 8 == 0) {
      std::memcpy(out, in + i * size, size);
      continue;
    }
    std::uint32_t value = packed_sample(reinterpret_cast<const unsigned char*>(in), i, layout.bits);
    if (const std::uint32_t top = (1U << layout.bits) - 1; size == 1 && !layout.is_palette())
      value = (value * 255 + top / 2) / top;
    std::memcpy(out, &value, size);
  }
}

/// Strips are read as tiles that span the width.
void read_samples(TiffHandle& file, const Layout& layout, std::byte* page) {
  TIFF* tiff = file.get();
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const std::size_t tall =
      tiled ? field<std::uint32_t>(tiff, TIFFTAG_TILELENGTH)
            : std::min<std::size_t>(layout.height, field<std::uint32_t>(tiff, TIFFTAG_ROWSPERSTRIP));
  const std::size_t wide = tiled ? field<std::uint32_t>(tiff, TIFFTAG_TILEWIDTH) : layout.width;
  if (tall == 0 || wide == 0) fail_damaged("its tiles have no size");
  const std::size_t planes =
      field<std::uint16_t>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? layout.samples : 1;
  const std::size_t together = layout.samples / planes;
  const std::size_t row_size = divide_up(wide * together * layout.bits, 8);
  const std::size_t size = divide_up(layout.bits, 8);
  const bool in_place = !tiled && planes == 1 && layout.bits % 8 == 0;
  Buffer tile(in_place ? 0 : checked_size({tall, row_size}));

  std::uint32_t index = 0;
  for (std::size_t plane = 0; plane < planes; ++plane) {
    for (std::size_t top = 0; top < layout.height; top += tall) {
      for (std::size_t left = 0; left < layout.width; left += wide, ++index) {
        const std::size_t rows = std::min(tall, layout.height - top);
        std::byte* corner = page + ((top * layout.width + left) * layout.samples + plane) * size;
        const auto wanted = static_cast<tmsize_t>((tiled ? tall : rows) * row_size);
        if ((tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, index, in_place ? corner : tile.data(),
                                                                 wanted) < wanted)
          file.fail();
        for (std::size_t y = 0; !in_place && y < rows; ++y) {
          place_samples(tile.data() + y * row_size, std::min(wide, layout.width - left) * together, layout,
                        planes, corner + y * layout.width * layout.samples * size);
        }
      }
    }
  }
}

/// In place, from the end.
void expand_palette(TiffHandle& file, std::size_t count, std::byte* page) {
  std::array<std::uint16_t*, 3> maps{};
  if (TIFFGetField(file.get(), TIFFTAG_COLORMAP, maps.data(), &maps[1], &maps[2]) == 0)
    fail_damaged("its palette is missing");
  for (std::size_t i = count; i-- > 0;) {
    const auto index = static_cast<std::size_t>(page[i]);
    for (std::size_t c = 0; c < 3; ++c) page[3 * i + c] = static_cast<std::byte>(maps[c][index] >> 8);
  }
}

void read_converted(TiffHandle& file, const Layout& layout, std::byte* page) {
  Array<std::uint32_t> rgba({layout.height, layout.width});
  const int as_stored = field<std::uint16_t>(file.get(), TIFFTAG_ORIENTATION);
  if (TIFFReadRGBAImageOriented(file.get(), layout.width, layout.height, rgba.data(), as_stored, 1) == 0)
    file.fail();
  for (std::size_t i = 0; i < rgba.size(); ++i) std::memcpy(page + 3 * i, &rgba[i], 3);
}

/// Makes larger values brighter, as in every other format.
void invert(const Layout& layout, std::byte* page) {
  const std::size_t size = divide_up(layout.bits, 8);
  const std::uint64_t top = layout.bits < 8 ? 255 : ~std::uint64_t{0} >> (64 - layout.bits);
  for (std::size_t i = 0; i < layout.height * layout.width; ++i) {
    for (std::size_t byte = 0; byte < size; ++byte)
      page[i * layout.samples * size + byte] ^= static_cast<std::byte>(top >> (8 * byte));
  }
}

void read_page(TiffHandle& file, std::byte* page) {
  const Layout layout(file.get());
  if (layout.needs_conversion()) return read_converted(file, layout, page);
  read_samples(file, layout, page);
  if (layout.is_palette()) expand_palette(file, layout.height * layout.width, page);
  if (layout.photometric == PHOTOMETRIC_MINISWHITE && layout.format == SAMPLEFORMAT_UINT)
    invert(layout, page);
}

/// A setting in the description that ImageJ writes.
std::string imagej_setting(TIFF* tiff, const std::string& name) {
  const char* description = field<const char*>(tiff, TIFFTAG_IMAGEDESCRIPTION, "");
  if (!std::string_view(description).starts_with("ImageJ=")) return {};
  for (const std::string_view line : split(description, '\n')) {
    if (line.starts_with(name + "=")) return std::string(trimmed(line.substr(name.size() + 1)));
  }
  return {};
}

std::optional<PixelSize> calibration_of(TIFF* tiff) {
  std::string unit = imagej_setting(tiff, "unit");
  const auto across = field<float>(tiff, TIFFTAG_XRESOLUTION);
  const auto down = field<float>(tiff, TIFFTAG_YRESOLUTION, across);
  if (unit.empty() || unit.starts_with("pixel") || !(across > 0 && down > 0)) return std::nullopt;
  if (unit.starts_with("micro") || unit == "\\u00B5m" || unit == "\xB5m" || unit == "\u00B5m") unit = "um";
  return PixelSize{1.0 / down, 1.0 / across, unit};
}

/// The directories of the pages that match the first. Thumbnails are no pages.
std::vector<std::uint64_t> find_pages(TiffHandle& file, const Layout& first, const Notify& notify) {
  std::vector<std::uint64_t> pages{TIFFCurrentDirOffset(file.get())};
  const std::string promised = imagej_setting(file.get(), "images");
  std::size_t others = 0;
  while (TIFFLastDirectory(file.get()) == 0) {
    if (TIFFReadDirectory(file.get()) == 0) file.fail();
    if ((field<std::uint32_t>(file.get(), TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0) continue;
    Layout(file.get()) == first ? pages.push_back(TIFFCurrentDirOffset(file.get())) : void(++others);
  }
  if (others > 0)
    notify("left out " + counted(others, "page") + " whose size or type differs from the first");
  if (!promised.empty() && promised != std::to_string(pages.size())) {
    notify("ImageJ saved " + promised + " images, but the TIFF lists only " + std::to_string(pages.size()) +
           "; export it as BigTIFF to read them all");
  }
  return pages;
}

}  // namespace

Raster read_tiff(Source& source, const RasterRequest& request) {
  source.spool();
  const auto read = [&](std::uint64_t offset, void* out, std::size_t count) {
    return source.read(offset, out, count);
  };
  TiffHandle file({read, {}, [&] { return source.size().value_or(0); }}, "rm");
  if (TIFFIsTiled(file.get()) == 0 && TIFFGetStrileByteCount(file.get(), 0) == 0) fail_cut_off();
  const Layout layout(file.get());
  Raster raster;
  raster.type = layout.type();
  raster.height = layout.height;
  raster.width = layout.width;
  raster.channels = layout.is_palette() || layout.needs_conversion() ? 3 : layout.samples;
  raster.is_rgb = !layout.is_grey();
  raster.orientation = field<std::uint16_t>(file.get(), TIFFTAG_ORIENTATION);
  raster.calibration = calibration_of(file.get());
  const std::vector<std::uint64_t> pages = find_pages(file, layout, request.notify);
  raster.pages = pages.size();
  if (!raster.admit(request)) return raster;

  raster.pixels = Buffer(raster.byte_size());
  for (std::size_t page = 0; page < pages.size(); ++page) {
    if (TIFFSetSubDirectory(file.get(), pages[page]) == 0) file.fail();
    TiffHandle::take_complaint();
    read_page(file, raster.pixels.data() + page * (raster.pixels.size() / pages.size()));
    if (TiffHandle::take_complaint()) file.fail();
  }
  return raster;
}

}  // namespace phasor::io

#include "io/image/tiff_directory.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <mutex>

#include "core/numeric.hpp"
#include "io/bytes.hpp"

namespace phasor::io {
namespace {

// Before libtiff 4.5, handlers are global.
thread_local std::array<char, 256> last_tiff_error{};
thread_local bool has_tiff_error = false;

[[gnu::format(printf, 2, 0)]] void keep_error(const char*, const char* format, va_list arguments) {
  std::vsnprintf(last_tiff_error.data(), last_tiff_error.size(), format, arguments);
  has_tiff_error = true;
}

thread_local std::array<char, 256> first_tiff_warning{};

[[gnu::format(printf, 2, 0)]] void keep_warning(const char*, const char* format, va_list arguments) {
  constexpr auto harmless = std::to_array<std::string_view>(
      {"Old-style", "old-style", "ubsampling", "progressive mode", "exceeds expected dimensions"});
  const auto is_mentioned = [&](std::string_view words) {
    return std::string_view(format).find(words) != std::string_view::npos;
  };
  if (first_tiff_warning[0] == '\0' && std::ranges::none_of(harmless, is_mentioned))
    std::vsnprintf(first_tiff_warning.data(), first_tiff_warning.size(), format, arguments);
}

/// Spreads `count` samples of a decoded row over every stride-th sample of `out`.
void place_samples(const std::byte* in, std::size_t count, const TiffLayout& layout, std::size_t stride,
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

bool is_absent(TIFF* tiff, std::uint32_t strip) {
  return TIFFGetStrileOffset(tiff, strip) == 0 || TIFFGetStrileByteCount(tiff, strip) == 0;
}

/// Strips are read as tiles that span the width. Returns how many are absent.
std::size_t read_samples(TiffHandle& file, const TiffLayout& layout, std::size_t slice, std::byte* page) {
  TIFF* tiff = file.get();
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const std::size_t tall =
      tiled ? file.field<std::uint32_t>(TIFFTAG_TILELENGTH)
            : std::min<std::size_t>(layout.height, file.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP));
  const std::size_t wide = tiled ? file.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : layout.width;
  if (tall == 0 || wide == 0) fail_damaged("its tiles have no size");
  const std::size_t planes =
      file.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? layout.samples : 1;
  const std::size_t together = layout.samples / planes;
  const std::size_t row_size = divide_up(wide * together * layout.bits, 8);
  const std::size_t size = divide_up(layout.bits, 8);
  const bool in_place = !tiled && planes == 1 && layout.bits % 8 == 0;
  // A tile can hold several slices, and is decoded up to the end of the one that is wanted.
  const std::size_t deep = tiled ? std::max(file.field<std::uint32_t>(TIFFTAG_TILEDEPTH), 1U) : 1;
  const std::size_t skipped = checked_size({slice % deep, tall, row_size});
  Buffer tile(in_place ? 0 : checked_size({slice % deep + 1, tall, row_size}));

  std::size_t absent = 0;
  for (std::size_t plane = 0; plane < planes; ++plane) {
    std::uint32_t index =
        tiled ? TIFFComputeTile(tiff, 0, 0, slice, plane) : TIFFComputeStrip(tiff, 0, plane);
    for (std::size_t top = 0; top < layout.height; top += tall) {
      for (std::size_t left = 0; left < layout.width; left += wide, ++index) {
        const std::size_t rows = std::min(tall, layout.height - top);
        std::byte* corner = page + ((top * layout.width + left) * layout.samples + plane) * size;
        const auto wanted = static_cast<tmsize_t>((tiled ? tall : rows) * row_size);
        std::byte* target = in_place ? corner : tile.data() + skipped;
        if (is_absent(tiff, index)) {
          std::memset(target, 0, wanted);
          ++absent;
        } else if (deep > 1) {
          file.read_deep_tile(index, tile.data(), tile.size());
        } else if ((tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, index, target, wanted) <
                   wanted) {
          file.fail();
        }
        for (std::size_t y = 0; !in_place && y < rows; ++y) {
          place_samples(target + y * row_size, std::min(wide, layout.width - left) * together, layout, planes,
                        corner + y * layout.width * layout.samples * size);
        }
      }
    }
  }
  return absent;
}

/// In place, from the end.
void expand_palette(TiffHandle& file, const TiffLayout& layout, std::byte* page) {
  std::array<std::uint16_t*, 3> maps{};
  if (TIFFGetField(file.get(), TIFFTAG_COLORMAP, maps.data(), &maps[1], &maps[2]) == 0)
    fail_damaged("its palette is missing");
  // Some old programs store 8-bit colours where the standard has 16.
  const auto is_deep = [&](const std::uint16_t* map) {
    return *std::max_element(map, map + (1 << layout.bits)) > 255;
  };
  const int shift = std::ranges::any_of(maps, is_deep) ? 8 : 0;
  for (std::size_t i = layout.height * layout.width; i-- > 0;) {
    const auto index = static_cast<std::size_t>(page[i]);
    for (std::size_t c = 0; c < 3; ++c) page[3 * i + c] = static_cast<std::byte>(maps[c][index] >> shift);
  }
}

void read_converted(TiffHandle& file, const TiffLayout& layout, std::byte* page) {
  const std::uint32_t parts =
      (TIFFIsTiled(file.get()) != 0 ? TIFFNumberOfTiles : TIFFNumberOfStrips)(file.get());
  for (std::uint32_t part = 0; part < parts; ++part) {
    if (is_absent(file.get(), part)) fail_cut_off();
  }
  Array<std::uint32_t> rgba({layout.height, layout.width});
  if (TIFFReadRGBAImageOriented(file.get(), layout.width, layout.height, rgba.data(), layout.orientation,
                                1) == 0)
    file.fail();
  for (std::size_t i = 0; i < rgba.size(); ++i) std::memcpy(page + 3 * i, &rgba[i], 3);
}

/// Makes larger values brighter, as in every other format.
void invert(const TiffLayout& layout, std::byte* page) {
  const std::size_t size = divide_up(layout.bits, 8);
  const std::uint64_t top = layout.bits < 8 ? 255 : ~std::uint64_t{0} >> (64 - layout.bits);
  for (std::size_t i = 0; i < layout.height * layout.width; ++i) {
    for (std::size_t byte = 0; byte < size; ++byte)
      page[i * layout.samples * size + byte] ^= static_cast<std::byte>(top >> (8 * byte));
  }
}

ElementType sample_type(const TiffLayout& layout) {
  const bool is_unsigned = layout.format == SAMPLEFORMAT_UINT || layout.format == SAMPLEFORMAT_VOID;
  const char* family = is_unsigned                                   ? "uint"
                       : layout.format == SAMPLEFORMAT_INT           ? "int"
                       : layout.format == SAMPLEFORMAT_IEEEFP        ? "float"
                       : layout.format == SAMPLEFORMAT_COMPLEXIEEEFP ? "complex"
                                                                     : "";
  const std::size_t held = is_unsigned && layout.bits < 16 ? divide_up(layout.bits, 8) * 8 : layout.bits;
  const auto named = element_type_named(family + std::to_string(held));
  if (named && (!layout.needs_conversion() || layout.bits <= 8)) return *named;
  throw Error(
      ErrorKind::input,
      "this TIFF's " + std::to_string(layout.bits) +
          "-bit samples cannot be read at full depth; save it again as grey or RGB of 8, 16 or 32 bits");
}

}  // namespace

TiffHandle::TiffHandle(Source& source) : source_(source) {
  source.spool();
  static std::once_flag handlers;
  std::call_once(handlers, [] {
    TIFFSetErrorHandler(keep_error);
    TIFFSetWarningHandler(keep_warning);
  });
  last_tiff_error[0] = '\0';
  // "c" keeps libtiff from cutting a large strip into reads of 8 KiB.
  tiff_ = TIFFClientOpen(
      "TIFF", "rmc", this, read, [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; }, seek,
      [](thandle_t) { return 0; },
      [](thandle_t self) -> toff_t { return static_cast<TiffHandle*>(self)->source_.size().value_or(0); },
      nullptr, nullptr);
  if (tiff_ == nullptr) fail();
}

TiffHandle::~TiffHandle() { TIFFClose(tiff_); }

std::string_view TiffHandle::private_field(ttag_t tag, std::initializer_list<TIFFDataType> types) const {
  const TIFFField* known = TIFFFindField(tiff_, tag, TIFF_ANY);
  if (known == nullptr || TIFFFieldReadCount(known) != TIFF_VARIABLE2 ||
      std::ranges::count(types, TIFFFieldDataType(known)) == 0)
    return {};
  std::uint32_t count = 0;
  const char* bytes = nullptr;
  if (TIFFGetField(tiff_, tag, &count, &bytes) == 0) return {};
  return {bytes, std::size_t{count} * TIFFDataWidth(TIFFFieldDataType(known))};
}

void TiffHandle::read_deep_tile(std::uint32_t tile, std::byte* out, std::size_t size) {
  const std::uint64_t offset = TIFFGetStrileOffset(tiff_, tile);
  const std::uint64_t stored_size = TIFFGetStrileByteCount(tiff_, tile);
  if (stored_size > source_.ready(offset, 0)) fail_cut_off();
  Buffer stored(stored_size);
  source_.read(offset, stored.data(), stored_size);
  if (TIFFReadFromUserBuffer(tiff_, tile, stored.data(), static_cast<tmsize_t>(stored_size), out,
                             static_cast<tmsize_t>(size)) == 0)
    fail();
}

bool TiffHandle::take_error() { return std::exchange(has_tiff_error, false); }

std::string TiffHandle::take_warning() { return std::exchange(first_tiff_warning, {}).data(); }

void TiffHandle::fail() const {
  if (failure_) std::rethrow_exception(failure_);
  throw Error(ErrorKind::input,
              std::string("the TIFF is damaged, cut off, or a variant that cannot be read (") +
                  last_tiff_error.data() + "); save or copy it again");
}

tmsize_t TiffHandle::read(thandle_t self, void* bytes, tmsize_t count) {
  auto& handle = *static_cast<TiffHandle*>(self);
  try {
    const std::size_t moved = handle.source_.read(handle.position_, bytes, count);
    handle.position_ += moved;
    return static_cast<tmsize_t>(moved);
  } catch (...) {
    handle.failure_ = std::current_exception();
    return -1;
  }
}

toff_t TiffHandle::seek(thandle_t self, toff_t offset, int whence) {
  auto& handle = *static_cast<TiffHandle*>(self);
  return handle.position_ = offset + (whence == SEEK_CUR   ? handle.position_
                                      : whence == SEEK_END ? handle.source_.size().value_or(0)
                                                           : 0);
}

TiffLayout::TiffLayout(const TiffHandle& file, bool for_display)
    : height(file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH)),
      width(file.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH)),
      depth(std::max(file.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH), 1U)),
      samples(file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
      bits(file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)),
      format(file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT)),
      photometric(file.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)),
      orientation(file.field<std::uint16_t>(TIFFTAG_ORIENTATION)) {
  if (photometric == PHOTOMETRIC_YCBCR &&
      file.field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG) {
    TIFFSetField(file.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    photometric = PHOTOMETRIC_RGB;
  }
  if (for_display && (photometric == PHOTOMETRIC_PALETTE || photometric == PHOTOMETRIC_MINISWHITE))
    photometric = PHOTOMETRIC_MINISBLACK;
}

Raster TiffLayout::decoded() const {
  Raster raster;
  raster.type = sample_type(*this);
  raster.height = height;
  raster.width = width;
  raster.channels = is_palette() || needs_conversion() ? 3 : samples;
  raster.meaning = is_grey() && samples > 2 ? ChannelMeaning::grey_samples : ChannelMeaning::colours;
  raster.orientation = orientation;
  if (bits > 8 && bits < 16) raster.white = (1 << bits) - 1;
  return raster;
}

std::size_t read_tiff_directory(TiffHandle& file, const TiffLayout& layout, std::size_t slice,
                                std::byte* out) {
  if (layout.needs_conversion()) {
    read_converted(file, layout, out);
    return 0;
  }
  const std::size_t absent = read_samples(file, layout, slice, out);
  if (layout.is_palette()) expand_palette(file, layout, out);
  if (layout.photometric == PHOTOMETRIC_MINISWHITE && layout.format == SAMPLEFORMAT_UINT) invert(layout, out);
  return absent;
}

}  // namespace phasor::io

#include "io/bytes.hpp"
#include "io/image/tiff_handle.hpp"
#include "phasor/io/image.hpp"

namespace phasor::io {
namespace {

int sample_format(ElementType type) {
  if (is_complex(type)) return SAMPLEFORMAT_COMPLEXIEEEFP;
  if (!is_integer(type)) return SAMPLEFORMAT_IEEEFP;
  return name_of(type).starts_with("int") ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

void write_page(TiffHandle& file, const ArrayView& pixels, std::size_t page) {
  TIFF* tiff = file.get();
  const auto height = static_cast<std::uint32_t>(pixels.shape[1]);
  const auto channels = static_cast<int>(pixels.shape[3]);
  const std::size_t row_size = pixels.shape[2] * channels * size_of(pixels.type);
  const auto strip_rows = static_cast<std::uint32_t>(1 + (1 << 20) / row_size);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, height);
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(pixels.shape[2]));
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, channels);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * size_of(pixels.type)));
  TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, sample_format(pixels.type));
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, channels >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, std::min(strip_rows, height));
  const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
  if (channels % 2 == 0) TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha);

  // libtiff does not write to a raw strip, though it takes no const pointer.
  auto* rows = const_cast<std::byte*>(static_cast<const std::byte*>(pixels.data)) + page * height * row_size;
  for (std::uint32_t top = 0; top < height; top += strip_rows) {
    const auto size = static_cast<tmsize_t>(std::min(strip_rows, height - top) * row_size);
    if (TIFFWriteRawStrip(tiff, top / strip_rows, rows + top * row_size, size) < 0) file.fail();
  }
  if (TIFFWriteDirectory(tiff) == 0) file.fail();
}

}  // namespace

void write_tiff(Sink& sink, const ArrayView& pixels) {
  if (std::max(pixels.shape[1], pixels.shape[2]) > UINT32_MAX)
    throw Error(ErrorKind::input, "is too large for TIFF; write NPY");
  // libtiff reads back the links between pages, which a pipe or a redirection does not allow.
  std::optional<Sink> scratch;
  if (!sink.is_readable()) scratch.emplace(Sink::scratch());
  Sink& target = scratch ? *scratch : sink;
  {
    const auto read = [&](std::uint64_t offset, void* out, std::size_t count) {
      return target.read(offset, out, count);
    };
    const auto write = [&](std::uint64_t offset, void* bytes, std::size_t count) {
      target.write_at(offset, {static_cast<const char*>(bytes), count});
      return count;
    };
    const bool needs_bigtiff = pixels.size() * size_of(pixels.type) + 512 * pixels.shape[0] > 0xF0000000;
    TiffHandle file({read, write, [&] { return target.size(); }}, needs_bigtiff ? "w8" : "w");
    for (std::size_t page = 0; page < pixels.shape[0]; ++page) write_page(file, pixels, page);
  }
  if (scratch) scratch->copy_to(sink);
}

}  // namespace phasor::io

#include <array>
#include <cstdio>

// jpeglib.h needs <cstdio> before it, and jerror.h needs jpeglib.h.
#include <jpeglib.h>

#include <jerror.h>

#include "io/bytes.hpp"
#include "io/image/raster.hpp"

namespace phasor::io {
namespace {

constexpr int exif_marker = JPEG_APP0 + 1;

[[noreturn]] void throw_error(j_common_ptr codec) {
  const int code = codec->err->msg_code;
  if (code == JWRN_JPEG_EOF) fail_cut_off();
  if (code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
  std::array<char, JMSG_LENGTH_MAX> text{};
  codec->err->format_message(codec, text.data());
  if (code == JERR_BAD_PRECISION || code == JERR_SOF_UNSUPPORTED) {
    throw Error(ErrorKind::input,
                std::string("this kind of JPEG cannot be read (") + text.data() + "); convert it to TIFF");
  }
  fail_damaged(text.data());
}

/// libjpeg only warns when it makes up pixels.
void throw_if_lossy(j_common_ptr codec, int level) {
  const int code = codec->err->msg_code;
  const bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                        code == JWRN_NOT_SEQUENTIAL;
  if (level < 0 && !harmless) throw_error(codec);
}

struct Decoder {
  Decoder() {
    codec.err = jpeg_std_error(&errors);
    errors.error_exit = throw_error;
    errors.emit_message = throw_if_lossy;
    jpeg_create_decompress(&codec);
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { jpeg_destroy_decompress(&codec); }

  jpeg_error_mgr errors{};
  jpeg_decompress_struct codec{};
};

/// JFIF's resolution goes before EXIF's.
Exif metadata_of(const jpeg_decompress_struct& codec) {
  Exif facts;
  for (jpeg_saved_marker_ptr marker = codec.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view body(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (!body.starts_with("Exif")) continue;
    facts = parse_exif(body);
    break;
  }
  if (codec.density_unit != 1 && codec.density_unit != 2) return facts;
  const DotsPer unit = codec.density_unit == 1 ? DotsPer::inch : DotsPer::centimetre;
  if (auto stated = from_resolution(codec.X_density, codec.Y_density, unit))
    facts.calibration = std::move(stated);
  return facts;
}

/// Adobe's programs, which write nearly all CMYK JPEGs, store the inks inverted.
void inks_to_rgb(const JSAMPLE* inks, std::size_t width, bool inverted, JSAMPLE* rgb) {
  const auto light = [inverted](JSAMPLE ink) { return inverted ? ink : 255 - ink; };
  for (std::size_t x = 0; x < width; ++x) {
    for (std::size_t c = 0; c < 3; ++c)
      rgb[3 * x + c] = static_cast<JSAMPLE>((light(inks[4 * x + c]) * light(inks[4 * x + 3]) + 127) / 255);
  }
}

}  // namespace

Raster read_jpeg(Source& source, const RasterRequest& request) {
  const Buffer file = source.take();
  Decoder decoder;
  jpeg_decompress_struct& codec = decoder.codec;
  jpeg_mem_src(&codec, reinterpret_cast<const unsigned char*>(file.data()), file.size());
  jpeg_save_markers(&codec, exif_marker, 0xFFFF);
  jpeg_read_header(&codec, TRUE);
  if (codec.num_components == 2 || codec.num_components > 4) fail_damaged("a JPEG has 1, 3 or 4 channels");
  if (request.luma && codec.jpeg_color_space == JCS_YCbCr) codec.out_color_space = JCS_GRAYSCALE;

  Raster raster;
  raster.height = codec.image_height;
  raster.width = codec.image_width;
  raster.channels = codec.out_color_space == JCS_GRAYSCALE ? 1 : 3;
  const Exif facts = metadata_of(codec);
  raster.orientation = facts.orientation;
  raster.calibration = facts.calibration;
  if (!raster.admit(request)) return raster;
  // Huffman coding spends at least a bit on each block of 8x8.
  if (codec.arith_code == 0 && raster.height * raster.width / 64 / 8 > file.size()) fail_cut_off();
  if (jpeg_has_multiple_scans(&codec) != 0) {
    require_memory(static_cast<double>(raster.height * raster.width) * 2 * codec.num_components +
                   static_cast<double>(raster.byte_size()));
  } else {
    raster.prefault_working_memory(request);
  }

  raster.pixels = Buffer(raster.byte_size());
  jpeg_start_decompress(&codec);
  std::vector<JSAMPLE> inks(codec.out_color_space == JCS_CMYK ? 4 * raster.width : 0);
  for (std::size_t y = 0; y < raster.height; ++y) {
    JSAMPLE* row = reinterpret_cast<JSAMPLE*>(raster.pixels.data()) + y * raster.width * raster.channels;
    JSAMPLE* target = inks.empty() ? row : inks.data();
    jpeg_read_scanlines(&codec, &target, 1);
    if (!inks.empty()) inks_to_rgb(inks.data(), raster.width, codec.saw_Adobe_marker != 0, row);
  }
  return raster;
}

}  // namespace phasor::io

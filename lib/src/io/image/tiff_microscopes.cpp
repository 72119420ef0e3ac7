// The makers of microscopes leave a TIFF's resolution at that of a printer, and keep the size of a pixel in
// tags of their own. None publishes a standard; the layouts are those that tifffile and RosettaSciIO read.
#include <array>
#include <bit>
#include <cmath>

#include "io/bytes.hpp"
#include "io/image/tiff_directory.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

enum MakerTag : ttag_t {
  olympus_sis_tag = 33560,
  zeiss_sem_tag = 34118,
  zeiss_lsm_tag = 34412,
  fei_sfeg_tag = 34680,
  fei_helios_tag = 34682,
  fei_xml_tag = 34683,
  tvips_tag = 37706,
  tescan_tag = 50431,
  fibics_tag = 51023,
  gatan_x_unit_tag = 65003,
  gatan_y_unit_tag = 65004,
  gatan_x_scale_tag = 65009,
  gatan_y_scale_tag = 65010,
};

/// What follows the '=' on the first line that starts with `key`.
std::string_view keyed_value(std::string_view text, std::string_view key) {
  for (std::size_t at = 0; (at = text.find(key, at)) != std::string_view::npos; ++at) {
    const std::string_view rest = text.substr(at + key.size());
    const std::string_view line = trimmed(rest.substr(0, rest.find_first_of("\r\n")));
    if ((at == 0 || text[at - 1] < ' ') && line.starts_with('=')) return trimmed(line.substr(1));
  }
  return {};
}

/// 0 unless the unit is a length.
double in_metres(std::string_view number, std::string_view unit) {
  return leading_number<double>(trimmed(number)) * metres_in(trimmed(unit)).value_or(0);
}

/// Of <name unit="nm">2.5</name>.
double xml_metres(std::string_view xml, const std::string& name) {
  const std::string_view element = text_between(xml, "<" + name + " ", "</");
  return in_metres(text_between(element, ">", "<"), text_between(element, "=\"", "\""));
}

double little_double(std::string_view bytes, std::size_t at) {
  return std::bit_cast<double>(little(bytes, at, 8));
}

/// Each maker's function gives the width and height of a pixel in metres, or zeros. A height of 0 is the
/// width.
class MakerTags {
 public:
  using Metres = std::pair<double, double>;

  MakerTags(const TiffHandle& file, Source& source)
      : file_(file), source_(source), width_(file.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH)) {}

  std::string_view bytes(ttag_t tag) const {
    return file_.private_field(tag, {TIFF_ASCII, TIFF_BYTE, TIFF_UNDEFINED});
  }

  /// Thermo Fisher's scanning microscopes. Their navigation camera gives only its field of view.
  Metres fei() const {
    const std::string_view text = bytes(fei_helios_tag).empty() ? bytes(fei_sfeg_tag) : bytes(fei_helios_tag);
    const Metres size = keyed_pair(text, "PixelWidth", "PixelHeight");
    return size.first > 0 ? size : Metres{leading_number<double>(keyed_value(text, "HFW")) / width_, 0};
  }

  /// Thermo Fisher's Phenom, and its newer programs.
  Metres fei_xml() const {
    const std::string_view xml = bytes(fei_xml_tag);
    const std::string_view size = text_between(xml, "<PixelSize>", "</PixelSize>");
    if (!size.empty()) return {xml_metres(size, "X"), xml_metres(size, "Y")};
    return {xml_metres(xml, "pixelWidth"), xml_metres(xml, "pixelHeight")};
  }

  /// SmartSEM's plain "Pixel Size" can be that of the screen and not of the file, so it comes last.
  Metres zeiss() const {
    const std::string_view text = bytes(zeiss_sem_tag);
    const auto length = [&](std::string_view key) {
      const std::string_view value = keyed_value(text, key);
      return in_metres(value, text_between(value, " ", " "));
    };
    // The fourth of the bare numbers at the start is the pixel of a screen of this width.
    constexpr double screen_width = 1024;
    std::vector<std::string_view> lines = split(text, '\n');
    std::erase_if(lines, [](std::string_view line) { return trimmed(line).empty(); });
    const double on_screen = lines.size() > 3 ? leading_number<double>(trimmed(lines[3])) : 0;
    for (const double size : {length("Image Pixel Size"), length("Width") / width_,
                              on_screen * screen_width / width_, length("Pixel Size")}) {
      if (size > 0) return {size, 0};
    }
    return {};
  }

  /// Zeiss's Atlas.
  Metres fibics() const { return {xml_metres(bytes(fibics_tag), "FOV_X") / width_, 0}; }

  Metres tescan() const { return keyed_pair(bytes(tescan_tag), "PixelSizeX", "PixelSizeY"); }

  Metres hitachi() const {
    const std::string_view settings = text_between(description(), "[SemImageFile]", "\n[");
    return {in_metres(keyed_value(settings, "PixelSize"), "nm"), 0};
  }

  /// SightX gives the resolution of the camera, and the magnification unless the picture is of a diffraction
  /// pattern.
  Metres jeol() const {
    const std::string_view optics =
        text_between(description(), "<ImageFormingSystem>", "</ImageFormingSystem>");
    if (text_between(optics, "<ModeString>", "<") != "MAG" ||
        text_between(description(), "<EosMode>", "<") != "eosTEM")
      return {};
    const bool is_inch = file_.field<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT) == RESUNIT_INCH;
    const double unit = in_metres("1", is_inch ? "in" : "cm") /
                        leading_number<double>(text_between(optics, "<SelectorValue>", "<"));
    return {unit / file_.field<float>(TIFFTAG_XRESOLUTION), unit / file_.field<float>(TIFFTAG_YRESOLUTION)};
  }

  /// DigitalMicrograph.
  Metres gatan() const {
    const auto length = [&](ttag_t scale_tag, ttag_t unit_tag) {
      const std::string_view scale = file_.private_field(scale_tag, {TIFF_DOUBLE});
      const std::string_view unit = bytes(unit_tag);
      return scale.empty() ? 0
                           : little_double(scale, 0) * metres_in(unit.substr(0, unit.find('\0'))).value_or(0);
    };
    return {length(gatan_x_scale_tag, gatan_x_unit_tag), length(gatan_y_scale_tag, gatan_y_unit_tag)};
  }

  Metres tvips() const {
    enum Field { size_at = 2968, magic_at = 6308, end = 6312 };
    const std::string header = pointed_at(tvips_tag, end);
    if (header.size() < end || !has_at(header, magic_at, "\xAA\xAA\xAA\xAA")) return {};
    const auto metres = [&](std::size_t at) {
      return std::bit_cast<float>(static_cast<std::uint32_t>(little(header, at, 4))) * 1e-9;
    };
    return {metres(size_at), metres(size_at + 4)};
  }

  /// Olympus's analySIS and iTEM, which many transmission microscopes have. A list of 8-byte entries leads to
  /// a record.
  Metres olympus() const {
    enum Field {
      count_at = 58,
      list_at = 60,
      entry_size = 8,
      exponent_at = 10,
      size_at = 12,
      record_size = 28
    };
    constexpr std::size_t longest_list = 64;
    const std::string header = pointed_at(olympus_sis_tag, list_at + longest_list * entry_size);
    if (header.size() < list_at || !header.starts_with("SIS0")) return {};
    const std::size_t end =
        std::min<std::size_t>(header.size(), list_at + entry_size * little(header, count_at, 2));
    for (std::size_t at = list_at; at + entry_size <= end; at += entry_size) {
      const std::string record = source_.peek(little(header, at + 4, 4), record_size);
      if (little(header, at, 2) != 1 || record.size() < record_size) continue;
      const double unit = std::pow(10.0, static_cast<std::int16_t>(little(record, exponent_at, 2)));
      return {little_double(record, size_at) * unit, little_double(record, size_at + 8) * unit};
    }
    return {};
  }

 private:
  std::string_view description() const { return file_.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, ""); }

  static Metres keyed_pair(std::string_view text, std::string_view x, std::string_view y) {
    return {leading_number<double>(keyed_value(text, x)), leading_number<double>(keyed_value(text, y))};
  }

  /// A structure that is in the tag, or at the offset that the tag holds.
  std::string pointed_at(ttag_t tag, std::size_t size) const {
    const std::string_view offset = file_.private_field(tag, {TIFF_LONG});
    return offset.size() == 4 ? source_.peek(little(offset, 0, 4), size) : std::string(bytes(tag));
  }

  const TiffHandle& file_;
  Source& source_;
  double width_;
};

std::optional<Calibration> in_micrometres(MakerTags::Metres size) {
  return from_lengths(converted_length(size.first, "m", "um"), "um",
                      converted_length(size.second > 0 ? size.second : size.first, "m", "um"), "um");
}

/// Zeiss's confocal microscopes.
MicroscopeTags read_lsm_header(std::string_view header) {
  enum Field { slices_at = 16, frames_at = 24, voxel_at = 40, interval_at = 112, end = 120 };
  if (header.size() < end) return {};
  return {in_micrometres({little_double(header, voxel_at), little_double(header, voxel_at + 8)}),
          {.frames = little(header, frames_at, 4),
           .slices = little(header, slices_at, 4),
           .spacing = converted_length(little_double(header, voxel_at + 16), "m", "um"),
           .interval_s = little_double(header, interval_at)}};
}

}  // namespace

MicroscopeTags read_microscope_tags(const TiffHandle& file, Source& source) {
  const MakerTags tags(file, source);
  for (const auto maker :
       {&MakerTags::fei, &MakerTags::fei_xml, &MakerTags::zeiss, &MakerTags::fibics, &MakerTags::tescan,
        &MakerTags::hitachi, &MakerTags::jeol, &MakerTags::gatan, &MakerTags::tvips, &MakerTags::olympus}) {
    if (auto calibration = in_micrometres((tags.*maker)())) return {std::move(calibration)};
  }
  return read_lsm_header(tags.bytes(zeiss_lsm_tag));
}

}  // namespace phasor::io

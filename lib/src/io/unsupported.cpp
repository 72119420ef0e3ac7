#include "io/unsupported.hpp"

#include <array>

#include "io/bytes.hpp"

namespace phasor::io {
namespace {

struct Unsupported {
  std::size_t offset;
  std::string_view signature;
  const char* name;
  /// FILE stands for the input.
  const char* command;
};

using namespace std::string_view_literals;

constexpr const char* convert_audio = "ffmpeg -i FILE out.wav";
constexpr const char* convert_microscopy = "bfconvert FILE out.ome.tif";
constexpr const char* convert_image = "convert FILE out.png";

constexpr auto unsupported_formats = std::to_array<Unsupported>({
    {4, "ftyphei", "HEIC", convert_image},
    {4, "ftypmif1", "HEIC", convert_image},
    {4, "ftypavi", "AVIF", convert_image},
    {0, ".SoX", "SoX's own format", "sox FILE out.wav (in a pipe, use -t wav - instead of -p)"},
    {0, "FLV\x01", "Flash video", convert_audio},
    {0, "\0\0\1\xBA"sv, "an MPEG program stream", convert_audio},
    {0, "TTA1\x01", "True Audio", convert_audio},
    {0, "DSD \x1C", "DSD audio", convert_audio},
    {0, "FRM8\0"sv, "DSD audio", convert_audio},
    {0, "ZISRAWFILE", "Zeiss CZI", convert_microscopy},
    {0, "\xDA\xCE\xBE\x0A", "Nikon ND2", convert_microscopy},
    {4, "JXL ", "JPEG XL", "djxl FILE out.png"},
    {0, "\xFF\x0A", "JPEG XL", "djxl FILE out.png"},
    {4, "jP  ", "JPEG 2000", convert_image},
    {0, "\x76\x2F\x31\x01", "OpenEXR",
     "convert FILE -define quantum:format=floating-point -depth 32 out.tif"},
    {0, "8BPS", "a Photoshop document", "convert FILE -flatten out.png"},
    {0, "SIMPLE  =", "FITS", "convert FILE out.tif"},
    {128, "DICM", "DICOM", convert_image},
    {0, "%PDF", "PDF", "pdftoppm -png FILE out"},
    {0, "<svg", "SVG", convert_image},
    {0, "\x89HDF", "HDF5", "h5dump -d DATASET -b LE -o out.bin FILE, then read that as a headerless array"},
    {0, "MATLAB", "a MATLAB file", "writematrix(x, 'out.csv') in MATLAB"},
    {0, "\x1F\x8B", "gzip", "gunzip -c FILE | phasor COMMAND -"},
    {4, "1AY&SY", "bzip2", "bzip2 -dc FILE | phasor COMMAND -"},
    {0, "\x04\x22\x4D\x18", "LZ4", "lz4 -dc FILE | phasor COMMAND -"},
    {0, "LZIP\x01", "lzip", "lzip -dc FILE | phasor COMMAND -"},
    {0, "7z\xBC\xAF", "a 7-Zip archive", "7z x FILE"},
    {0, "Rar!\x1A", "a RAR archive", "unrar x FILE"},
    {257, "ustar\0"sv, "a tar archive", "tar -xf FILE"},
    {257, "ustar  \0"sv, "a tar archive", "tar -xf FILE"},
    {0, "\x28\xB5\x2F\xFD", "Zstandard", "zstd -dc FILE | phasor COMMAND -"},
    {0,
     "\xFD"
     "7zXZ",
     "xz", "xz -dc FILE | phasor COMMAND -"},
    {0, "\xD0\xCF\x11\xE0", "an Excel workbook", "libreoffice --headless --convert-to csv FILE"},
});

/// Safe to paste into a shell.
std::string shell_word(const std::string& path) {
  if (path == "-") return "FILE";
  std::string word = path.starts_with('-') ? "'./" : "'";
  for (const char c : path) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

[[noreturn]] void fail_unsupported(const std::string& name, std::string command, const std::string& path) {
  if (const std::size_t at = command.find("FILE"); at != std::string::npos)
    command.replace(at, 4, shell_word(path));
  throw Error(ErrorKind::input, "is " + name + ", which phasor does not read; convert it: " + command);
}

}  // namespace

void reject_unsupported(Source& source, const std::string& path) {
  const std::string head = source.peek(0, 272);
  for (const Unsupported& format : unsupported_formats) {
    if (has_at(head, format.offset, format.signature)) fail_unsupported(format.name, format.command, path);
  }
  // A transport stream has only a byte at the start of each packet, and begins with a table of a low number.
  constexpr std::size_t packet_size = 188;
  if (head.starts_with("G@\0"sv) || head.starts_with("G@\x11")) {
    if (has_at(head, packet_size, "G")) fail_unsupported("an MPEG transport stream", convert_audio, path);
  }
  if (!head.starts_with("PK\x03\x04")) return;
  if (head.find(".npy") != std::string::npos) fail_unsupported("an NPZ archive", "unzip FILE", path);
  const bool workbook = head.find(".xml") != std::string::npos ||
                        head.find("opendocument") != std::string::npos ||
                        head.find("_rels") != std::string::npos;
  workbook
      ? fail_unsupported("a spreadsheet (XLSX or ODS)", "libreoffice --headless --convert-to csv FILE", path)
      : fail_unsupported("a ZIP archive", "unzip FILE", path);
}

}  // namespace phasor::io

#include "io/formats.hpp"

#include <array>

#include "io/bytes.hpp"
#include "io/npy/npy.hpp"
#include "io/table/table_file.hpp"
#include "io/text/c_header.hpp"
#include "io/text/text_file.hpp"

namespace phasor::io {
namespace {

using namespace std::string_view_literals;

/// Asks for no more bytes than it needs, since a live stream may not have them yet.
bool begins(Source& source, std::initializer_list<std::string_view> signatures) {
  return std::ranges::any_of(
      signatures, [&](std::string_view signature) { return source.peek(0, signature.size()) == signature; });
}

/// libsndfile's remaining containers. Left to guess for itself, it would take text and raw samples for some.
bool is_other_audio(Source& source) {
  const std::string head = source.peek(0, 64);
  const bool is_iff = head.starts_with("FORM") &&
                      (has_at(head, 8, "AIF") || has_at(head, 8, "8SVX") || has_at(head, 8, "16SV"));
  const bool is_matlab =
      has_at(head, 20, "samplerate\0"sv) || head.starts_with("MATLAB 5.0 MAT-file, written by libsndfile");
  const bool is_htk =
      has_at(head, 8, "\0\2\0\0"sv) && (source.spool(), source.size() == 12 + 2 * big(head, 0, 4));
  const bool is_mpc = head.size() == 64 && head.starts_with("\1\4") &&
                      std::all_of(&head[2], &head[18], [](char c) { return c >= ' ' && c <= '~'; });
  const bool is_ircam = (head.starts_with("\x64\xA3") && has_at(head, 3, "\0"sv)) ||
                        (head.starts_with('\0') && has_at(head, 2, "\xA3\x64"));
  const bool is_midi_dump = head.starts_with("\xF0\x7E") && has_at(head, 3, "\1");
  return is_iff || is_matlab || is_htk || is_mpc || is_ircam || is_midi_dump ||
         begins(source, {"caff\0"sv, "riff.\x91", ".snd", "dns.", "NIST_1A", "Creative Voice File", " paf",
                         "fap ", "PVF1\n", "2BIT", "ALawSoundFile", "Extended Instrument"});
}

Data read_npy_data(Source& source, const ReadOptions& options) {
  Data data;
  data.values = read_npy(source, options);
  return data;
}

template <auto open>
Raster read_whole_stack(Source& source, const RasterRequest& request) {
  return open(source, request.listener)->read_all(request);
}

/// Formats with a signature.
constexpr std::array<InputFormat, 16> signed_formats{{
    {.name = "wav", .matches = is_wav, .open_audio = open_wav},
    {.name = "npy",
     .matches = [](Source& s) { return begins(s, {"\x93NUMPY"}); },
     .read_array = read_npy_data},
    {.name = "c", .matches = is_own_c_header, .read_array = read_c_header},
    {.name = "png", .matches = [](Source& s) { return begins(s, {"\x89PNG"}); }, .read_image = read_png},
    {.name = "jpeg",
     .matches = [](Source& s) { return begins(s, {"\xFF\xD8\xFF"}); },
     .read_image = read_jpeg},
    {.name = "tiff",
     .matches =
         [](Source& s) {
           return begins(s, {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv});
         },
     .read_image = read_whole_stack<open_tiff>,
     .open_stack = open_tiff},
    {.name = "gif",
     .matches =
         [](Source& s) {
           return begins(s, {"GIF87a", "GIF89a"});
         },
     .read_image = read_gif},
    {.name = "hdr",
     .matches =
         [](Source& s) {
           return begins(s, {"#?RADIANCE", "#?RGBE"});
         },
     .read_image = read_hdr},
    {.name = "bmp", .matches = is_bmp, .read_image = read_bmp},
    {.name = "netpbm", .matches = is_netpbm, .read_image = read_netpbm},
    {.name = "flac",
     .matches = [](Source& s) { return s.peek(skip_id3(s), 4) == "fLaC"; },
     .open_audio = open_flac},
    {.name = "ogg", .matches = is_ogg_audio, .open_audio = open_ogg},
    {.name = "webp",
     .matches = [](Source& s) { return begins(s, {"RIFF"}) && s.peek(8, 4) == "WEBP"; },
     .read_image = read_webp},
    {.name = "mrc", .matches = is_mrc, .read_image = read_whole_stack<open_mrc>, .open_stack = open_mrc},
    // UTF-16's byte-order mark looks like the start of a frame.
    {.name = "mp3",
     .matches = [](Source& s) { return is_mpeg_audio(s) && !is_text(s.peek(0, 256)); },
     .open_audio = open_mpeg},
    {.name = "audio", .matches = is_other_audio, .open_audio = open_other_audio},
}};

/// Formats that are tried once the unsupported ones are ruled out: HEIC has MP4's signature, and text and TGA
/// have none.
constexpr std::array<InputFormat, 3> loose_formats{{
    {.name = "audio", .matches = is_ffmpeg_audio, .open_audio = open_ffmpeg_audio},
    {.name = "csv", .matches = [](Source& s) { return is_text(s.peek(0, 4096)); }, .open_table = open_table},
    {.name = "tga", .matches = is_tga, .read_image = read_tga},
}};

struct Unsupported {
  std::size_t offset;
  std::string_view signature;
  const char* name;
  /// FILE stands for the input.
  const char* command;
};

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

/// Throws if the source is in a format that is known but not read, naming a command that converts `path`.
void reject_unsupported(Source& source, const std::string& path) {
  constexpr std::size_t past_all_signatures = 272;
  const std::string head = source.peek(0, past_all_signatures);
  for (const Unsupported& format : unsupported_formats) {
    if (has_at(head, format.offset, format.signature)) fail_unsupported(format.name, format.command, path);
  }
  // A transport stream has only a byte at the start of each packet, and begins with a table of a low number.
  constexpr std::size_t packet_size = 188;
  if ((head.starts_with("G@\0"sv) || head.starts_with("G@\x11")) && has_at(head, packet_size, "G"))
    fail_unsupported("an MPEG transport stream", convert_audio, path);
  if (!head.starts_with("PK\x03\x04")) return;
  if (head.find(".npy") != std::string::npos) fail_unsupported("an NPZ archive", "unzip FILE", path);
  const bool workbook = head.find(".xml") != std::string::npos ||
                        head.find("opendocument") != std::string::npos ||
                        head.find("_rels") != std::string::npos;
  workbook
      ? fail_unsupported("a spreadsheet (XLSX or ODS)", "libreoffice --headless --convert-to csv FILE", path)
      : fail_unsupported("a ZIP archive", "unzip FILE", path);
}

}  // namespace

const InputFormat& identify(Source& source, const std::string& path) {
  if (source.peek(0, 1).empty()) throw Error(ErrorKind::input, "is empty; check the step that made it");
  for (const InputFormat& format : signed_formats) {
    if (format.matches(source)) return format;
  }
  reject_unsupported(source, path);
  for (const InputFormat& format : loose_formats) {
    if (format.matches(source)) return format;
  }
  throw Error(ErrorKind::input, codes::unknown_format, "is in no format that phasor knows");
}

}  // namespace phasor::io

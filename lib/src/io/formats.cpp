#include "io/formats.hpp"

#include <array>

#include "io/bytes.hpp"
#include "io/npy/npy.hpp"
#include "io/table/table_file.hpp"
#include "io/text/c_header.hpp"
#include "io/text/text_file.hpp"
#include "io/unsupported.hpp"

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

// One libFuzzer program for all our parsers; PHASOR_FUZZ names the target. A parser may refuse its input with
// an Error, and may do nothing else wrong.
#include <libdeflate.h>
#include <ogg/ogg.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>

#include "args/input_values.hpp"
#include "args/values.hpp"
#include "io/audio/metadata.hpp"
#include "io/bytes.hpp"
#include "io/formats.hpp"
#include "io/image/tiff_description.hpp"
#include "phasor/io/c_header.hpp"
#include "phasor/io/input.hpp"
#include "phasor/io/pages.hpp"

namespace phasor {
namespace {

using Bytes = std::string_view;
using Target = std::function<void(Bytes)>;

void ignore(const Message&) {}

void insist(bool condition) {
  if (!condition) std::abort();
}

template <class Work>
void refusable(const Work& work) {
  try {
    work();
  } catch (const Error&) {
    return;
  }
}

/// Holds the bytes in a pipe if their number is odd, and otherwise in a file, so that both ways are tried.
class FuzzedFile {
 public:
  explicit FuzzedFile(Bytes bytes) {
    constexpr std::size_t pipe_room = 1 << 16;
    if (std::array<int, 2> ends{};
        bytes.size() % 2 == 1 && bytes.size() < pipe_room && pipe(ends.data()) == 0) {
      file_ = io::Descriptor(ends[0]);
      insist(io::Descriptor(ends[1]).write(bytes));
      return;
    }
    file_ = io::Descriptor(memfd_create("input", 0));
    insist(file_.write(bytes));
  }

  std::string path() const { return "/proc/self/fd/" + std::to_string(file_.get()); }

 private:
  io::Descriptor file_;
};

/// Writing it again takes the metadata through its parsers too.
void copy_audio(io::AudioReader& reader) {
  io::AudioFormat format = reader.format();
  format.first_frame = 3;
  const auto container = format.container == "flac"   ? io::AudioContainer::flac
                         : format.container == "aiff" ? io::AudioContainer::aiff
                                                      : io::AudioContainer::wav;
  std::vector<AnyArray> blocks;
  for (ArrayView block; blocks.size() < 3 && (block = reader.next()).size() > 0;) {
    insist(block.shape[1] == format.channels);
    blocks.push_back(io::normalised(block, ElementType::float32));
  }
  io::Sink sink = io::Sink::scratch();
  io::AudioWriter writer(sink, container, format, ignore);
  if (!blocks.empty()) writer.write({blocks[0].bytes(), ElementType::float32, {1, format.channels}});
  writer.finish();
}

void read_all(Bytes bytes, io::ReadOptions options) {
  const FuzzedFile file(bytes);
  options.threads = 1;
  options.channel.mode = bytes.size() % 3 == 0 ? io::ChannelChoice::mix : io::ChannelChoice::keep;
  io::Input input(file.path(), options);
  if (bytes.size() % 7 == 0) {
    input.describe();
  } else if (input.kind() == io::Kind::audio) {
    copy_audio(*input.stream(false));
  } else if (bytes.size() % 5 == 0) {
    const auto pages = input.pages();
    pages->read(pages->count() - 1);
  } else {
    input.load();
  }
}

/// Keeps to inputs that are taken for this format, so that the fuzzer does not wander off to an easier one.
Target format_target(Bytes name) {
  return [name](Bytes bytes) {
    io::Source source = io::Source::from_memory(bytes);
    if (io::identify(source, "-").name == name) read_all(bytes, {});
  };
}

/// A fuzzer would never get past a checksum, so each is put right.
void fuzz_png(Bytes bytes) {
  std::string file(bytes);
  for (std::size_t at = 8, size = 0;
       at + 12 <= file.size() && at + 12 + (size = io::big(file, at, 4)) <= file.size(); at += size + 12)
    file.replace(at + 8 + size, 4, io::as_big(libdeflate_crc32(0, &file[at + 4], size + 4), 4));
  format_target("png")(file);
}

/// The same, but a page whose checksum starts with a zero stays damaged.
void fuzz_ogg(Bytes bytes) {
  std::string file(bytes);
  for (std::size_t at = 0; (at = file.find("OggS", at)) != std::string::npos && at + 27 <= file.size();
       ++at) {
    auto* header = reinterpret_cast<unsigned char*>(&file[at]);
    ogg_page page{header, 27 + header[26], nullptr, 0};
    for (const unsigned char lacing : file.substr(at + 27, header[26])) page.body_len += lacing;
    if (header[22] == 0 || at + page.header_len + page.body_len > file.size()) continue;
    page.body = header + page.header_len;
    ogg_page_checksum_set(&page);
  }
  format_target("ogg")(file);
}

void fuzz_sniffing(Bytes bytes) {
  const FuzzedFile file(bytes);
  const io::Input input(file.path());
}

void fuzz_csv(Bytes bytes) {
  io::Source source = io::Source::from_memory(bytes);
  if (io::identify(source, "-").name != Bytes("csv")) return;
  constexpr std::array ways{io::Resampling::automatic, io::Resampling::never, io::Resampling::cubic,
                            io::Resampling::hold};
  const auto choice = static_cast<unsigned char>(bytes.back());
  read_all(bytes, {.rate = choice % 3 == 0 ? 100.0 : 0.0, .resample = ways[choice % ways.size()]});
}

void fuzz_text_array(Bytes bytes) {
  constexpr std::array types{ElementType::int16, ElementType::uint8, ElementType::int64, ElementType::float32,
                             ElementType::float64};
  if (bytes.empty()) return;
  const auto choice = static_cast<unsigned char>(bytes[0]);
  read_all(bytes.substr(1),
           {.text_array = io::TextArray{{types[choice % types.size()], {0}, false, (choice & 64) != 0},
                                        choice >= 128}});
}

void fuzz_exif(Bytes bytes) {
  const int orientation = io::parse_exif(bytes).orientation;
  insist(orientation >= 1 && orientation <= 8);
}

void fuzz_comments(Bytes bytes) {
  const io::VorbisComments comments(bytes);
  const io::VorbisComments again(comments.bytes());
  insist(again.common_tags() == comments.common_tags() && again.channel_mask() == comments.channel_mask());
}

/// ImageJ's, tifffile's and OME's.
void fuzz_description(Bytes text) {
  constexpr std::size_t directories = 12;
  if (const auto stack = io::parse_imagej(text)) {
    io::from_lengths(1, stack->x_unit, 1, stack->y_unit);
    insist(io::parse_imagej(io::format_imagej(*stack)).has_value());
  }
  if (const auto stack = io::parse_ome(text, directories, 1, {})) {
    insist(!stack->planes.empty() && stack->planes.size() % stack->channels == 0);
    for (const std::size_t plane : stack->planes) insist(plane < directories);
  }
  io::tifffile_axes(text);
  io::truncated_stack_values(text);
}

void fuzz_options(Bytes text) {
  const auto each = [text](auto... parsers) { (refusable([&] { parsers(text); }), ...); };
  each(app::parse_real, app::parse_positive, app::parse_non_negative, app::parse_scale, app::parse_frequency,
       app::parse_signed_frequency, app::parse_bytes, app::parse_duration, app::parse_time_span,
       app::parse_channel, app::parse_crop, app::parse_raw_audio, app::parse_raw_array, app::parse_text_array,
       app::parse_time_column, app::parse_quantization, app::parse_pixel_size, app::parse_size);
  app::suggestion(text, {"spectrum", "--window"});
  refusable([&] { io::c_identifier(std::string(text)); });
}

Target chosen_target() {
  std::map<Bytes, Target> targets{{"png", fuzz_png},           {"ogg", fuzz_ogg},
                                  {"sniffing", fuzz_sniffing}, {"csv", fuzz_csv},
                                  {"text", fuzz_text_array},   {"exif", fuzz_exif},
                                  {"comments", fuzz_comments}, {"description", fuzz_description},
                                  {"options", fuzz_options}};
  // "audio" is AIFF, CAF, W64 and the rest of libsndfile's; "mp3" includes ID3.
  for (const Bytes name : {"wav", "flac", "mp3", "audio", "npy", "bmp", "gif", "tga", "hdr", "jpeg", "netpbm",
                           "tiff", "mrc", "webp"})
    targets[name] = format_target(name);
  set_memory_limit(16 << 20);
  setenv("PATH", "/nonexistent", 1);  // ffmpeg is not ours to fuzz
  const char* name = std::getenv("PHASOR_FUZZ");
  return targets.at(name != nullptr ? name : "");
}

}  // namespace
}  // namespace phasor

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const auto target = phasor::chosen_target();
  phasor::refusable([&] { target({data, size}); });
  return 0;
}

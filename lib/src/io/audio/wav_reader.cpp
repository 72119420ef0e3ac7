// libsndfile decodes a WAV's samples, but the chunks are walked here: it stops silently at a stream's
// placeholder length, misreads RF64 from a pipe, and drops metadata that it does not know.
#include "core/numeric.hpp"
#include "io/audio/metadata.hpp"
#include "io/audio/riff.hpp"
#include "io/audio/sound_file.hpp"
#include "io/bytes.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// What SoX, FFmpeg and recorders write when they do not know the length yet.
bool is_placeholder(std::uint64_t size) {
  return size == 0 || (size >= 0x7FFF0000 && size <= 0x80000000) || (size >> 16) == 0xFFFF;
}

/// From the chunk that a radio program adds; 0 for any other.
double centre_frequency_in(const std::string& id, std::string_view chunk) {
  // Perseus starts with it. SpectraVue, HDSDR and SDRuno put it after two times, and SDR Console writes XML.
  if (id != "rcvr" && id != "auxi") return 0;
  const std::size_t at = id == "rcvr" ? 0 : 32;
  if (chunk.size() < at + 4) return 0;
  std::string body(chunk);
  std::erase(body, '\0');  // the XML is in UTF-16
  if (body.find("<?xml") == std::string::npos && body.find("<SDR") == std::string::npos)
    return static_cast<double>(little(chunk, at, 4));
  return leading_number<double>(text_between(body, "RadioCenterFreq=\"", "\""));
}

class WavParser {
 public:
  WavParser(Source& source, Listener listener)
      : source_(source), listener_(std::move(listener)), big_endian_(source.peek(0, 4) == "RIFX") {}

  std::unique_ptr<AudioReader> open() {
    format_.container = source_.peek(0, 3) == "RIF" ? "wav" : "rf64";
    format_.big_endian = big_endian_;
    const std::uint64_t start = walk(12) + 8;
    const std::string header = source_.peek(start - 8, 8);
    if (!header.starts_with("data") || header.size() < 8)
      fail_damaged("the WAV ends before its samples begin");
    if (!is_plain_ && !is_mpeg_) return open_other_audio(source_, listener_);

    const std::uint64_t declared = number(header, 4, 4);
    const std::optional<std::uint64_t> size =
        data_size(start, declared == riff::unknown_size && long_size_ ? *long_size_ : declared);
    if (size && source_.size()) walk_trailer(start + *size, *size);
    if (format_.channels != 2) format_.centre_hz = 0;
    if (is_mpeg_) return read_embedded_mpeg(source_, std::move(format_), start, size, listener_);
    PcmExtent extent{start, size, wide_bytes_};
    // A pipe shows only at its end whether the header told the truth.
    if (size && !source_.size()) {
      extent.at_end = [parser = WavParser(source_, listener_), start,
                       size = *size](std::uint64_t end) mutable {
        end - start < size ? parser.warn_of_missing(size - (end - start)) : parser.walk_trailer(end, size);
      };
    }
    return read_pcm(source_, std::move(format_), extent, listener_);
  }

 private:
  std::uint64_t number(std::string_view bytes, std::size_t offset, std::size_t size) const {
    return read_integer(bytes, offset, size, big_endian_);
  }

  bool starts_chunk(std::uint64_t offset) const {
    const std::string header = source_.peek(offset, 8);
    return header.size() == 8 &&
           std::all_of(header.begin(), header.begin() + 4, [](char c) { return c >= ' ' && c <= '~'; }) &&
           (!source_.size() || number(header, 4, 4) <= source_.ready(offset + 8, 0));
  }

  /// Takes in chunks up to the samples or the end, and returns where it stopped.
  std::uint64_t walk(std::uint64_t at) {
    for (std::string header; !(header = source_.peek(at, 8)).starts_with("data") &&
                             !header.starts_with("RIFF") && starts_chunk(at);) {
      const std::uint64_t size = number(header, 4, 4);
      if (size <= riff::largest_block && kept_ <= 4 * riff::largest_block)
        take_chunk(header.substr(0, 4), source_.peek(at + 8, size));
      at += 8 + size;
      // Some writers forget the byte that pads a chunk of odd size.
      if (size % 2 == 1 && (source_.peek(at, 1) < " " || !starts_chunk(at))) ++at;
    }
    return at;
  }

  void take_chunk(const std::string& id, std::string body) {
    if (id == "ds64") long_size_ = number(body, 8, 8);
    if (id == "fmt " && format_.channels == 0) read_format(body);
    if (id == "LIST" && body.starts_with("INFO")) read_tags(body);
    if (format_.centre_hz == 0) format_.centre_hz = centre_frequency_in(id, body);
    // These are padding, or describe the samples as they were.
    constexpr std::array stale{"ds64", "fact", "PEAK", "levl", "MD5 ", "JUNK", "junk", "PAD ", "FLLR"};
    if (big_endian_ || std::ranges::find(stale, id) != stale.end()) return;
    kept_ += body.size() + sizeof(MetadataBlock);
    format_.blocks.push_back({id, std::move(body)});
  }

  void read_format(std::string_view body) {
    const bool is_extensible = number(body, riff::tag_at, 2) == riff::extensible;
    const std::uint64_t tag =
        number(body, is_extensible ? riff::subformat_at : riff::tag_at, is_extensible ? 4 : 2);
    format_.channels = number(body, riff::channels_at, 2);
    format_.rate = static_cast<double>(number(body, riff::rate_at, 4));
    if (format_.channels == 0 || format_.rate == 0) fail_damaged("the WAV has no channels or no rate");
    if (is_extensible) format_.channel_mask = number(body, riff::mask_at, 4);
    is_mpeg_ = tag == riff::mpeg || tag == riff::mpeg_layer_3;
    const std::uint64_t bytes = divide_up(number(body, riff::bits_at, 2), 8);
    if (number(body, riff::frame_size_at, 2) != bytes * format_.channels) return;
    if (tag == riff::pcm && bytes > 4 && bytes <= 8) {
      wide_bytes_ = bytes;
      format_.encoding = Encoding::f64;
      is_plain_ = true;
      return;
    }
    if (const std::uint64_t valid = number(body, is_extensible ? riff::valid_bits_at : riff::bits_at, 2);
        tag == riff::pcm && valid < 8 * bytes)
      format_.valid_bits = valid;
    for (const auto& [encoding, its_tag] : riff::format_tags) {
      if (tag != its_tag || bytes != bytes_of(encoding)) continue;
      format_.encoding = encoding;
      is_plain_ = true;
    }
  }

  void read_tags(std::string_view list) {
    for (std::size_t at = 4, size = 0; at + 8 <= list.size(); at += 8 + size + size % 2) {
      size = number(list, at + 4, 4);
      const std::string_view text = list.substr(at + 8, size);
      for (const TagNames& tag : tag_names) {
        if (list.substr(at, 4) == tag.riff) format_.tags[tag.number] = text.substr(0, text.find('\0'));
      }
    }
  }

  void warn_of_missing(std::uint64_t bytes) const {
    listener_.warn("is cut off: " + format_bytes(static_cast<double>(bytes)) +
                   " of its samples are missing; read to the end");
  }

  /// Takes in the chunks after `size` bytes of samples that end at `end`.
  void walk_trailer(std::uint64_t end, std::uint64_t size) {
    end = walk(starts_chunk(end) ? end : end + size % 2);
    if (const std::uint64_t extra = source_.ready(end, ignorable_trailer + 1);
        extra > ignorable_trailer || source_.peek(end, 4) == "RIFF") {
      listener_.warn("has " + (source_.size() ? format_bytes(static_cast<double>(extra)) : "more bytes") +
                     " after the length in its header, which are not read; if they are audio, repair it: sox "
                     "--ignore-length FILE out.wav");
    }
  }

  /// Empty when the samples run to the end.
  std::optional<std::uint64_t> data_size(std::uint64_t start, std::uint64_t declared) const {
    if (!source_.size()) return is_placeholder(declared) ? std::nullopt : std::optional(declared);
    const std::uint64_t present = source_.ready(start, 0);
    if (declared == present ||
        (declared < present && is_placeholder(declared) && starts_chunk(start + declared + declared % 2)))
      return declared;
    if (is_placeholder(declared) || declared > present) {
      is_placeholder(declared) ? listener_.warn("its header was never given a length; read to the end")
                               : warn_of_missing(declared - present);
      return std::nullopt;
    }
    // A plain WAV over 4 GiB holds only the low bits of its length.
    return declared + ((present - declared) & ~riff::unknown_size);
  }

  Source& source_;
  Listener listener_;
  bool big_endian_;
  AudioFormat format_;
  bool is_plain_ = false;
  bool is_mpeg_ = false;
  std::size_t wide_bytes_ = 0;
  std::optional<std::uint64_t> long_size_;
  std::uint64_t kept_ = 0;
};

}  // namespace

bool is_wav(Source& source) {
  const std::string magic = source.peek(0, 4);
  return (magic == "RIFF" || magic == "RIFX" || magic == "RF64" || magic == "BW64") &&
         source.peek(8, 4) == "WAVE";
}

std::unique_ptr<AudioReader> open_wav(Source& source, const Listener& listener) {
  return WavParser(source, listener).open();
}

}  // namespace phasor::io

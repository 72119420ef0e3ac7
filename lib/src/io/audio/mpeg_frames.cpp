#include "io/audio/mpeg_frames.hpp"

#include <algorithm>
#include <array>

#include "io/audio/readers.hpp"
#include "io/bytes.hpp"

namespace phasor::io {
namespace {

/// A tag may be followed by this much padding that it does not count.
constexpr std::size_t tag_padding = 4096;

std::optional<MpegHeader> parse_mpeg_header(std::string_view bytes) {
  const std::uint64_t header = bytes.size() < 4 ? 0 : big(bytes, 0, 4);
  const std::size_t version = header >> 19 & 3;  // 3 is MPEG-1, 2 is MPEG-2 and 0 is MPEG-2.5
  const std::size_t layer = 4 - (header >> 17 & 3);
  const std::size_t bitrate = header >> 12 & 15;
  const std::size_t rate = header >> 10 & 3;
  if (header >> 21 != 0x7FF || version == 1 || layer == 4 || bitrate == 0 || bitrate == 15 || rate == 3)
    return std::nullopt;
  constexpr std::array<std::array<std::size_t, 14>, 5> kilobits{
      {{32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448},
       {32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384},
       {32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320},
       {32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256},
       {8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160}}};
  constexpr std::array<std::size_t, 3> rates{44100, 48000, 32000};
  const std::size_t bits = 1000 * kilobits[version == 3 ? layer - 1 : layer == 1 ? 3 : 4][bitrate - 1];
  const std::size_t hertz = rates[rate] >> (version == 3 ? 0 : version == 2 ? 1 : 2);
  const std::size_t padding = header >> 9 & 1;
  const bool is_mono = (header >> 6 & 3) == 3;
  const std::size_t samples = layer == 1 ? 384 : layer == 3 && version != 3 ? 576 : 1152;
  const std::size_t slot = layer == 1 ? 4 : 1;
  const std::size_t side_information = version == 3 ? (is_mono ? 17 : 32) : (is_mono ? 9 : 17);
  return MpegHeader{(samples / 8 / slot * bits / hertz + padding) * slot,
                    hertz,
                    is_mono ? 1U : 2U,
                    layer,
                    samples,
                    4 + side_information};
}

bool is_same_stream(const MpegHeader& a, const MpegHeader& b) {
  return a.rate == b.rate && a.layer == b.layer;
}

std::uint64_t id3_size(Source& source, std::uint64_t at) {
  if (source.peek(at, 3) != "ID3") return 0;
  const std::string header = source.peek(at, 10);
  if (header.size() < 10 || little(header, 3, 1) > 4 || (big(header, 6, 4) & 0x80808080) != 0) return 0;
  std::uint64_t size = 0;
  for (std::size_t i = 6; i < 10; ++i) size = size << 7 | little(header, i, 1);
  const bool has_footer = (header[5] & 0x10) != 0;
  return size + (has_footer ? 20 : 10);
}

/// Of the ID3v1 or APE tag that starts at `at`; 0 if none does.
std::uint64_t closing_tag_size(Source& source, std::uint64_t at) {
  constexpr std::size_t id3v1_size = 128;
  if (source.peek(at, 3) == "TAG") return id3v1_size;
  constexpr std::size_t ape_header = 32;
  const std::string header = source.peek(at, 3) == "APE" ? source.peek(at, ape_header) : "";
  return header.size() == ape_header && header.starts_with("APETAGEX") ? ape_header + little(header, 12, 4)
                                                                       : 0;
}

/// Noise can look like one frame header, but not like three in step.
bool starts_frames(Source& source, std::uint64_t at) {
  const std::optional<MpegHeader> first = parse_mpeg_header(source.peek(at, 4));
  for (int frame = 0; first && frame < 3; ++frame) {
    const std::optional<MpegHeader> header = parse_mpeg_header(source.peek(at, 4));
    if (!header || !is_same_stream(*header, *first))
      return source.ready(at - 1, 2) == 1 || id3_size(source, at) > 0 || closing_tag_size(source, at) > 0;
    at += header->size;
  }
  return first.has_value();
}

}  // namespace

std::optional<MpegFrame> MpegFrames::next() {
  junk_ = 0;
  passed_tag_ = false;
  for (std::string head; at_ < end_ && !(head = source_->peek(at_, 4)).empty();) {
    if (releases_) source_->release(at_);
    const std::optional<MpegHeader> header = parse_mpeg_header(head);
    const bool in_step = header && junk_ == 0 && previous_ && is_same_stream(*header, *previous_);
    if (header && (in_step || starts_frames(*source_, at_))) {
      if (header->size > std::min(end_ - at_, source_->ready(at_, header->size))) break;
      if (passed_tag_ && junk_ <= tag_padding) junk_ = 0;
      previous_ = header;
      return MpegFrame{*header, std::exchange(at_, at_ + header->size)};
    }
    if (const std::uint64_t tag =
            std::max(id3_size(*source_, at_), junk_ == 0 ? closing_tag_size(*source_, at_) : 0)) {
      at_ += tag;
      passed_tag_ = true;
      continue;
    }
    constexpr std::size_t stretch = 256;
    const std::string ahead = source_->peek(at_, stretch);
    const std::size_t skipped = std::min(ahead.find_first_of("\xFFI", 1), ahead.size());
    at_ += skipped;
    junk_ += skipped;
  }
  return std::nullopt;
}

std::optional<XingHeader> xing_header_in(std::string_view frame, const MpegHeader& header) {
  std::size_t at = header.data_at;
  if (header.layer != 3 || frame.size() < at + 16 ||
      (!has_at(frame, at, "Xing") && !has_at(frame, at, "Info")))
    return std::nullopt;
  const std::uint64_t present = big(frame, at + 4, 4);
  at += 8;
  const auto field = [&](unsigned flag, std::size_t size) -> std::uint64_t {
    return (present & flag) != 0 ? big(frame, std::exchange(at, at + size), 4) : 0;
  };
  enum Flag { has_frames = 1, has_bytes = 2, has_seek_table = 4, has_quality = 8 };
  XingHeader xing;
  xing.frames = field(has_frames, 4);
  xing.bytes = field(has_bytes, 4);
  constexpr std::size_t seek_table_size = 100;
  at += ((present & has_seek_table) != 0 ? seek_table_size : 0) + ((present & has_quality) != 0 ? 4 : 0);
  // LAME's part starts with the encoder's name.
  enum LameField { delays = 21, music_length = 28, music_checksum = 32 };
  if (frame.size() < at + delays + 3 || frame[at] == '\0') return xing;
  xing.encoder_delay = big(frame, at + delays, 3) >> 12;
  xing.padding = big(frame, at + delays, 3) & 0xFFF;
  if (frame.size() >= at + music_checksum + 2 && big(frame, at + music_length, 4) == xing.bytes)
    xing.checksum = big(frame, at + music_checksum, 2);
  return xing;
}

std::uint16_t mpeg_checksum(std::uint16_t so_far, std::string_view bytes) {
  // CRC-16/ARC.
  static constexpr auto table = [] {
    std::array<std::uint16_t, 256> remainders{};
    for (unsigned byte = 0; byte < remainders.size(); ++byte) {
      unsigned remainder = byte;
      for (int bit = 0; bit < 8; ++bit) remainder = remainder >> 1 ^ ((remainder & 1) != 0 ? 0xA001 : 0);
      remainders[byte] = remainder;
    }
    return remainders;
  }();
  for (const unsigned char byte : bytes) so_far = so_far >> 8 ^ table[(so_far ^ byte) & 255];
  return so_far;
}

std::uint64_t skip_id3(Source& source) {
  std::uint64_t at = 0;
  while (const std::uint64_t size = id3_size(source, at)) at += size;
  return at;
}

bool is_mpeg_audio(Source& source) {
  const std::uint64_t start = skip_id3(source);
  for (std::uint64_t first = start; first <= (start > 0 ? start + tag_padding : 0); ++first) {
    if (starts_frames(source, first)) return true;
  }
  return false;
}

}  // namespace phasor::io

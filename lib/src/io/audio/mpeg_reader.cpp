// libsndfile stops at the end of the first of several joined MP3s, and closes up damage without a trace. So
// the frames are walked here, and libmpg123 only decodes them.
#include <mpg123.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/audio/lossy_reader.hpp"
#include "io/audio/metadata.hpp"
#include "io/audio/mpeg_frames.hpp"
#include "io/audio/riff.hpp"
#include "io/bytes.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

/// libmpg123, a frame at a time and with its printing turned off.
class MpegDecoder {
 public:
  /// Mono frames in a stereo stream fill both channels.
  MpegDecoder(std::size_t rate, std::size_t channels);

  /// Forgets the earlier frames, on which the next ones would build.
  void restart();
  /// Always all the frame's samples, interleaved; zeros where it cannot be decoded.
  std::span<const float> decode(std::string_view frame, const MpegHeader& header);
  /// As AudioFormat::tags. Restarts the decoder.
  std::map<int, std::string> tags_in(std::string_view id3);

 private:
  std::unique_ptr<mpg123_handle_struct, void (*)(mpg123_handle_struct*)> handle_;
  std::size_t channels_;
  std::vector<float> zeros_;
};

MpegDecoder::MpegDecoder(std::size_t rate, std::size_t channels)
    : handle_(mpg123_new(nullptr, nullptr), mpg123_delete), channels_(channels) {
  if (!handle_) throw std::bad_alloc();
  mpg123_param(handle_.get(), MPG123_FLAGS, MPG123_QUIET | MPG123_NO_READAHEAD | MPG123_IGNORE_INFOFRAME, 0);
  mpg123_format_none(handle_.get());
  mpg123_format(handle_.get(), static_cast<long>(rate), channels == 1 ? MPG123_MONO : MPG123_STEREO,
                MPG123_ENC_FLOAT_32);
  restart();
}

void MpegDecoder::restart() {
  if (mpg123_open_feed(handle_.get()) != MPG123_OK) throw std::bad_alloc();
}

std::span<const float> MpegDecoder::decode(std::string_view frame, const MpegHeader& header) {
  mpg123_feed(handle_.get(), reinterpret_cast<const unsigned char*>(frame.data()), frame.size());
  unsigned char* samples = nullptr;
  std::size_t size = 0;
  int outcome = MPG123_NEW_FORMAT;
  while (outcome == MPG123_NEW_FORMAT) outcome = mpg123_decode_frame(handle_.get(), nullptr, &samples, &size);
  const std::size_t count = header.samples * channels_;
  if (outcome == MPG123_OK && size == count * sizeof(float))
    return {reinterpret_cast<const float*>(samples), count};
  restart();
  zeros_.resize(count);
  return zeros_;
}

std::map<int, std::string> MpegDecoder::tags_in(std::string_view id3) {
  std::size_t decoded = 0;
  mpg123_decode(handle_.get(), reinterpret_cast<const unsigned char*>(id3.data()), id3.size(), nullptr, 0,
                &decoded);
  std::map<int, std::string> tags;
  const auto take = [&](const mpg123_text& entry) {
    std::string_view id(entry.id, sizeof entry.id);
    if (id == "TYER") id = "TDRC";  // its name before version 2.4
    for (const TagNames& tag : tag_names) {
      // Programs keep their own data in comments with a description.
      if (tag.id3 == id && entry.text.fill > 1 && entry.description.fill <= 1)
        tags[tag.number] = entry.text.p;
    }
  };
  if (mpg123_id3v2* tag = nullptr; mpg123_id3(handle_.get(), nullptr, &tag) == MPG123_OK && tag != nullptr) {
    for (const mpg123_text& entry : std::span(tag->text, tag->texts)) take(entry);
    for (const mpg123_text& entry : std::span(tag->comment_list, tag->comments)) take(entry);
  }
  restart();
  return tags;
}

/// The samples by which every layer 3 decoder lags.
constexpr std::size_t mpeg_decoder_delay = 529;

/// One of the files that were joined.
struct MpegPart {
  XingHeader xing = {};
  std::uint64_t offset = 0;
  /// Decoded or lost.
  std::uint64_t frames = 0;
  std::uint16_t checksum = 0;
  bool is_damaged = false;
  /// What a byte of junk stands for, once the Xing header has settled it.
  std::optional<double> frames_per_junk_byte = {};
  /// The fraction of a frame that earlier gaps left over.
  double carry = 0;

  bool has_length() const { return xing.frames > 0; }
  bool is_complete() const { return has_length() && frames >= xing.frames; }

  /// The decoder's samples that are the recording's own, when a frame holds `samples`.
  std::uint64_t first_sample() const { return has_length() ? xing.encoder_delay + mpeg_decoder_delay : 0; }
  std::uint64_t end_sample(std::size_t samples) const {
    if (!has_length()) return UINT64_MAX;
    const std::uint64_t all = xing.frames * samples;
    return std::max<std::uint64_t>(
        first_sample(),
        std::min<std::uint64_t>(
            all, std::max<std::uint64_t>(all + mpeg_decoder_delay, xing.padding) - xing.padding));
  }
};

class MpegReader final : public LossyReader {
 public:
  MpegReader(Source& source, MpegFrames frames, const MpegFrame& first, std::uint64_t end, Listener listener)
      : LossyReader(source, std::move(listener)),
        frames_(frames),
        decoder_(first.header.rate, first.header.channels),
        part_{.offset = first.offset} {
    format_.container = "mp3";
    format_.rate = static_cast<double>(first.header.rate);
    format_.channels = first.header.channels;
    format_.frames = stated_length(first, end);
    if (const std::uint64_t size = skip_id3(source); size > 0 && size <= riff::largest_block)
      format_.tags = decoder_.tags_in(source.peek(0, size + 4));
    frames_.release_as_it_goes(true);
    take(first);
  }

  void set_container(AudioFormat outer) {
    format_.container = std::move(outer.container);
    format_.tags = std::move(outer.tags);
  }

 private:
  std::optional<XingHeader> xing_header_at(const MpegFrame& frame) const {
    return xing_header_in(source_.peek(frame.offset, frame.header.size), frame.header);
  }

  /// Adds up the Xing headers. A pipe's first is all that can be seen.
  std::optional<std::uint64_t> stated_length(const MpegFrame& first, std::uint64_t end) const {
    std::uint64_t length = 0;
    for (std::optional<MpegFrame> frame = first; frame;) {
      const MpegPart part{xing_header_at(*frame).value_or(XingHeader{})};
      if (!part.has_length()) return std::nullopt;
      length += part.end_sample(frame->header.samples) - part.first_sample();
      if (!source_.size() || part.xing.bytes == 0) break;
      frame = MpegFrames(source_, frame->offset + part.xing.bytes, end).next();
    }
    return length;
  }

  bool advance() override {
    const std::optional<MpegFrame> frame = frames_.next();
    if (!frame) {
      if (!end_part() && frames_.junk() > ignorable_trailer) warn_of_early_end();
      return false;
    }
    if (static_cast<double>(frame->header.rate) != format_.rate || frame->header.channels > format_.channels)
      fail_unlike_streams(time_reached());
    take(*frame, frames_.junk(), frames_.passed_tag());
    return true;
  }

  void take(const MpegFrame& frame, std::uint64_t junk = 0, bool after_tag = false) {
    const std::string bytes = source_.peek(frame.offset, frame.header.size);
    const std::optional<XingHeader> xing = xing_header_in(bytes, frame.header);
    if (xing || part_.is_complete()) {
      end_part();
      part_ = {xing.value_or(XingHeader{}), frame.offset};
      if (xing || after_tag) decoder_.restart();
    }
    if (xing && junk > ignorable_trailer) lose(0);
    if (xing) return;
    if (junk > 0) bridge_gap(frame, junk);
    part_.checksum = mpeg_checksum(part_.checksum, bytes);
    const auto [skipped, kept] = step_over(1, frame.header.samples);
    add(decoder_.decode(bytes, frame.header).subspan(skipped * format_.channels, kept * format_.channels));
  }

  /// Counts `count` more frames. Returns how many of their samples come before the recording, and lie in it.
  std::pair<std::uint64_t, std::uint64_t> step_over(std::uint64_t count, std::size_t samples) {
    const std::uint64_t from = part_.frames * samples;
    part_.frames += count;
    const std::uint64_t to = part_.frames * samples;
    const std::uint64_t begin = std::clamp(part_.first_sample(), from, to);
    return {begin - from, std::clamp(part_.end_sample(samples), begin, to) - begin};
  }

  void bridge_gap(const MpegFrame& frame, std::uint64_t junk) {
    if (!std::exchange(part_.is_damaged, true)) part_.frames_per_junk_byte = measure_junk(junk);
    // Frames carry no time, so without a Xing header the lost ones are taken to be of the usual size.
    const bool has_history = part_.frames > 0 && frame.offset > part_.offset + junk;
    const double usual = has_history ? static_cast<double>(part_.frames) /
                                           static_cast<double>(frame.offset - junk - part_.offset)
                                     : 1 / static_cast<double>(frame.header.size);
    const double lost = static_cast<double>(junk) * part_.frames_per_junk_byte.value_or(usual) + part_.carry;
    if (part_.frames_per_junk_byte) part_.carry = lost - std::round(lost);
    lose(step_over(std::llround(std::max(lost, 0.0)), frame.header.samples).second);
    decoder_.restart();
  }

  /// Shares the frames that the Xing header lists and the part lacks among all its junk, of which `junk` lay
  /// before the frame just found. That is exact for one gap, even where bytes were dropped and not
  /// overwritten.
  std::optional<double> measure_junk(std::uint64_t junk) const {
    if (!part_.has_length()) return std::nullopt;
    MpegFrames ahead = frames_;
    ahead.release_as_it_goes(false);
    std::uint64_t found = part_.frames + 1;
    std::uint64_t end = ahead.position();
    const std::uint64_t stated_end = part_.offset + part_.xing.bytes;
    for (; found < part_.xing.frames && end != stated_end; ++found, end = ahead.position()) {
      const std::optional<MpegFrame> frame = ahead.next();
      // A part that is also cut off lacks frames that no gap accounts for.
      if (!frame && !ahead.passed_tag() && source_.ready(end, 1) > 0) return std::nullopt;
      if (!frame || ahead.passed_tag() || xing_header_at(*frame)) break;
      junk += ahead.junk();
    }
    if (part_.xing.frames > 2 * found) return std::nullopt;
    return static_cast<double>(part_.xing.frames - found) / static_cast<double>(junk);
  }

  /// Warns if the part is incomplete or changed, and says whether it did.
  bool end_part() const {
    // Some encoders count the Xing header's frame.
    if (part_.frames + 1 < part_.xing.frames) {
      warn_of_early_end();
      return true;
    }
    const bool has_changed = part_.is_complete() && !part_.is_damaged && part_.xing.checksum != 0 &&
                             part_.xing.checksum != part_.checksum;
    if (has_changed) {
      listener_.warn("does not match its encoder's checksum, so it is damaged somewhere before " +
                     time_reached() + ", or was edited, as by MP3Gain");
    }
    return has_changed;
  }

  MpegFrames frames_;
  MpegDecoder decoder_;
  MpegPart part_;
};

std::unique_ptr<MpegReader> open_mpeg_between(Source& source, std::uint64_t begin, std::uint64_t end,
                                              const Listener& listener) {
  MpegFrames frames(source, begin, end);
  const std::optional<MpegFrame> first = frames.next();
  if (!first) fail_damaged("it holds no whole frame of MPEG audio");
  return std::make_unique<MpegReader>(source, frames, *first, end, listener);
}

}  // namespace

std::unique_ptr<AudioReader> open_mpeg(Source& source, const Listener& listener) {
  return open_mpeg_between(source, 0, UINT64_MAX, listener);
}

std::unique_ptr<AudioReader> read_embedded_mpeg(Source& source, AudioFormat format, std::uint64_t offset,
                                                std::optional<std::uint64_t> size, const Listener& listener) {
  auto reader = open_mpeg_between(source, offset, size ? offset + *size : UINT64_MAX, listener);
  reader->set_container(std::move(format));
  return reader;
}

}  // namespace phasor::io

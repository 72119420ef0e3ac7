// The pages are followed here, by their granule positions. libsndfile closes up a damaged page in silence and
// reads only the first of several joined streams. opusfile decodes only at 48 kHz, and vorbisfile takes a
// join in a pipe for damage. Neither reports a stream that is cut off.
#include <ogg/ogg.h>
#include <opus/opus_multistream.h>
#include <vorbis/codec.h>

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <string_view>
#include <vector>

#include "io/audio/lossy_reader.hpp"
#include "io/audio/metadata.hpp"
#include "io/bytes.hpp"
#include "phasor/io/audio.hpp"

namespace phasor::io {
namespace {

/// The decoder of one logical stream of an Ogg file.
class OggCodec {
 public:
  /// For the stream whose first packet starts with these bytes. Null unless that is Vorbis or Opus.
  static std::unique_ptr<OggCodec> for_stream(std::string_view start);
  virtual ~OggCodec() = default;

  /// Returns whether that was the last header, after which the members below are set.
  virtual bool take_header(ogg_packet& packet) = 0;
  /// Appends interleaved frames in WAV's order of channels. False if the packet cannot be decoded.
  virtual bool decode(ogg_packet& packet, std::vector<float>& out) = 0;
  /// Forgets the packets before a gap.
  virtual void restart() = 0;

  AudioFormat format;
  /// Pages count time in granules.
  std::int64_t granules_per_frame = 1;
  /// What the encoder put before the recording.
  std::int64_t pre_skip = 0;
};

std::string_view packet_bytes(const ogg_packet& packet) {
  return {reinterpret_cast<const char*>(packet.packet), static_cast<std::size_t>(packet.bytes)};
}

class VorbisCodec final : public OggCodec {
 public:
  static constexpr std::string_view signature = "\1vorbis";

  VorbisCodec() {
    vorbis_info_init(&info_);
    vorbis_comment_init(&comments_);
  }
  VorbisCodec(const VorbisCodec&) = delete;
  VorbisCodec& operator=(const VorbisCodec&) = delete;
  ~VorbisCodec() override {
    vorbis_block_clear(&block_);
    vorbis_dsp_clear(&state_);
    vorbis_comment_clear(&comments_);
    vorbis_info_clear(&info_);
  }

  bool take_header(ogg_packet& packet) override {
    if (vorbis_synthesis_headerin(&info_, &comments_, &packet) != 0) fail_damaged("a Vorbis header is wrong");
    if (++headers_ == 2)
      format.tags = VorbisComments(packet_bytes(packet).substr(signature.size())).common_tags();
    if (headers_ < 3) return false;
    if (vorbis_synthesis_init(&state_, &info_) != 0 || vorbis_block_init(&state_, &block_) != 0)
      fail_damaged("the Vorbis code books are wrong");
    format.container = "ogg";
    format.rate = static_cast<double>(info_.rate);
    format.channels = info_.channels;
    format.channel_mask = mask_of(vorbis_speakers(format.channels));
    order_ = wav_order(vorbis_speakers(format.channels), format.channels);
    return true;
  }

  bool decode(ogg_packet& packet, std::vector<float>& out) override {
    if (packet.bytes == 0) return true;
    packet.granulepos = -1;  // the reader trims the ends
    if (vorbis_synthesis(&block_, &packet) != 0 || vorbis_synthesis_blockin(&state_, &block_) != 0)
      return false;
    float** planes = nullptr;
    const int frames = vorbis_synthesis_pcmout(&state_, &planes);
    const std::size_t start = out.size();
    out.resize(start + frames * order_.size());
    for (std::size_t channel = 0; channel < order_.size(); ++channel) {
      for (int i = 0; i < frames; ++i) out[start + i * order_.size() + channel] = planes[order_[channel]][i];
    }
    vorbis_synthesis_read(&state_, frames);
    return true;
  }

  void restart() override { vorbis_synthesis_restart(&state_); }

 private:
  vorbis_info info_{};
  vorbis_comment comments_{};
  vorbis_dsp_state state_{};
  vorbis_block block_{};
  int headers_ = 0;
  std::vector<std::size_t> order_;
};

/// Offsets in the first header, as RFC 7845 lays it out.
enum OpusField {
  opus_channels = 9,
  opus_pre_skip,
  opus_input_rate = 12,
  opus_gain = 16,
  opus_family = 18,
  opus_streams,
  opus_pairs,
  opus_mapping
};

class OpusCodec final : public OggCodec {
 public:
  static constexpr std::string_view signature = "OpusHead";

  bool take_header(ogg_packet& packet) override {
    const std::string_view bytes = packet_bytes(packet);
    if (!decoder_) {
      start(bytes);
      return false;
    }
    if (!bytes.starts_with("OpusTags")) fail_damaged("the Opus tags are missing");
    format.tags = VorbisComments(bytes.substr(signature.size())).common_tags();
    return true;
  }

  bool decode(ogg_packet& packet, std::vector<float>& out) override {
    const auto size = static_cast<opus_int32>(packet.bytes);
    const int frames =
        size > 0 ? opus_packet_get_nb_samples(packet.packet, size, static_cast<int>(format.rate)) : 0;
    if (frames <= 0) return size == 0;
    const std::size_t start = out.size();
    out.resize(start + frames * format.channels);
    return opus_multistream_decode_float(decoder_.get(), packet.packet, size, &out[start], frames, 0) ==
           frames;
  }

  void restart() override { opus_multistream_decoder_ctl(decoder_.get(), OPUS_RESET_STATE); }

 private:
  void start(std::string_view head) {
    constexpr std::array<int, 5> rates{8000, 12000, 16000, 24000, 48000};
    // The recording's own rate, or the next that Opus can give. 0 means that it is not known.
    const auto stated = static_cast<std::int64_t>(little(head, opus_input_rate, 4));
    const int rate = stated == 0 ? rates.back() : *std::lower_bound(rates.begin(), rates.end() - 1, stated);
    format.container = "opus";
    format.rate = rate;
    format.channels = little(head, opus_channels, 1);
    if (format.channels == 0) fail_damaged("the Opus header has no channels");
    granules_per_frame = rates.back() / rate;
    pre_skip = static_cast<std::int64_t>(little(head, opus_pre_skip, 2)) / granules_per_frame;

    enum Family { stereo, surround, projection = 3 };
    const std::size_t family = little(head, opus_family, 1);
    if (family == projection)
      throw Error(ErrorKind::input, "is ambisonic Opus with a mixing matrix, which cannot be read");
    if (family == stereo && format.channels > 2) fail_damaged("the Opus header lacks its channel mapping");
    const Speakers speakers = family == surround ? vorbis_speakers(format.channels) : Speakers();
    format.channel_mask = mask_of(speakers);
    std::vector<unsigned char> mapping;
    for (const std::size_t place : wav_order(speakers, format.channels))
      mapping.push_back(family == stereo ? place : little(head, opus_mapping + place, 1));
    const auto streams = static_cast<int>(family == stereo ? 1 : little(head, opus_streams, 1));
    const auto pairs = static_cast<int>(family == stereo ? format.channels - 1 : little(head, opus_pairs, 1));
    decoder_.reset(opus_multistream_decoder_create(rate, static_cast<int>(format.channels), streams, pairs,
                                                   mapping.data(), nullptr));
    if (!decoder_) fail_damaged("the Opus header is wrong");
    opus_multistream_decoder_ctl(decoder_.get(), OPUS_SET_GAIN_REQUEST,
                                 opus_int32{static_cast<std::int16_t>(little(head, opus_gain, 2))});
  }

  std::unique_ptr<OpusMSDecoder, void (*)(OpusMSDecoder*)> decoder_{nullptr,
                                                                    opus_multistream_decoder_destroy};
};

std::unique_ptr<OggCodec> OggCodec::for_stream(std::string_view start) {
  if (start.starts_with(VorbisCodec::signature)) return std::make_unique<VorbisCodec>();
  if (start.starts_with(OpusCodec::signature)) return std::make_unique<OpusCodec>();
  return nullptr;
}

constexpr std::size_t ogg_header_size = 27;
/// Offsets in a page's header.
enum OggField { ogg_flags = 5, ogg_granule = 6, ogg_serial = 14, ogg_segments = 26 };

/// The pages whose checksums hold.
class OggPages {
 public:
  explicit OggPages(Source& source) : source_(source) { ogg_sync_init(&sync_); }
  OggPages(const OggPages&) = delete;
  OggPages& operator=(const OggPages&) = delete;
  ~OggPages() { ogg_sync_clear(&sync_); }

  /// False at the end. `junk` grows by the bytes that were passed over.
  bool next(ogg_page& page, std::uint64_t& junk) {
    for (long size = 0; (size = ogg_sync_pageseek(&sync_, &page)) <= 0; junk -= size) {
      if (size < 0 || fill()) continue;
      if (sync_.returned == sync_.fill) return false;
      // A damaged header can claim more than the file has left, with whole pages behind it.
      ++sync_.returned;
      sync_.headerbytes = sync_.bodybytes = 0;
      ++junk;
    }
    return true;
  }

 private:
  bool fill() {
    constexpr std::size_t most = 1 << 16;
    const std::size_t count = std::min<std::uint64_t>(source_.ready(at_, 1), most);
    if (count == 0) return false;
    char* room = ogg_sync_buffer(&sync_, static_cast<long>(count));
    if (room == nullptr) throw std::bad_alloc();
    ogg_sync_wrote(&sync_, static_cast<long>(source_.read(at_, room, count)));
    source_.release(at_ += count);
    return true;
  }

  Source& source_;
  ogg_sync_state sync_{};
  std::uint64_t at_ = 0;
};

/// One of the streams that were joined end to end, as `cat` and internet radio do.
struct OggLink {
  OggLink(std::unique_ptr<OggCodec> its_codec, int serial) : codec(std::move(its_codec)) {
    if (ogg_stream_init(&packets, serial) != 0) throw std::bad_alloc();
  }
  OggLink(const OggLink&) = delete;
  OggLink& operator=(const OggLink&) = delete;
  ~OggLink() { ogg_stream_clear(&packets); }

  std::unique_ptr<OggCodec> codec;
  ogg_stream_state packets{};
  bool has_headers = false;
  bool has_ended = false;
  /// The clock's reading at the next frame, in frames. A capture of a broadcast does not start at 0.
  std::optional<std::int64_t> clock;
  std::int64_t origin = 0;
  /// Whether something was lost since the clock was last read.
  bool has_gap = false;
  /// How far the pages' clock has crept ahead of `clock`, in steps too small for a dropout.
  std::int64_t drift = 0;
  /// The frames of the longest page so far.
  std::int64_t longest_page = 0;
};

/// By the pages' headers alone: the last granule of each link, less Opus's pre-skip.
std::int64_t ogg_granules(Source& source) {
  std::vector<std::int64_t> lengths;
  std::int64_t pre_skip = 0;
  std::string serial;
  std::string page;
  constexpr char begins_stream = 2;
  constexpr std::size_t longest_start = ogg_header_size + UINT8_MAX + opus_input_rate;
  for (std::uint64_t at = 0;
       (page = source.peek(at, longest_start)).size() >= ogg_header_size && page.starts_with("OggS");) {
    const std::size_t segments = little(page, ogg_segments, 1);
    const std::string_view body =
        std::string_view(page).substr(std::min(page.size(), ogg_header_size + segments));
    if ((page[ogg_flags] & begins_stream) != 0 && body.size() >= opus_input_rate &&
        OggCodec::for_stream(body)) {
      lengths.push_back(0);
      pre_skip = body.starts_with("Opus") ? static_cast<std::int64_t>(little(body, opus_pre_skip, 2)) : 0;
      serial = page.substr(ogg_serial, 4);
    }
    constexpr std::uint64_t believable = std::uint64_t{1} << 40;
    if (!lengths.empty() && has_at(page, ogg_serial, serial) && little(page, ogg_granule, 8) < believable)
      lengths.back() =
          std::max<std::int64_t>(0, static_cast<std::int64_t>(little(page, ogg_granule, 8)) - pre_skip);
    at += ogg_header_size;
    for (const unsigned char lacing : page.substr(ogg_header_size, segments)) at += 1 + lacing;
    if (source.ready(at, 0) > ignorable_trailer && source.peek(at, 4) != "OggS") return 0;
  }
  return std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0});
}

class OggReader final : public LossyReader {
 public:
  OggReader(Source& source, Listener listener) : LossyReader(source, std::move(listener)), pages_(source) {
    for (ogg_page page; !(link_ && link_->clock) && pages_.next(page, junk_);) take(page);
    if (!link_ || format_.channels == 0) fail_damaged("its Ogg headers are cut off or wrong");
    if (const double origin_s = static_cast<double>(link_->origin) / format_.rate;
        origin_s >= shortest_dropout_s) {
      listener_.note(
          "its clock starts at " + time_in_recording(origin_s) +
          ", as in a capture or after a dropout in the first second; times count from its first sample");
    }
    if (!source.size()) return;
    const std::int64_t frames = ogg_granules(source) / link_->codec->granules_per_frame - link_->origin;
    if (frames > 0) format_.frames = frames;
  }

 private:
  bool advance() override {
    ogg_page page;
    if (pages_.next(page, junk_)) {
      take(page);
      return true;
    }
    if (!link_->has_ended || junk_ > ignorable_trailer) warn_of_early_end();
    return false;
  }

  void take(ogg_page& page) {
    // A second stream that begins beside the first is a video, or another language.
    if (ogg_page_bos(&page) != 0 && (!link_ || link_->has_headers)) begin_link(page);
    if (!link_) return;
    if (link_->has_ended) {
      // The pages of a link whose beginning is lost cannot be decoded.
      if (junk_ > 0) junk_ += page.header_len + page.body_len;
      return;
    }
    if (ogg_stream_pagein(&link_->packets, &page) != 0) return;
    ogg_packet packet;
    while (const int outcome = ogg_stream_packetout(&link_->packets, &packet)) {
      if (outcome < 0) {
        note_hole();
      } else if (!link_->has_headers) {
        take_header(packet);
      } else {
        last_packet_at_ = decoded_.size();
        if (!link_->codec->decode(packet, decoded_)) link_->has_gap = true;
      }
    }
    junk_ = 0;
    link_->has_ended = ogg_page_eos(&page) != 0;
    if (!decoded_.empty()) place(ogg_page_granulepos(&page));
  }

  void begin_link(ogg_page& page) {
    auto codec = OggCodec::for_stream(
        {reinterpret_cast<const char*>(page.body), static_cast<std::size_t>(page.body_len)});
    if (!codec) return;
    if (link_ && (!link_->has_ended || junk_ > ignorable_trailer)) warn_of_early_end();
    link_ = std::make_unique<OggLink>(std::move(codec), ogg_page_serialno(&page));
  }

  void take_header(ogg_packet& packet) {
    link_->has_headers = link_->codec->take_header(packet);
    if (!link_->has_headers) return;
    const AudioFormat& format = link_->codec->format;
    if (format_.channels == 0) {
      format_ = format;
      format_.is_live = source_.is_live();
    }
    if (format.rate != format_.rate || format.channels != format_.channels)
      fail_unlike_streams(time_reached());
  }

  void note_hole() {
    if (!link_->has_headers) fail_damaged("a page of its headers is lost");
    // A broadcast's headers are followed by whichever page is being sent.
    if (!link_->clock && junk_ == 0) return;
    link_->has_gap = true;
    link_->codec->restart();
  }

  /// Hands on the frames of a page whose clock reads `granule` after them.
  void place(std::int64_t granule) {
    OggLink& link = *link_;
    const auto channels = static_cast<std::int64_t>(format_.channels);
    const std::int64_t count = std::ssize(decoded_) / channels;
    constexpr std::int64_t latest = std::int64_t{1} << 60;
    const std::int64_t end = granule >= 0 && granule < latest ? granule / link.codec->granules_per_frame
                                                              : link.clock.value_or(0) + count;
    if (!link.clock) {
      link.clock = link.has_gap || (link.has_ended && end < count) ? 0 : end - count;
      link.origin = std::max<std::int64_t>(*link.clock, 0);
    }
    const std::int64_t first = link.origin + link.codec->pre_skip;
    // Hands on the page's frames up to `until`, without those before and after the recording.
    std::int64_t done = 0;
    const auto hand_on = [&](std::int64_t until) {
      const std::int64_t start = *link.clock - done;
      const std::int64_t from = std::clamp(first - start, done, until);
      const std::int64_t to = link.has_ended ? std::clamp(end - start, from, until) : until;
      add(std::span(decoded_).subspan(from * channels, (to - from) * channels));
      *link.clock += until - done;
      done = until;
    };
    const auto skip = [&](std::int64_t frames, GapCause cause, std::int64_t doubt) {
      lose(std::max(*link.clock + frames, first) - std::max(*link.clock, first), cause, doubt);
      *link.clock += frames;
    };
    const std::int64_t missing = std::max<std::int64_t>(0, end - count - *link.clock);
    if (std::exchange(link.has_gap, false)) {
      skip(missing, GapCause::damage, 0);
      link.drift = 0;
    } else if (const std::int64_t step = missing - link.drift;
               static_cast<double>(step) >= shortest_dropout_s * format_.rate) {
      // A page does not say where among its packets a dropout lies. But writers end a page once it spans a
      // certain time, so one that overshoots that time had its dropout just before its last packet.
      const std::int64_t last_packet = static_cast<std::int64_t>(last_packet_at_) / channels;
      const bool ended_the_page =
          last_packet < link.longest_page - (count - last_packet) && last_packet + step > link.longest_page;
      if (ended_the_page) hand_on(last_packet);
      skip(step, GapCause::dropout, ended_the_page ? 0 : last_packet);
    } else {
      link.drift = std::max(link.drift, missing);
    }
    hand_on(count);
    link.longest_page = std::max(link.longest_page, count);
    decoded_.clear();
  }

  OggPages pages_;
  std::unique_ptr<OggLink> link_;
  /// Since the link's last page.
  std::uint64_t junk_ = 0;
  /// Of the current page.
  std::vector<float> decoded_;
  std::size_t last_packet_at_ = 0;
};

}  // namespace

bool is_ogg_audio(Source& source) {
  if (source.peek(0, 4) != "OggS") return false;
  const std::string header = source.peek(0, ogg_header_size);
  return header.size() == ogg_header_size &&
         OggCodec::for_stream(source.peek(ogg_header_size + little(header, ogg_segments, 1), 8)) != nullptr;
}

std::unique_ptr<AudioReader> open_ogg(Source& source, const Listener& listener) {
  return std::make_unique<OggReader>(source, listener);
}

}  // namespace phasor::io

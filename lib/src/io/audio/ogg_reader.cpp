// libsndfile closes up a damaged page without a word, reads only the first of several joined streams, and
// needs the file's end. So the pages are followed here, by their clocks.
#include <algorithm>
#include <numeric>

#include "io/audio/lossy_reader.hpp"
#include "io/audio/ogg_codecs.hpp"
#include "io/bytes.hpp"

namespace phasor::io {
namespace {

constexpr std::size_t ogg_header_size = 27;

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
};

/// By the pages' headers alone: the last granule of each link, less Opus's lead.
std::int64_t ogg_granules(Source& source) {
  std::vector<std::int64_t> lengths;
  std::int64_t lead = 0;
  std::string serial;
  std::string page;
  constexpr std::size_t longest_start = ogg_header_size + 255 + 12;
  for (std::uint64_t at = 0;
       (page = source.peek(at, longest_start)).size() >= ogg_header_size && page.starts_with("OggS");) {
    const std::size_t segments = little(page, 26, 1);
    const std::string_view body =
        std::string_view(page).substr(std::min(page.size(), ogg_header_size + segments));
    if ((page[5] & 2) != 0 && body.size() >= 12 && OggCodec::for_stream(body)) {
      lengths.push_back(0);
      lead = body.starts_with("Opus") ? static_cast<std::int64_t>(little(body, 10, 2)) : 0;
      serial = page.substr(14, 4);
    }
    constexpr std::uint64_t believable = std::uint64_t{1} << 40;
    if (!lengths.empty() && has_at(page, 14, serial) && little(page, 6, 8) < believable)
      lengths.back() = std::max<std::int64_t>(0, static_cast<std::int64_t>(little(page, 6, 8)) - lead);
    at += ogg_header_size;
    for (const unsigned char lacing : page.substr(ogg_header_size, segments)) at += 1 + lacing;
    if (source.ready(at, 0) > ignorable_trailer && source.peek(at, 4) != "OggS") return 0;
  }
  return std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0});
}

class OggReader final : public LossyReader {
 public:
  OggReader(Source& source, Notify warn) : LossyReader(source, std::move(warn)), pages_(source) {
    for (ogg_page page; !(link_ && link_->clock) && pages_.next(page, junk_);) take(page);
    if (!link_ || format_.channels == 0) fail_damaged("its Ogg headers are cut off or wrong");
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
      } else if (!link_->codec->decode(packet, decoded_)) {
        link_->has_gap = true;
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
    // A broadcast's headers are followed by whichever page is on the air.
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
    const std::int64_t first = link.origin + link.codec->lead_frames;
    std::int64_t start = *link.clock;
    if (std::exchange(link.has_gap, false)) {
      const std::int64_t resumes = std::max(start, end - count);
      lose(std::max(resumes, first) - std::max(start, first));
      start = resumes;
    }
    link.clock = start + count;
    const std::int64_t skipped = std::clamp<std::int64_t>(first - start, 0, count);
    const std::int64_t used = link.has_ended ? std::clamp(end - start, skipped, count) : count;
    add(std::span(decoded_).subspan(skipped * channels, (used - skipped) * channels));
    decoded_.clear();
  }

  OggPages pages_;
  std::unique_ptr<OggLink> link_;
  /// Since the link's last page.
  std::uint64_t junk_ = 0;
  std::vector<float> decoded_;
};

}  // namespace

bool is_ogg_audio(Source& source) {
  if (source.peek(0, 4) != "OggS") return false;
  const std::string header = source.peek(0, ogg_header_size);
  return header.size() == ogg_header_size &&
         OggCodec::for_stream(source.peek(ogg_header_size + little(header, 26, 1), 8)) != nullptr;
}

std::unique_ptr<AudioReader> open_ogg(Source& source, const Notify& notify) {
  return std::make_unique<OggReader>(source, notify);
}

}  // namespace phasor::io

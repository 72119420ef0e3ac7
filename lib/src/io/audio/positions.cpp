#include "io/audio/metadata.hpp"

#include <algorithm>
#include <set>

#include "io/audio/metadata.hpp"
#include "io/bytes.hpp"

namespace phasor::io {
namespace {

void put_little(std::string& body, std::size_t at, std::uint64_t value, std::size_t size = 4) {
  body.replace(at, size, as_little(value, size));
}

/// Edits the `size`-byte records from `first` on, whose count stands at `count_at`. Those for which `edit` is
/// false are dropped.
template <class Edit>
void edit_records(std::string& body, std::size_t count_at, std::size_t first, std::size_t size,
                  const Edit& edit) {
  if (body.size() < first || little(body, count_at, 4) > (body.size() - first) / size) return;
  const std::size_t count = little(body, count_at, 4);
  std::string kept;
  for (std::size_t i = 0; i < count; ++i) {
    if (std::string record = body.substr(first + i * size, size); edit(record)) kept += record;
  }
  body.replace(first, count * size, kept);
  put_little(body, count_at, kept.size() / size);
}

class PositionMover {
 public:
  explicit PositionMover(const AudioFormat& format)
      : start_(format.first_frame), length_(format.frames.value_or(UINT64_MAX)) {}

  /// Blocks that hold positions.
  void move(const std::string& id, std::string& body) {
    if (id == "cue ") move_cues(body);
    if (id == "smpl") move_loops(body);
    if (id == "MARK") move_markers(body);
    if (id == "cart") move_timers(body);
    if (start_ == 0) return;
    // Editors place a recording on their timeline by the time of its first sample.
    constexpr std::size_t reference_at = 338;
    if (id == "bext" && body.size() >= reference_at + 8)
      put_little(body, reference_at, little(body, reference_at, 8) + start_, 8);
    if (id == "iXML") {
      move_xml_time(body, "<BWF_TIME_REFERENCE_HIGH>", "<BWF_TIME_REFERENCE_LOW>");
      move_xml_time(body, "<TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_HI>", "<TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_LO>");
    }
    if (id == flac_comments_id) move_commented_time(body);
  }

  /// Blocks that refer to the markers of others.
  void drop_references(const std::string& id, std::string& body) const {
    if (dropped_.empty()) return;
    if (id == "LIST" && body.starts_with("adtl")) drop_labels(body);
    if (id == "plst")
      edit_records(body, 0, 4, 12,
                   [&](const std::string& segment) { return !dropped_.contains(little(segment, 0, 4)); });
    constexpr std::size_t instrument_size = 20;
    if (id != "INST" || body.size() < instrument_size) return;
    for (const std::size_t loop : {8, 14}) {
      if (dropped_.contains(big(body, loop + 2, 2)) || dropped_.contains(big(body, loop + 4, 2)))
        put_little(body, loop, 0, 6);
    }
  }

 private:
  bool holds(std::uint64_t position) const { return position >= start_ && position - start_ <= length_; }

  void move_cues(std::string& body) {
    edit_records(body, 0, 4, 24, [&](std::string& cue) {
      const std::uint64_t position = little(cue, 20, 4);
      if (!holds(position)) dropped_.insert(little(cue, 0, 4));
      // The place in the playlist is the same number again, or else an order that stays.
      if (little(cue, 4, 4) == position) put_little(cue, 4, position - start_);
      put_little(cue, 20, position - start_);
      return holds(position);
    });
  }

  void move_loops(std::string& body) const {
    edit_records(body, 28, 36, 24, [&](std::string& loop) {
      const std::uint64_t first = little(loop, 8, 4);
      const std::uint64_t last = little(loop, 12, 4);
      put_little(loop, 8, first - start_);
      put_little(loop, 12, last - start_);
      return holds(first) && holds(last);
    });
  }

  /// AES46's eight timers, of which an unused one has no name.
  void move_timers(std::string& body) const {
    constexpr std::size_t first = 684;
    constexpr std::size_t end = first + 64;
    for (std::size_t at = first; at < end && body.size() >= end; at += 8) {
      const std::uint64_t position = little(body, at + 4, 4);
      if (little(body, at, 4) == 0) continue;
      holds(position) ? put_little(body, at + 4, position - start_) : put_little(body, at, 0, 8);
    }
  }

  void move_markers(std::string& body) {
    constexpr std::size_t name_at = 6;
    if (body.size() < 2) return;
    std::string kept;
    std::size_t count = 0;
    for (std::size_t i = 0, at = 2, size = 0; i < big(body, 0, 2); ++i, at += size) {
      if (at + name_at >= body.size()) return;
      size = name_at + (big(body, at + name_at, 1) + 2) / 2 * 2;
      const std::uint64_t position = big(body, at + 2, 4);
      if (holds(position)) {
        kept += body.substr(at, size).replace(2, 4, as_big(position - start_, 4));
        ++count;
      } else {
        dropped_.insert(big(body, at, 2));
      }
    }
    body = as_big(count, 2) + kept;
  }

  void drop_labels(std::string& body) const {
    std::string kept = "adtl";
    for (std::size_t at = 4, size = 0; at + 12 <= body.size(); at += size) {
      size = 8 + (little(body, at + 4, 4) + 1) / 2 * 2;
      if (!dropped_.contains(little(body, at + 8, 4))) kept += body.substr(at, size);
    }
    body = kept;
  }

  /// iXML splits the time into two 32-bit halves. Only their digits are replaced, so the rest stays byte for
  /// byte.
  void move_xml_time(std::string& xml, std::string_view high, std::string_view low) const {
    if (xml.find(high) == std::string::npos || xml.find(low) == std::string::npos) return;
    const auto text_at = [&](std::string_view tag) { return xml.find(tag) + tag.size(); };
    const auto half = [&](std::string_view tag) -> std::uint64_t {
      return leading_number<std::uint32_t>(std::string_view(xml).substr(text_at(tag)));
    };
    const std::uint64_t time = (half(high) << 32 | half(low)) + start_;
    for (const auto& [tag, value] : {std::pair(high, time >> 32), std::pair(low, time & UINT32_MAX)}) {
      const std::size_t at = text_at(tag);
      xml.replace(at, xml.find_first_not_of("0123456789", at) - at, std::to_string(value));
    }
  }

  void move_commented_time(std::string& body) const {
    VorbisComments comments(body);
    const std::optional<std::string> time = comments.find("time_reference");
    if (!time) return;
    comments.set("time_reference", std::to_string(leading_number<std::uint64_t>(*time) + start_));
    body = comments.bytes();
  }

  std::uint64_t start_;
  std::uint64_t length_;
  /// The numbers of the markers that lie outside.
  std::set<std::uint64_t> dropped_;
};

}  // namespace

void move_positions(AudioFormat& format) {
  PositionMover mover(format);
  for (MetadataBlock& block : format.blocks) mover.move(block.id, block.body);
  for (MetadataBlock& block : format.blocks) mover.drop_references(block.id, block.body);
}

}  // namespace phasor::io

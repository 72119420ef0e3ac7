#include "io/audio/metadata.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <functional>
#include <numeric>

#include "io/audio/metadata.hpp"
#include "io/bytes.hpp"
#include "phasor/text.hpp"

namespace phasor::io {
namespace {

constexpr std::string_view mask_comment = "WAVEFORMATEXTENSIBLE_CHANNEL_MASK";

auto is_comment_named(std::string_view name) {
  return [key = lowercase(name) + "="](std::string_view entry) {
    return lowercase(entry.substr(0, key.size())) == key;
  };
}

}  // namespace

Speakers vorbis_speakers(std::size_t channels) {
  switch (channels) {
    case 3:
      return {front_left, front_centre, front_right};
    case 4:
      return {front_left, front_right, back_left, back_right};
    case 5:
      return {front_left, front_centre, front_right, back_left, back_right};
    case 6:
      return {front_left, front_centre, front_right, back_left, back_right, low_frequency};
    case 7:
      return {front_left, front_centre, front_right, side_left, side_right, back_centre, low_frequency};
    case 8:
      return {front_left, front_centre, front_right, side_left,
              side_right, back_left,    back_right,  low_frequency};
    default:
      return {};
  }
}

std::uint32_t flac_default_mask(std::size_t channels) {
  constexpr std::array<std::uint32_t, 9> masks{0, 0, 0, 0x7, 0x33, 0x607, 0x60F, 0x70F, 0x63F};
  return channels < masks.size() ? masks[channels] : 0;
}

std::uint32_t mask_of(const Speakers& speakers) {
  return std::accumulate(speakers.begin(), speakers.end(), 0U, std::bit_or<>());
}

std::vector<std::size_t> wav_order(const Speakers& speakers, std::size_t channels) {
  std::vector<std::size_t> order(channels);
  std::iota(order.begin(), order.end(), 0);
  if (speakers.size() == channels)
    std::ranges::sort(order, {}, [&](std::size_t place) { return speakers[place]; });
  return order;
}

VorbisComments::VorbisComments(std::string_view block) {
  const auto take = [&](std::string& text) {
    if (block.size() < 4 || little(block, 0, 4) > block.size() - 4) return false;
    text = block.substr(4, little(block, 0, 4));
    block.remove_prefix(4 + text.size());
    return true;
  };
  if (!take(vendor_) || block.size() < 4) return;
  const std::size_t count = little(block, 0, 4);
  block.remove_prefix(4);
  for (std::string entry; entries_.size() < count && take(entry);) entries_.push_back(entry);
}

std::string VorbisComments::bytes() const {
  std::string block = as_little(vendor_.size(), 4) + vendor_ + as_little(entries_.size(), 4);
  for (const std::string& entry : entries_) block += as_little(entry.size(), 4) + entry;
  return block;
}

std::optional<std::string> VorbisComments::find(std::string_view name) const {
  const auto entry = std::ranges::find_if(entries_, is_comment_named(name));
  return entry != entries_.end() ? std::optional(entry->substr(name.size() + 1)) : std::nullopt;
}

void VorbisComments::set(std::string_view name, const std::string& value) {
  std::erase_if(entries_, is_comment_named(name));
  if (!value.empty()) entries_.push_back(std::string(name) + "=" + value);
}

std::map<int, std::string> VorbisComments::common_tags() const {
  std::map<int, std::string> tags;
  for (const TagNames& tag : tag_names) {
    if (const auto text = find(tag.vorbis)) tags[tag.number] = *text;
  }
  return tags;
}

std::optional<std::uint32_t> VorbisComments::channel_mask() const {
  const std::string text = lowercase(find(mask_comment).value_or(""));
  std::uint32_t mask = 0;
  if (!text.starts_with("0x") ||
      std::from_chars(text.data() + 2, text.data() + text.size(), mask, 16).ec != std::errc{})
    return std::nullopt;
  return mask;
}

void VorbisComments::set_channel_mask(std::optional<std::uint32_t> mask) {
  std::array<char, 16> text{};
  if (mask) std::snprintf(text.data(), text.size(), "0x%04X", *mask);
  set(mask_comment, text.data());
}

}  // namespace phasor::io

#include "io/audio/speakers.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

namespace phasor::io {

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

}  // namespace phasor::io

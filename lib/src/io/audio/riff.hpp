#pragma once

#include <array>
#include <utility>

#include "io/audio/readers.hpp"

namespace phasor::io::riff {

inline constexpr std::uint64_t pcm = 1;
inline constexpr std::uint64_t mpeg = 0x50;
inline constexpr std::uint64_t mpeg_layer_3 = 0x55;
inline constexpr std::uint64_t extensible = 0xFFFE;
inline constexpr std::uint64_t unknown_size = 0xFFFFFFFF;

/// Offsets in the format chunk.
enum FormatField {
  tag_at = 0,
  channels_at = 2,
  rate_at = 4,
  frame_size_at = 12,
  bits_at = 14,
  valid_bits_at = 18,
  mask_at = 20,
  subformat_at = 24
};

/// The format tag of each encoding that WAV can hold.
inline constexpr std::array<std::pair<Encoding, std::uint64_t>, 8> format_tags{{{Encoding::u8, 1},
                                                                                {Encoding::s16, 1},
                                                                                {Encoding::s24, 1},
                                                                                {Encoding::s32, 1},
                                                                                {Encoding::f32, 3},
                                                                                {Encoding::f64, 3},
                                                                                {Encoding::alaw, 6},
                                                                                {Encoding::mulaw, 7}}};

/// Larger blocks of metadata are not carried over.
inline constexpr std::uint64_t largest_block = 1 << 24;

}  // namespace phasor::io::riff

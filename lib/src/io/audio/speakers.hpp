#pragma once

#include <cstdint>
#include <vector>

namespace phasor::io {

/// The bits of WAV's channel mask. Channels are always given in the order of these bits.
enum Speaker : std::uint32_t {
  front_left = 0x1,
  front_right = 0x2,
  front_centre = 0x4,
  low_frequency = 0x8,
  back_left = 0x10,
  back_right = 0x20,
  left_of_centre = 0x40,
  right_of_centre = 0x80,
  back_centre = 0x100,
  side_left = 0x200,
  side_right = 0x400,
};

/// The speakers of a file's channels, as it stores them. Empty where they are not known.
using Speakers = std::vector<std::uint32_t>;

/// Vorbis I, section 4.3.9, which Opus follows. Empty for mono and stereo, which need no mask.
Speakers vorbis_speakers(std::size_t channels);
/// What FLAC implies when no comment states a mask.
std::uint32_t flac_default_mask(std::size_t channels);

std::uint32_t mask_of(const Speakers& speakers);
/// For each channel in WAV's order, its place in the file.
std::vector<std::size_t> wav_order(const Speakers& speakers, std::size_t channels);

}  // namespace phasor::io

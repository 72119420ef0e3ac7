#pragma once

#include <sndfile.h>

#include <array>
#include <string_view>
#include <utility>

#include "io/audio/readers.hpp"

namespace phasor::io::riff {

inline constexpr std::uint64_t extensible = 0xFFFE;
inline constexpr std::uint64_t unknown_size = 0xFFFFFFFF;

/// The format tag of each encoding that WAV can hold.
inline constexpr std::array<std::pair<Encoding, std::uint64_t>, 8> format_tags{{{Encoding::u8, 1},
                                                                                {Encoding::s16, 1},
                                                                                {Encoding::s24, 1},
                                                                                {Encoding::s32, 1},
                                                                                {Encoding::f32, 3},
                                                                                {Encoding::f64, 3},
                                                                                {Encoding::alaw, 6},
                                                                                {Encoding::mulaw, 7}}};

/// The entries of a LIST INFO chunk, by libsndfile's string numbers.
inline constexpr std::array<std::pair<int, std::string_view>, 9> info_ids{{{SF_STR_TITLE, "INAM"},
                                                                           {SF_STR_COPYRIGHT, "ICOP"},
                                                                           {SF_STR_SOFTWARE, "ISFT"},
                                                                           {SF_STR_ARTIST, "IART"},
                                                                           {SF_STR_COMMENT, "ICMT"},
                                                                           {SF_STR_DATE, "ICRD"},
                                                                           {SF_STR_ALBUM, "IPRD"},
                                                                           {SF_STR_TRACKNUMBER, "ITRK"},
                                                                           {SF_STR_GENRE, "IGNR"}}};

/// Larger blocks of metadata are not carried over.
inline constexpr std::uint64_t largest_block = 1 << 24;

}  // namespace phasor::io::riff

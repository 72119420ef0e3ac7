#pragma once

#include <sndfile.h>

#include <array>
#include <string_view>

namespace phasor::io {

/// What each container calls a tag. Empty where it has no name for it.
struct TagNames {
  /// libsndfile's, which is the key of AudioFormat::tags.
  int number;
  std::string_view riff;
  std::string_view vorbis;
  std::string_view id3;
};

inline constexpr auto tag_names = std::to_array<TagNames>({
    {SF_STR_TITLE, "INAM", "title", "TIT2"},
    {SF_STR_COPYRIGHT, "ICOP", "copyright", "TCOP"},
    {SF_STR_SOFTWARE, "ISFT", "software", "TSSE"},
    {SF_STR_ARTIST, "IART", "artist", "TPE1"},
    {SF_STR_COMMENT, "ICMT", "comment", "COMM"},
    {SF_STR_DATE, "ICRD", "date", "TDRC"},
    {SF_STR_ALBUM, "IPRD", "album", "TALB"},
    {SF_STR_TRACKNUMBER, "ITRK", "tracknumber", "TRCK"},
    {SF_STR_GENRE, "IGNR", "genre", "TCON"},
    {SF_STR_LICENSE, "", "license", ""},
});

}  // namespace phasor::io

#pragma once

#include <sndfile.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "phasor/io/audio.hpp"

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

/// The tags of Vorbis, Opus and FLAC.
class VorbisComments {
 public:
  /// Keeps what comes before any damage.
  explicit VorbisComments(std::string_view block);
  std::string bytes() const;

  /// Names are compared without regard to case.
  std::optional<std::string> find(std::string_view name) const;
  /// An empty value removes the comment.
  void set(std::string_view name, const std::string& value);

  /// As AudioFormat::tags.
  std::map<int, std::string> common_tags() const;
  /// The comment in which FLAC keeps WAV's speaker positions.
  std::optional<std::uint32_t> channel_mask() const;
  void set_channel_mask(std::optional<std::uint32_t> mask);

 private:
  std::string vendor_;
  std::vector<std::string> entries_;
};

/// A FLAC's marker, and the header and body of the STREAMINFO block that must follow it.
inline constexpr std::size_t flac_head_size = 42;
/// The id of the MetadataBlock that holds a FLAC's comments.
inline constexpr std::string_view flac_comments_id = "\4";

/// Makes the places that metadata names count from the selection's first frame: time references move on, and
/// markers and loops move back, or go if they lie outside. A block that is too short to parse stays as it is.
void move_positions(AudioFormat& format);

}  // namespace phasor::io

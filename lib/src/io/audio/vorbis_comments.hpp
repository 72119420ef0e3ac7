#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "phasor/io/audio.hpp"

namespace phasor::io {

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

/// The id of the MetadataBlock that holds a FLAC's comments.
inline constexpr std::string_view flac_comments_id = "\4";

}  // namespace phasor::io

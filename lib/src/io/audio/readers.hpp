#pragma once

#include "io/ffmpeg.hpp"
#include "io/system/source.hpp"
#include "phasor/io/audio.hpp"

namespace phasor::io {

/// The frames in a block that suits the cache.
std::size_t block_frames(const AudioFormat& format);
/// Those of a live stream's block, where a decoder cannot tell how much has arrived.
inline constexpr std::size_t live_block_frames = 4096;
/// A file shorter than this is done before a thread for reading or writing would pay.
inline constexpr std::size_t blocks_before_a_thread = 8;
/// So many unknown bytes after the audio are taken for a tag or padding.
inline constexpr std::uint64_t ignorable_trailer = 4096;
/// Of the metadata of a FLAC or an AIFF.
inline constexpr std::size_t most_kept_blocks = 16;

/// For files that were joined end to end. `time` says where.
[[noreturn]] void fail_unlike_streams(const std::string& time);

bool is_wav(Source& source);
bool is_mpeg_audio(Source& source);
/// Vorbis or Opus.
bool is_ogg_audio(Source& source);
/// MP4, WebM and the like.
bool is_ffmpeg_audio(Source& source);
/// Past any ID3v2 tags at the start.
std::uint64_t skip_id3(Source& source);
/// Of all the parts of a FLAC file, if each states its own. It looks through the whole file, so a reader
/// gives only the first part's.
std::optional<std::uint64_t> joined_flac_frames(Source& source);

/// The readers keep a reference to `source`.
std::unique_ptr<AudioReader> open_wav(Source& source, const Listener& listener);
std::unique_ptr<AudioReader> open_raw_audio(Source& source, const RawAudio& layout, const Listener& listener);
std::unique_ptr<AudioReader> open_flac(Source& source, const Listener& listener);
std::unique_ptr<AudioReader> open_ogg(Source& source, const Listener& listener);
std::unique_ptr<AudioReader> open_mpeg(Source& source, const Listener& listener);
/// The MPEG frames inside a container whose name and tags `format` gives.
std::unique_ptr<AudioReader> read_embedded_mpeg(Source& source, AudioFormat format, std::uint64_t offset,
                                                std::optional<std::uint64_t> size, const Listener& listener);
std::unique_ptr<AudioReader> open_ffmpeg_audio(Source& source, const Listener& listener);
std::unique_ptr<AudioReader> open_with_ffmpeg(Source& source, const FfmpegFormat& format,
                                              const Listener& listener);
/// Any other container that libsndfile knows.
std::unique_ptr<AudioReader> open_other_audio(Source& source, const Listener& listener);

/// What the start and duration of `options` leave of a stream's length, if that is known.
std::optional<std::uint64_t> selected_frames(std::optional<std::uint64_t> frames, double rate,
                                             const ReadOptions& options);
/// Applies the channel, start and duration of `options`. With `floating`, or after mixing, blocks are floats.
std::unique_ptr<AudioReader> select_audio(std::unique_ptr<AudioReader> reader, const ReadOptions& options,
                                          bool floating);

}  // namespace phasor::io

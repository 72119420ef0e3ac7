#pragma once

#include "phasor/io/audio.hpp"
#include "platform/source.hpp"

namespace phasor::io {

/// The frames in a block that suits the cache.
std::size_t block_frames(const AudioFormat& format);

bool is_wav(Source& source);
bool is_mpeg_audio(Source& source);
/// Past an ID3v2 tag, if the file starts with one.
std::uint64_t skip_id3(Source& source);

/// The readers keep a reference to `source`.
std::unique_ptr<AudioReader> open_wav(Source& source, const Notify& notify);
std::unique_ptr<AudioReader> open_raw_audio(Source& source, const RawAudio& layout, const Notify& notify);
std::unique_ptr<AudioReader> open_flac(Source& source, const Notify& notify);
std::unique_ptr<AudioReader> open_ogg(Source& source, const Notify& notify);
std::unique_ptr<AudioReader> open_mpeg(Source& source, const Notify& notify);
/// Any other container that libsndfile knows.
std::unique_ptr<AudioReader> open_other_audio(Source& source, const Notify& notify);

/// Applies the channel, start and duration of `options`. With `floating`, or after mixing, blocks are floats.
std::unique_ptr<AudioReader> select_audio(std::unique_ptr<AudioReader> reader, const ReadOptions& options,
                                          bool floating);

}  // namespace phasor::io

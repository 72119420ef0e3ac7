#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/sink.hpp"
#include "io/source.hpp"
#include "phasor/io.hpp"

namespace phasor::io {

/// A container's own block of metadata, kept byte for byte.
struct MetadataBlock {
  std::string id;
  std::string body;
};

struct AudioFormat {
  /// "wav", "flac" and so on.
  std::string container;
  double rate = 0;
  std::size_t channels = 0;
  /// How the file stores samples, or the encoding that holds its decoded samples exactly.
  Encoding encoding = Encoding::f32;
  /// Of headerless audio.
  bool big_endian = false;
  /// The type of the blocks. int16 and int32 are left-justified; floats have full scale at 1.
  ElementType type = ElementType::float32;
  /// What the header promises, where that can be believed. Never allocate from it.
  std::optional<std::uint64_t> frames;
  bool frames_are_exact = false;
  /// WAV's speaker positions; 0 if unknown.
  std::uint32_t channel_mask = 0;
  /// By libsndfile's string numbers, for another container.
  std::map<int, std::string> tags;
  /// For the same container.
  std::vector<MetadataBlock> blocks;
};

std::size_t bytes_of(Encoding encoding);
std::string_view name_of(Encoding encoding);
/// The type of block that holds an encoding exactly.
ElementType block_type(Encoding encoding);
/// The value that stands for 1 in a block.
double full_scale(ElementType type);
/// A block as float32 or float64, with full scale at 1.
AnyArray normalised(const ArrayView& block, ElementType type);

class AudioReader {
 public:
  virtual ~AudioReader() = default;

  const AudioFormat& format() const { return format_; }
  /// The next [frames, channels], valid until the next call. A live stream gives what it has. Empty at the
  /// end.
  virtual ArrayView next() = 0;

 protected:
  AudioFormat format_;
};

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

/// [channels, samples] or [samples] as a stream. Values stay as they are, unless `as_pcm` lets int16 and
/// int32 stand for PCM samples.
std::unique_ptr<AudioReader> read_from_memory(AnyArray signal, double rate, bool as_pcm);

/// Applies the channel, start and duration of `options`. With `floating`, or after mixing, blocks are floats.
std::unique_ptr<AudioReader> select_audio(std::unique_ptr<AudioReader> reader, const ReadOptions& options,
                                          bool floating);

/// Gathers blocks as [channels, samples].
class AudioCollector {
 public:
  AudioCollector(ElementType type, std::size_t channels) : frames_(type, {0, channels}) {}
  void add(const ArrayView& block);
  AnyArray take();

 private:
  AnyArray frames_;
  std::size_t count_ = 0;
};

enum class AudioContainer { wav, flac, aiff, raw };

/// Rounds and clips blocks of any type to the file's encoding.
class AudioWriter {
 public:
  /// Keeps the encoding of `format` where the container can hold it, and says so where not.
  AudioWriter(Sink& sink, AudioContainer container, AudioFormat format, const Notify& notify);
  ~AudioWriter();

  void write(const ArrayView& block);
  void finish();

  class Encoder;

 private:
  Sink& sink_;
  AudioFormat format_;
  bool keeps_encoding_;
  Notify notify_;
  std::unique_ptr<Encoder> encoder_;
  std::size_t clipped_ = 0;
};

}  // namespace phasor::io

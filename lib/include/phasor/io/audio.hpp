#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "phasor/io.hpp"
#include "phasor/io/sink.hpp"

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
  /// The frames of the file that a selection left out before the first block.
  std::uint64_t first_frame = 0;
  /// One for each channel, or empty where the channels are the file's own from 0 on and have no names.
  std::vector<ChannelLabel> labels;
  /// The two channels are the real and imaginary parts of one complex signal.
  bool is_iq = false;
  /// How many of an integer sample's top bits count, where the file says that not all do; otherwise 0.
  std::size_t valid_bits = 0;
  /// The audio comes through a pipe, so a block may be long in coming.
  bool is_live = false;
  /// What the radio that recorded the two channels was tuned to, where the file says; otherwise 0.
  double centre_hz = 0;

  /// The float type that holds every sample exactly.
  ElementType value_type() const {
    const bool wide = type == ElementType::float64 || encoding == Encoding::s32 || encoding == Encoding::f64;
    return wide ? ElementType::float64 : ElementType::float32;
  }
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

/// [channels, samples] or [samples] as a stream. Values stay as they are, unless `as_pcm` lets int16 and
/// int32 stand for PCM samples.
std::unique_ptr<AudioReader> read_from_memory(AnyArray signal, double rate, bool as_pcm);

/// Reads and decodes on a thread of its own while the caller computes. The listeners in ReadOptions are then
/// called from that thread. A live stream is handed back as it is, and a short file starts no thread.
std::unique_ptr<AudioReader> read_ahead(std::unique_ptr<AudioReader> reader);

/// Gathers blocks as [channels, samples].
class AudioCollector {
 public:
  /// `type` is float32 or float64. With the exact number of frames expected, no sample is moved twice.
  AudioCollector(ElementType type, std::size_t channels, std::size_t expected_frames = 0);
  void add(const ArrayView& block);
  AnyArray take();

 private:
  void set_row_length(std::size_t length);

  AnyArray rows_;
  std::size_t count_ = 0;
};

enum class AudioContainer { wav, flac, aiff, raw };

/// Rounds and clips blocks of any type to the file's encoding.
class AudioWriter {
 public:
  /// Keeps the encoding of `format` where the container can hold it, and says so where not. Markers and
  /// time references are moved by its `first_frame`.
  AudioWriter(Sink& sink, AudioContainer container, AudioFormat format, const Notify& notify);
  ~AudioWriter();

  /// Encodes and writes on a thread of its own while the caller computes, unless the sink is a pipe. The
  /// caller must then leave the sink alone until `finish`. A failure comes out of a later `write`, or of
  /// `finish`.
  void write_behind();

  /// [frames, channels].
  void write(const ArrayView& block);
  void finish();

  class Encoder;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace phasor::io

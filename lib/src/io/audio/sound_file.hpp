#pragma once

#include <sndfile.h>

#include <exception>
#include <functional>

#include "io/audio/readers.hpp"

namespace phasor::io {

/// libsndfile on our own input and output. That keeps it from guessing formats by name, from misreading
/// pipes, and from hiding write errors.
class SoundFile {
 public:
  struct Stream {
    /// Reads or writes at an offset, and returns the bytes moved.
    std::function<std::size_t(std::uint64_t offset, void* bytes, std::size_t count)> transfer;
    /// Empty for a stream whose end is not known, or must not be looked for.
    std::function<std::uint64_t()> size;
  };

  /// `info` describes what is written, or headerless audio; otherwise it is zero.
  SoundFile(Stream stream, int mode, const SF_INFO& info);
  SoundFile(const SoundFile&) = delete;
  SoundFile& operator=(const SoundFile&) = delete;
  ~SoundFile();

  SNDFILE* get() const { return file_; }
  const SF_INFO& info() const { return info_; }
  std::uint64_t position() const { return position_; }

  /// Up to the block's length; returns the frames read.
  std::size_t read(ElementType type, void* frames, std::size_t count);
  void write(const ArrayView& block);
  void close();

 private:
  static sf_count_t transfer(void* bytes, sf_count_t count, void* self);
  static sf_count_t seek(sf_count_t offset, int whence, void* self);
  void rethrow() const;

  Stream stream_;
  SF_INFO info_;
  std::uint64_t position_ = 0;
  std::exception_ptr failure_;
  SNDFILE* file_ = nullptr;
};

int subtype_of(Encoding encoding);
/// The encoding that holds a subtype's decoded samples exactly.
Encoding encoding_of(int subtype);
/// For headerless samples.
SF_INFO raw_info(const AudioFormat& format);

/// Where headerless samples lie in a source.
struct PcmExtent {
  std::uint64_t offset = 0;
  /// Empty if they run to its end.
  std::optional<std::uint64_t> size = {};
  /// The bytes of an integer sample, if that is over 4. The format's encoding is then f64.
  std::size_t wide_bytes = 0;
  /// Hears the offset at which the samples ran out.
  std::function<void(std::uint64_t end)> at_end = {};
};

std::unique_ptr<AudioReader> read_pcm(Source& source, AudioFormat format, const PcmExtent& extent,
                                      const Listener& listener);

}  // namespace phasor::io

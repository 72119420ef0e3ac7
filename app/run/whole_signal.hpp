#pragma once

#include <memory>

#include "run/job.hpp"

namespace phasor::app {

/// The frames that a stream is sure to have, or 0.
inline std::uint64_t sure_frames(const io::AudioFormat& format) {
  return format.frames_are_exact ? format.frames.value_or(0) : 0;
}

/// For bytes_needed: nothing where the length is not certain.
inline std::optional<std::uint64_t> known_frames(const io::AudioFormat& format) {
  return format.frames_are_exact ? format.frames : std::nullopt;
}

/// What a reader holds of a stream while the job computes.
double reading_bytes(const io::AudioFormat& format);

/// A signal that is needed all at once. Its format is known before it is read, so that a job can be refused
/// in time.
class WholeSignal {
 public:
  explicit WholeSignal(io::Input& input);

  const io::AudioFormat& format() const { return format_; }
  /// What `load` has still to allocate, as far as that is known.
  double bytes() const;
  /// As Input::load, with floats that are finite. Call it once.
  io::Data load(Job& job);

 private:
  io::Input& input_;
  /// Null for an array or a table, which is in `data_` already.
  std::unique_ptr<io::AudioReader> reader_;
  io::AudioFormat format_;
  io::Data data_;
};

}  // namespace phasor::app

#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "io/system/descriptor.hpp"
#include "phasor/memory.hpp"

namespace phasor::io {

/// The bytes of a file or a pipe, by offset. A pipe keeps what was read until it is released.
class Source {
 public:
  /// "-" is standard input.
  explicit Source(const std::string& path);
  /// The output of a program that works as fast as it can, which is a pipe but is not live.
  explicit Source(Descriptor pipe) : file_(std::move(pipe)) {}
  static Source from_memory(std::string_view bytes);

  /// Known unless this is a pipe.
  std::optional<std::uint64_t> size() const { return size_; }
  /// Whether the user named a regular file, even if it came as standard input.
  bool is_regular_file() const { return regular_; }

  /// Whether this is a pipe whose writer may keep us waiting.
  bool is_live() const { return live_; }

  /// Fewer bytes than asked for only at the end. Throws if a file has become shorter.
  std::size_t read(std::uint64_t offset, void* out, std::size_t count);
  std::string peek(std::uint64_t offset, std::size_t count);
  /// Up to `limit` bytes from `offset` on, which are released. Memory grows only with what really arrives.
  Buffer take(std::uint64_t offset = 0, std::uint64_t limit = UINT64_MAX);

  /// The bytes from `offset` on that can be read without waiting, after waiting for `at_least`.
  std::uint64_t ready(std::uint64_t offset, std::size_t at_least);
  /// Promises not to read before `offset` again.
  void release(std::uint64_t offset) { released_ = std::max(released_, offset); }

  /// Copies a pipe to a temporary file, for formats that need their size or their end.
  void spool();
  /// An open file that holds just these bytes, for another program to read.
  const Descriptor& as_file();

 private:
  Source() = default;
  void fill(std::uint64_t end);
  void copy_to_scratch_file();

  Descriptor file_;
  std::optional<std::uint64_t> size_;
  bool regular_ = false;
  bool live_ = false;
  /// Where the file's offset stood when it was handed to us.
  std::uint64_t origin_ = 0;

  Buffer window_;
  std::uint64_t window_start_ = 0;
  std::size_t window_size_ = 0;
  std::uint64_t released_ = 0;
  bool ended_ = false;
};

}  // namespace phasor::io

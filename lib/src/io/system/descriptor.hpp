#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace phasor::io {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  /// A name by which this process can open the file again.
  std::string path() const;

  /// Writes everything, at `offset` if there is one. False leaves the cause in errno.
  bool write(std::string_view bytes, std::optional<std::uint64_t> offset = {}) const;
  /// What one read gives; 0 at the end, or instead of waiting once the process is interrupted. Throws on
  /// failure.
  std::size_t read(void* out, std::size_t size, std::optional<std::uint64_t> offset = {}) const;

 private:
  int number_ = -1;
};

/// Whether an input may have ended early because of Ctrl-C.
bool reading_stopped();

/// A file with no name under TMPDIR.
Descriptor open_scratch_file();

/// Throws ErrorKind::file for errno: "cannot <action>: <cause>; <remedy>".
[[noreturn]] void fail_with_errno(const std::string& action, const std::string& subject = {});

}  // namespace phasor::io

#pragma once

#include <tiffio.h>

#include <exception>
#include <functional>
#include <string>

namespace phasor::io {

/// libtiff on our own input and output, with its complaints kept instead of printed.
class TiffHandle {
 public:
  struct Stream {
    /// Reads or writes at an offset, and returns the bytes moved.
    std::function<std::size_t(std::uint64_t offset, void* bytes, std::size_t count)> read;
    std::function<std::size_t(std::uint64_t offset, void* bytes, std::size_t count)> write;
    std::function<std::uint64_t()> size;
  };

  TiffHandle(Stream stream, const char* mode);
  TiffHandle(const TiffHandle&) = delete;
  TiffHandle& operator=(const TiffHandle&) = delete;
  ~TiffHandle();

  TIFF* get() const { return tiff_; }

  /// Whether libtiff has reported an error since the last call.
  static bool take_complaint();
  /// Throws the stream's own error if it had one, or else libtiff's.
  [[noreturn]] void fail() const;

 private:
  template <bool writing>
  static tmsize_t transfer(thandle_t self, void* bytes, tmsize_t count);
  static toff_t seek(thandle_t self, toff_t offset, int whence);

  Stream stream_;
  std::uint64_t position_ = 0;
  std::exception_ptr failure_;
  TIFF* tiff_ = nullptr;
};

}  // namespace phasor::io

#pragma once

#include <tiffio.h>

#include <exception>
#include <string>

#include "io/system/source.hpp"

namespace phasor::io {

/// libtiff on our own input, with its complaints kept instead of printed.
class TiffHandle {
 public:
  explicit TiffHandle(Source& source);
  TiffHandle(const TiffHandle&) = delete;
  TiffHandle& operator=(const TiffHandle&) = delete;
  ~TiffHandle();

  TIFF* get() const { return tiff_; }

  /// A tag of the current directory. T must be the type that libtiff keeps it in.
  template <class T>
  T field(ttag_t tag, T otherwise = {}) const {
    TIFFGetFieldDefaulted(tiff_, tag, &otherwise);
    return otherwise;
  }

  /// Whether libtiff has reported an error on this thread since the last call.
  static bool take_complaint();
  /// Its first warning since the last call, leaving out those that say nothing about the pixels.
  static std::string take_warning();
  /// Throws the source's own error if it had one, or else libtiff's.
  [[noreturn]] void fail() const;

 private:
  static tmsize_t read(thandle_t self, void* bytes, tmsize_t count);
  static toff_t seek(thandle_t self, toff_t offset, int whence);

  Source& source_;
  std::uint64_t position_ = 0;
  std::exception_ptr failure_;
  TIFF* tiff_ = nullptr;
};

}  // namespace phasor::io

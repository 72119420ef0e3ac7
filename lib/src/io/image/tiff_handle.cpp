#include "io/image/tiff_handle.hpp"

#include <array>
#include <cstdio>
#include <mutex>

#include "io/bytes.hpp"

namespace phasor::io {
namespace {

// Before libtiff 4.5, handlers are global.
thread_local std::array<char, 256> last_complaint{};
thread_local bool complained = false;

[[gnu::format(printf, 2, 0)]] void keep_complaint(const char*, const char* format, va_list arguments) {
  std::vsnprintf(last_complaint.data(), last_complaint.size(), format, arguments);
  complained = true;
}

}  // namespace

TiffHandle::TiffHandle(Stream stream, const char* mode) : stream_(std::move(stream)) {
  static std::once_flag handlers;
  std::call_once(handlers, [] {
    TIFFSetErrorHandler(keep_complaint);
    TIFFSetWarningHandler(nullptr);
  });
  last_complaint[0] = '\0';
  tiff_ = TIFFClientOpen(
      "TIFF", mode, this, transfer<false>, transfer<true>, seek, [](thandle_t) { return 0; },
      [](thandle_t self) -> toff_t { return static_cast<TiffHandle*>(self)->stream_.size(); }, nullptr,
      nullptr);
  if (tiff_ == nullptr) fail();
}

TiffHandle::~TiffHandle() { TIFFClose(tiff_); }

bool TiffHandle::take_complaint() { return std::exchange(complained, false); }

void TiffHandle::fail() const {
  if (failure_) std::rethrow_exception(failure_);
  throw Error(ErrorKind::input,
              std::string("the TIFF is damaged, cut off, or a variant that cannot be read (") +
                  last_complaint.data() + "); save or copy it again");
}

template <bool writing>
tmsize_t TiffHandle::transfer(thandle_t self, void* bytes, tmsize_t count) {
  auto& handle = *static_cast<TiffHandle*>(self);
  try {
    const std::size_t moved =
        (writing ? handle.stream_.write : handle.stream_.read)(handle.position_, bytes, count);
    handle.position_ += moved;
    return static_cast<tmsize_t>(moved);
  } catch (...) {
    handle.failure_ = std::current_exception();
    return -1;
  }
}

toff_t TiffHandle::seek(thandle_t self, toff_t offset, int whence) {
  auto& handle = *static_cast<TiffHandle*>(self);
  return handle.position_ = offset + (whence == SEEK_CUR   ? handle.position_
                                      : whence == SEEK_END ? handle.stream_.size()
                                                           : 0);
}

}  // namespace phasor::io

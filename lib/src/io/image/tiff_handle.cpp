#include "io/image/tiff_handle.hpp"

#include <algorithm>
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

thread_local std::array<char, 256> first_warning{};

[[gnu::format(printf, 2, 0)]] void keep_warning(const char*, const char* format, va_list arguments) {
  constexpr auto harmless = std::to_array<std::string_view>(
      {"Old-style", "old-style", "ubsampling", "progressive mode", "exceeds expected dimensions"});
  const auto is_mentioned = [&](std::string_view words) {
    return std::string_view(format).find(words) != std::string_view::npos;
  };
  if (first_warning[0] == '\0' && std::ranges::none_of(harmless, is_mentioned))
    std::vsnprintf(first_warning.data(), first_warning.size(), format, arguments);
}

}  // namespace

TiffHandle::TiffHandle(Source& source) : source_(source) {
  source.spool();
  static std::once_flag handlers;
  std::call_once(handlers, [] {
    TIFFSetErrorHandler(keep_complaint);
    TIFFSetWarningHandler(keep_warning);
  });
  last_complaint[0] = '\0';
  // "c" keeps libtiff from cutting a large strip into reads of 8 KiB.
  tiff_ = TIFFClientOpen(
      "TIFF", "rmc", this, read, [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; }, seek,
      [](thandle_t) { return 0; },
      [](thandle_t self) -> toff_t { return static_cast<TiffHandle*>(self)->source_.size().value_or(0); },
      nullptr, nullptr);
  if (tiff_ == nullptr) fail();
}

TiffHandle::~TiffHandle() { TIFFClose(tiff_); }

bool TiffHandle::take_complaint() { return std::exchange(complained, false); }

std::string TiffHandle::take_warning() { return std::exchange(first_warning, {}).data(); }

void TiffHandle::fail() const {
  if (failure_) std::rethrow_exception(failure_);
  throw Error(ErrorKind::input,
              std::string("the TIFF is damaged, cut off, or a variant that cannot be read (") +
                  last_complaint.data() + "); save or copy it again");
}

tmsize_t TiffHandle::read(thandle_t self, void* bytes, tmsize_t count) {
  auto& handle = *static_cast<TiffHandle*>(self);
  try {
    const std::size_t moved = handle.source_.read(handle.position_, bytes, count);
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
                                      : whence == SEEK_END ? handle.source_.size().value_or(0)
                                                           : 0);
}

}  // namespace phasor::io

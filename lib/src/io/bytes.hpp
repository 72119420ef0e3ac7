#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "phasor/array.hpp"
#include "phasor/detail/from_chars.hpp"
#include "phasor/error.hpp"

namespace phasor::io {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "samples are read and written in little-endian order");

[[noreturn]] inline void fail_damaged(const std::string& cause) {
  throw Error(ErrorKind::input, "the file is damaged (" + cause + "); save or copy it again");
}

[[noreturn]] inline void fail_cut_off() {
  throw Error(ErrorKind::input,
              "the file is cut off: it holds less data than its header says; save or copy it again");
}

inline std::string_view text_of(const Buffer& buffer) {
  return {reinterpret_cast<const char*>(buffer.data()), buffer.size()};
}

inline bool has_at(std::string_view bytes, std::size_t offset, std::string_view wanted) {
  return offset <= bytes.size() && bytes.substr(offset).starts_with(wanted);
}

/// From the first `opening` to the next `closing`, or to the end. Empty if there is no `opening`.
inline std::string_view text_between(std::string_view text, std::string_view opening,
                                     std::string_view closing) {
  const std::size_t at = text.find(opening);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + opening.size());
  return text.substr(0, text.find(closing));
}

/// The number that `text` starts with, or `otherwise`.
template <class T>
T leading_number(std::string_view text, T otherwise = 0) {
  portable::from_chars(text.data(), text.data() + text.size(), otherwise);
  return otherwise;
}

/// An unsigned integer of `size` bytes. Reading past the end means that the file is cut off.
inline std::uint64_t read_integer(std::string_view bytes, std::size_t offset, std::size_t size,
                                  bool big_endian) {
  if (offset > bytes.size() || size > bytes.size() - offset) fail_cut_off();
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < size; ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[offset + (big_endian ? i : size - 1 - i)]);
  }
  return value;
}

inline std::uint64_t little(std::string_view bytes, std::size_t offset, std::size_t size) {
  return read_integer(bytes, offset, size, false);
}
inline std::uint64_t big(std::string_view bytes, std::size_t offset, std::size_t size) {
  return read_integer(bytes, offset, size, true);
}

inline std::string as_little(std::uint64_t value, std::size_t size) {
  std::string bytes(size, '\0');
  for (std::size_t i = 0; i < size; ++i) bytes[i] = static_cast<char>(value >> (8 * i));
  return bytes;
}

inline std::string as_big(std::uint64_t value, std::size_t size) {
  const std::string bytes = as_little(value, size);
  return {bytes.rbegin(), bytes.rend()};
}

/// Reverses each word of `word` bytes.
inline void swap_bytes(std::byte* data, std::size_t size, std::size_t word) {
  if (word == 2) {
    for (std::size_t i = 0; i + 2 <= size; i += 2) std::swap(data[i], data[i + 1]);
  }
  for (std::size_t i = 0; word > 2 && i + word <= size; i += word) std::reverse(data + i, data + i + word);
}

/// Changes the byte order of `size` bytes of elements.
inline void swap_elements(std::byte* data, std::size_t size, ElementType type) {
  swap_bytes(data, size, size_of(type) / (is_complex(type) ? 2 : 1));
}

/// Sample `index` of a row that packs `bits` for each, the high bits first.
inline std::uint32_t packed_sample(const unsigned char* row, std::size_t index, std::size_t bits) {
  std::uint64_t window = 0;
  const std::size_t end = (index + 1) * bits;
  for (std::size_t byte = index * bits / 8; byte * 8 < end; ++byte) window = window << 8 | row[byte];
  return static_cast<std::uint32_t>(window >> (-end % 8) & ((std::uint64_t{1} << bits) - 1));
}

}  // namespace phasor::io

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "io/system/source.hpp"

namespace phasor::io {

/// Whether the start of a file is text, in UTF-8, UTF-16 or a one-byte encoding.
bool is_text(std::string_view head);
[[noreturn]] void fail_changed_text();

/// A text in pieces of whole rows, which can be read in any order, more than once and from several threads.
/// Pieces are UTF-8 or a one-byte encoding, and each ends with a line end. A long pipe is spooled.
class TextFile {
 public:
  explicit TextFile(Source& source);

  /// Piece 0, which holds whatever stands above the numbers.
  std::string_view head() const { return head_; }
  std::size_t pieces() const { return cuts_.size() - 1; }
  /// The text lies in `storage`, or in this object.
  std::string_view piece(std::size_t index, Buffer& storage) const;

 private:
  /// The first start of a line after `offset`, or else the end.
  std::uint64_t line_start_after(std::uint64_t offset) const;
  /// The same, but outside any quoted cell of the piece that starts at `begin`.
  std::uint64_t row_start_after(std::uint64_t begin, std::uint64_t offset) const;
  std::string_view read(std::uint64_t begin, std::uint64_t end, Buffer& storage) const;

  Source& source_;
  std::uint64_t size_ = 0;
  /// For UTF-16, whether it is big-endian.
  std::optional<bool> utf16_;
  std::vector<std::uint64_t> cuts_;
  Buffer head_storage_;
  std::string_view head_;
};

}  // namespace phasor::io

#include "io/text/text_file.hpp"

#include <iconv.h>

#include "io/bytes.hpp"
#include "io/text/cells.hpp"

namespace phasor::io {
namespace {

/// A piece and its numbers stay in a core's own cache.
constexpr std::size_t text_piece_bytes = 1 << 18;
/// Of those that span lines. A longer one may be cut in two, which is then reported as a broken row.
constexpr std::size_t longest_quoted_cell = 1 << 13;
/// A shorter pipe needs no temporary file.
constexpr std::size_t longest_held_pipe = 1 << 22;

/// The bytes that tell whether a text is UTF-16.
constexpr std::size_t encoding_sample = 256;
/// DOS ends a file with it.
constexpr char end_of_file_mark = '\x1A';
/// It starts a terminal's colours.
constexpr char escape_mark = '\x1B';
constexpr char delete_mark = '\x7F';

/// For the start of a text in UTF-16, whether it is big-endian.
std::optional<bool> utf16_order(std::string_view text) {
  if (text.starts_with("\xFF\xFE")) return false;
  if (text.starts_with("\xFE\xFF")) return true;
  // Without a mark, only by a start of mostly ASCII characters, with a digit among them.
  const std::string_view head = text.substr(0, encoding_sample);
  for (const bool big_endian : {false, true}) {
    std::size_t plain = 0;
    bool has_number = false;
    for (std::size_t i = 0; i + 1 < head.size(); i += 2) {
      const std::uint64_t unit = read_integer(head, i, 2, big_endian);
      if (unit == '\t' || unit == '\n' || unit == '\r' || (unit >= ' ' && unit <= '~')) plain += 2;
      has_number |= unit >= '0' && unit <= '9';
    }
    if (has_number && 8 * plain >= 7 * head.size()) return big_endian;
  }
  return std::nullopt;
}

Buffer utf8_of(std::string_view utf16, bool big_endian) {
  // Two bytes give at most three.
  Buffer text(utf16.size() / 2 * 3);
  auto* in = const_cast<char*>(utf16.data());
  auto* out = reinterpret_cast<char*>(text.data());
  std::size_t in_left = utf16.size() / 2 * 2;
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE");
  if (reinterpret_cast<std::intptr_t>(converter) != -1) {
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
  }
  if (in_left > 0) throw Error(ErrorKind::input, "cannot be decoded as UTF-16; save it as UTF-8");
  text.resize(text.size() - out_left);
  return text;
}

/// Whether a text gets past its comments, and shows a header and a few rows.
bool shows_rows(std::string_view text) {
  constexpr std::size_t enough = 8;
  std::size_t rows = 0;
  LineReader lines(text);
  for (std::string_view line; rows < enough && lines.next(line);)
    rows += !is_comment(line) && has_digit(line) ? 1 : 0;
  return rows == enough;
}

}  // namespace

bool is_text(std::string_view head) {
  const std::optional<bool> big_endian = utf16_order(head);
  const std::size_t size = big_endian ? 2 : 1;
  std::size_t non_ascii = 0;
  for (std::size_t i = 0; i + size <= head.size(); i += size) {
    const std::uint64_t unit = read_integer(head, i, size, big_endian.value_or(false));
    // A radio's unsigned samples lie around the delete mark, and have no other control character.
    const bool is_control = unit < ' ' || unit == delete_mark;
    const bool is_layout = unit == '\t' || unit == '\n' || unit == '\r' || unit == '\f';
    if (is_control && !is_layout && unit != end_of_file_mark && unit != escape_mark) return false;
    non_ascii += unit > delete_mark ? 1 : 0;
  }
  return 4 * non_ascii * size < 3 * head.size();
}

void fail_changed_text() {
  throw Error(ErrorKind::input, "changed while it was being read; copy it, and read the copy");
}

TextFile::TextFile(Source& source) : source_(source) {
  if (source.ready(0, longest_held_pipe) >= longest_held_pipe) source.spool();
  size_ = source.ready(0, 0);
  utf16_ = utf16_order(source.peek(0, encoding_sample));
  std::uint64_t end = 0;
  do {
    end = row_start_after(0, std::max<std::uint64_t>(2 * end, text_piece_bytes));
    head_ = read(0, end, head_storage_);
  } while (end < size_ && !shows_rows(head_));
  if (head_.starts_with("\xEF\xBB\xBF")) head_.remove_prefix(3);
  cuts_ = {0, end};
  while (cuts_.back() < size_)
    cuts_.push_back(row_start_after(cuts_.back(), cuts_.back() + text_piece_bytes));
}

std::string_view TextFile::piece(std::size_t index, Buffer& storage) const {
  return index == 0 ? head_ : read(cuts_[index], cuts_[index + 1], storage);
}

std::uint64_t TextFile::line_start_after(std::uint64_t offset) const {
  const std::size_t unit = utf16_ ? 2 : 1;
  bool ended = false;
  for (std::string bytes; offset < size_ && (bytes = source_.peek(offset, 512)).size() >= unit;) {
    for (std::size_t i = 0; i + unit <= bytes.size(); i += unit, offset += unit) {
      const std::uint64_t character = read_integer(bytes, i, unit, utf16_.value_or(false));
      const bool ends_line = character == '\n' || character == '\r';
      if (ended && !ends_line) return offset;
      ended = ends_line;
    }
  }
  return size_;
}

std::uint64_t TextFile::row_start_after(std::uint64_t begin, std::uint64_t offset) const {
  std::uint64_t cut = line_start_after(offset);
  if (cut == size_) return cut;
  // Only the whole piece tells which quotes open a cell, and few files need that look.
  Buffer storage;
  LineReader near(read(line_start_after(cut - longest_quoted_cell), cut, storage));
  bool is_doubtful = false;
  while (!is_doubtful && !near.rest().empty()) is_doubtful = has_unpaired_quote(near.take_line());
  for (int moves = 0; is_doubtful && moves < LineReader::most_breaks_in_cell && cut < size_; ++moves) {
    LineReader lines(read(begin, cut, storage));
    for (std::string_view line; lines.next(line);) {
    }
    if (!lines.ended_in_quote()) break;
    cut = line_start_after(cut);
  }
  return cut;
}

std::string_view TextFile::read(std::uint64_t begin, std::uint64_t end, Buffer& storage) const {
  std::size_t size = end - begin;
  // With room for a last line end, and for the next piece to be a line longer.
  if (storage.size() <= size) storage = Buffer(size + size / 16 + 1);
  if (source_.read(begin, storage.data(), size) < size) fail_changed_text();
  if (utf16_) {
    storage = utf8_of(text_of(storage).substr(0, size), *utf16_);
    size = storage.size();
    storage.resize(size + 1);
  }
  char* text = reinterpret_cast<char*>(storage.data());
  if (end == size_ && size > 0 && text[size - 1] == end_of_file_mark) size -= 1;
  if (size == 0 || text[size - 1] != '\n') text[size++] = '\n';
  return {text, size};
}

}  // namespace phasor::io

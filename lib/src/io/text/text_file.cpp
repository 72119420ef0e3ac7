#include "io/text/text_file.hpp"

#include "io/bytes.hpp"
#include "io/text/text_cells.hpp"
#include "io/text/text_dialect.hpp"

namespace phasor::io {
namespace {

/// A piece and its numbers stay in a core's own cache.
constexpr std::size_t text_piece_bytes = 1 << 18;
/// Of those that span lines. A longer one may be cut in two, which is then reported as a broken row.
constexpr std::size_t longest_quoted_cell = 1 << 13;
/// A shorter pipe needs no temporary file.
constexpr std::size_t longest_held_pipe = 1 << 22;

/// Whether a text gets past its comments, and shows a header and a few rows.
bool shows_rows(std::string_view text) {
  constexpr std::size_t enough = 8;
  std::size_t rows = 0;
  LineReader lines(text);
  for (std::string_view line; rows < enough && lines.next(line);)
    rows += !is_comment(line) && line.find_first_of("0123456789") != std::string_view::npos ? 1 : 0;
  return rows == enough;
}

}  // namespace

TextFile::TextFile(Source& source) : source_(source) {
  if (source.ready(0, longest_held_pipe) >= longest_held_pipe) source.spool();
  size_ = source.ready(0, 0);
  utf16_ = utf16_order(source.peek(0, 256));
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
  if (end == size_ && size > 0 && text[size - 1] == '\x1A') size -= 1;  // the end of a file under DOS
  if (size == 0 || text[size - 1] != '\n') text[size++] = '\n';
  return {text, size};
}

}  // namespace phasor::io

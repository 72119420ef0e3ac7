#include "io/table/table_rows.hpp"

#include <algorithm>

namespace phasor::io {
namespace {

/// Enough to even out the threads' shares, and few enough to keep memory small.
constexpr std::size_t pieces_per_thread = 4;
constexpr std::size_t most_pieces_at_once = 64;

}  // namespace

TableRows::TableRows(OpenedTable& table, RowPlan plan)
    : table_(table),
      period_(plan.clock ? plan.clock->period : 0),
      parser_(table.layout, std::move(plan)),
      slots_(table.file.pieces() == 1 ? 1
                                      : std::min(pieces_per_thread * table.pool.size(), most_pieces_at_once)),
      lines_(table.layout.rows.front().line - 1) {}

void TableRows::parse(std::size_t piece, std::size_t lines_before, Slot& slot, std::size_t most) const {
  std::string_view text = table_.file.piece(piece, slot.text);
  if (piece == 0) text = {table_.layout.rows.front().text.begin(), text.end()};
  parser_.parse(text, lines_before, piece + 1 == table_.file.pieces(), slot.rows, most);
}

void TableRows::parse_ahead() {
  table_.pool.for_ranges(std::min(slots_.size(), table_.file.pieces() - piece_), 1,
                         [&](std::size_t index, std::size_t) {
                           Slot& slot = slots_[index];
                           slot.failed = false;
                           try {
                             parse(piece_ + index, 0, slot);
                           } catch (const Error&) {
                             slot.failed = true;
                           }
                         });
}

const ParsedRows* TableRows::next() {
  while (piece_ < table_.file.pieces()) {
    if (piece_ % slots_.size() == 0) parse_ahead();
    Slot& slot = slots_[piece_ % slots_.size()];
    // Only now is it known on which line the piece starts, which its error must say.
    if (slot.failed) parse(piece_, lines_, slot);
    ++piece_;
    lines_ += slot.rows.lines;
    footer_lines_ = slot.rows.footer_lines;
    if (period_ > 0) unwrap(slot.rows);
    if (slot.rows.count > 0) return &slot.rows;
  }
  return nullptr;
}

void TableRows::unwrap(ParsedRows& rows) {
  for (std::size_t row = 0; row < rows.count; ++row) {
    if (rows.times[row] < last_time_ - period_ / 2) ++turns_;
    last_time_ = rows.times[row];
    rows.times[row] += turns_ * period_;
  }
}

std::size_t TableRows::line_of(std::size_t row) const {
  Slot slot;
  std::size_t line = table_.layout.rows.front().line - 1;
  for (std::size_t piece = 0, left = row + 1; left > 0 && piece < table_.file.pieces(); ++piece) {
    parse(piece, line, slot, left);
    line += slot.rows.lines;
    left -= slot.rows.count;
  }
  return line;
}

}  // namespace phasor::io

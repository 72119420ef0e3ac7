#include "phasor/render/screen.hpp"

#include <cmath>

#include "phasor/text.hpp"

namespace phasor::render {
namespace {

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

}  // namespace

void AlignedTable::append(const io::Table& table) {
  if (rows_.empty() && !table.is_bare_grid()) {
    rows_.emplace_back();
    for (const io::Column& column : table.columns) rows_.back().push_back(column.name);
  }
  for (std::size_t row = 0; row < table.rows; ++row) {
    std::vector<std::string>& cells = rows_.emplace_back();
    for (const io::Column& column : table.columns) {
      const std::size_t item = row / column.repeat % column.count;
      for (std::size_t i = 0; i < column.width; ++i) {
        double value = 0;
        if (column.texts.empty())
          ArrayView{column.data, column.type, {}}.read(item * column.stride + i, 1, &value);
        cells.push_back(!column.texts.empty()                  ? printable(column.texts[item])
                        : column.optional && std::isnan(value) ? ""
                                                               : rounded(value, 6));
      }
    }
  }
}

std::vector<std::string> AlignedTable::lines() const {
  std::vector<std::size_t> widths;
  for (const auto& cells : rows_) {
    widths.resize(std::max(widths.size(), cells.size()));
    for (std::size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], width_of(cells[i]));
  }
  std::vector<std::string> lines;
  for (const auto& cells : rows_) {
    std::string& line = lines.emplace_back();
    for (std::size_t i = 0; i < cells.size(); ++i)
      line.append(cells[i]).append(widths[i] + 2 - width_of(cells[i]), ' ');
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

std::size_t rows_taken(std::string_view line, const Terminal& terminal) {
  return 1 + (std::max<std::size_t>(width_of(line), 1) - 1) / std::max<std::size_t>(terminal.columns, 1);
}

std::string terminal_view(const Result& result, const Terminal& terminal, const Style& style,
                          const std::vector<std::string>& footer) {
  std::vector<std::string> lines = result.summary ? result.summary() : std::vector<std::string>{};
  if (result.is_answer) {
    constexpr std::size_t most_rows = 40;
    io::Table table = table_of(result, false);
    const std::size_t hidden = table.rows - std::min(table.rows, most_rows);
    table.rows -= hidden;
    AlignedTable aligned;
    aligned.append(table);
    std::ranges::copy(aligned.lines(), std::back_inserter(lines));
    if (hidden > 0) lines.push_back("and " + counted(hidden, "more row") + ", which CSV output holds");
  }
  lines.insert(lines.end(), footer.begin(), footer.end());
  std::string text;
  std::size_t used = 1;  // the prompt
  for (const std::string& line : lines) {
    text += printable(line) + "\n";
    used += rows_taken(line, terminal);
  }
  if (!result.figure || used >= terminal.rows) return text;
  return draw_in_terminal(styled(result.figure(), style), terminal, terminal.rows - used) + text;
}

}  // namespace phasor::render

#pragma once

#include <string>
#include <vector>

#include "phasor/render/result.hpp"
#include "phasor/render/terminal.hpp"

namespace phasor::render {

/// Tables with their columns lined up and their numbers rounded, for reading.
class AlignedTable {
 public:
  void append(const io::Table& table);
  std::vector<std::string> lines() const;

 private:
  std::vector<std::vector<std::string>> rows_;
};

/// The rows that a line of plain text fills when the terminal wraps it.
std::size_t rows_taken(std::string_view line, const Terminal& terminal);

/// A picture that fits the window, over the summary, the answer and the footer.
std::string terminal_view(const Result& result, const Terminal& terminal, const Style& style = {},
                          const std::vector<std::string>& footer = {});

}  // namespace phasor::render

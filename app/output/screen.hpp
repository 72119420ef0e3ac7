#pragma once

#include <string>
#include <vector>

#include "output/result.hpp"
#include "phasor/render/terminal.hpp"

namespace phasor::app {

/// Tables with their columns lined up and their numbers rounded, for reading.
class AlignedTable {
 public:
  void append(const io::Table& table);
  std::vector<std::string> lines() const;

 private:
  std::vector<std::vector<std::string>> rows_;
};

/// A picture that fits the window, over the summary and the answer.
std::string terminal_view(const Result& result, const render::Terminal& terminal,
                          const PictureSettings& settings);

}  // namespace phasor::app

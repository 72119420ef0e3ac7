#pragma once

#include <string_view>

#include "phasor/io.hpp"

namespace phasor::io {

struct Dialect {
  char delimiter = ',';
  char decimal_mark = '.';
};

/// A spreadsheet's "#N/A" is no comment.
bool is_comment(std::string_view line);

/// Throws where the text could mean two different sets of numbers, and `options` does not say which.
Dialect detect_dialect(std::string_view text, const ReadOptions& options);

}  // namespace phasor::io

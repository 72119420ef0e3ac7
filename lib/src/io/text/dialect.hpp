#pragma once

#include <string_view>
#include <vector>

#include "io/text/text_file.hpp"
#include "phasor/io.hpp"

/// Which characters part a table's cells and mark its decimals.
namespace phasor::io {

struct Dialect {
  char delimiter = ',';
  char decimal_mark = '.';
};

/// The decimal mark is 0 where the delimiter and `options` leave it open.
Dialect detect_delimiter(std::string_view head, const ReadOptions& options);

/// By the `numeric` columns from `first_line` on. Throws where they could mean two different sets of numbers.
char find_decimal_mark(const TextFile& file, std::size_t first_line, char delimiter,
                       const std::vector<bool>& numeric);

}  // namespace phasor::io

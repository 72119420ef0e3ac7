#pragma once

#include <string>

#include "phasor/io.hpp"
#include "phasor/io/table.hpp"

namespace phasor::io {

/// A CSV file or its like as it stands, such as a list of limits: a header, and then rows of numbers. Each
/// column is float64, and an empty cell is NaN. "Low (dB)" is named "Low_dB". No column is taken for a time.
/// Throws if there is no header or no row.
Table load_table(const std::string& path, const ReadOptions& options = {});

}  // namespace phasor::io

#pragma once

#include <optional>
#include <span>

#include "io/table/head_rows.hpp"
#include "io/text/text_dialect.hpp"

namespace phasor::io {

/// What an instrument's settings say about time.
struct Preamble {
  /// In hertz. Nothing if the settings give none, or disagree.
  std::optional<double> rate;
  /// The seconds in one unit of a time column that names none.
  std::optional<double> time_unit;
};

Preamble read_preamble(std::span<const HeadRow> rows, const Dialect& dialect);

/// Whether a row names a step or a rate, such as "Sample Interval".
bool has_time_key(const HeadRow& row);

}  // namespace phasor::io

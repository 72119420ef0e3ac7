#pragma once

#include <optional>
#include <span>
#include <string>

#include "io/table/head_rows.hpp"
#include "io/text/dialect.hpp"

namespace phasor::io {

/// What an instrument's settings say about its rows.
struct Preamble {
  /// In hertz. Nothing if the settings give none, or disagree.
  std::optional<double> rate;
  /// Where the rate comes from a sentence and not from a known key: its line. Otherwise 0.
  std::size_t sentence_line = 0;
  /// Of the horizontal axis, which need not be a time. Empty if it is not stated.
  std::string axis_unit;
  /// Of the values: one for each channel, or one for all. An unknown one is empty.
  std::vector<std::string> units;
};

Preamble read_preamble(std::span<const HeadRow> rows, const Dialect& dialect);

/// Whether a row names a step, a rate or a unit of time, such as "Sample Interval".
bool has_time_key(const HeadRow& row);

}  // namespace phasor::io

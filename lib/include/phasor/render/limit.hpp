#pragma once

#include <optional>
#include <vector>

#include "phasor/render/result.hpp"

namespace phasor::render {

/// The lowest and the highest level that pass at each frequency. Its points are joined by straight lines over
/// the logarithm of frequency, and nothing beyond them is judged.
class Limit {
 public:
  /// From the columns frequency_hz and low, high or both. A column's line joins the rows in which it is not
  /// empty, and two rows at one frequency make a step. Throws ErrorKind::input for any other table.
  explicit Limit(const io::Table& table);

  /// For the bins or bands of a spectrum, or the gain of a response, in the result's own unit. It says where
  /// the result lies furthest outside, or nothing if it passes. Throws ErrorKind::input if the result has no
  /// level within the limit's span.
  std::optional<Message> judge(const Result& result) const;
  /// The same result, whose figure shows the limits.
  Result shown_on(Result result) const;

 private:
  std::vector<Point> low_;
  std::vector<Point> high_;
};

}  // namespace phasor::render

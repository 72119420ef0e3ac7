#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace phasor {

/// A summary of a stream of any length, in bounded memory. Each row sums up equally many steps. When the rows
/// run out, neighbours merge, and from then on a row covers twice as many steps.
///
/// A Cell starts out empty, and has `void merge(const Cell& later)`.
template <class Cell>
class HalvingHistory {
 public:
  /// `most_rows` is even.
  HalvingHistory(std::size_t width, std::size_t most_rows, std::uint64_t steps_per_row = 1)
      : width_(width), most_rows_(most_rows), steps_per_row_(steps_per_row) {}

  /// The last one may not be full yet.
  std::size_t rows() const { return (steps_ + steps_per_row_ - 1) / steps_per_row_; }
  std::span<const Cell> row(std::size_t index) const { return {cells_.data() + index * width_, width_}; }
  std::uint64_t steps() const { return steps_; }
  std::uint64_t steps_per_row() const { return steps_per_row_; }
  /// The steps that the open row still takes.
  std::uint64_t room() const { return steps_per_row_ - steps_ % steps_per_row_; }

  /// Calls fill(row) with the open row, to merge so many steps into it. They fit its room.
  template <class Fill>
  void add(std::uint64_t steps, const Fill& fill) {
    if (steps_ % steps_per_row_ == 0) cells_.resize(cells_.size() + width_);
    fill(std::span(cells_).last(width_));
    steps_ += steps;
    if (steps_ == most_rows_ * steps_per_row_) halve();
  }

  /// Forgets the first row, which is full, and its steps.
  void drop_oldest() {
    cells_.erase(cells_.begin(), cells_.begin() + static_cast<std::ptrdiff_t>(width_));
    steps_ -= steps_per_row_;
  }

 private:
  void halve() {
    for (std::size_t merged = 0; merged < most_rows_ / 2; ++merged) {
      for (std::size_t i = 0; i < width_; ++i) {
        Cell cell = cells_[2 * merged * width_ + i];
        cell.merge(cells_[(2 * merged + 1) * width_ + i]);
        cells_[merged * width_ + i] = cell;
      }
    }
    cells_.resize(cells_.size() / 2);
    steps_per_row_ *= 2;
  }

  std::size_t width_;
  std::size_t most_rows_;
  std::uint64_t steps_per_row_;
  std::uint64_t steps_ = 0;
  std::vector<Cell> cells_;
};

}  // namespace phasor

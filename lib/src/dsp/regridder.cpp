#include "dsp/regridder.hpp"

#include <algorithm>

namespace phasor {
namespace {

/// A row's effect on the spline at least halves with each row between, so a window with this many rows to
/// spare gives the spline of the whole table to double precision.
constexpr std::size_t spline_margin = 56;

}  // namespace

ArrayView Regridder::next(std::size_t frames) {
  block_.resize({frames, channels_});
  for (std::size_t frame = 0; frame < frames; ++frame, ++done_) {
    const double time = grid_.origin + static_cast<double>(done_) * grid_.step;
    // A point of the grid that falls on a row, but for rounding, gets that row's value.
    const double reached = time + 1e-6 * grid_.step;
    for (;; read_more()) {
      while (row_ + 1 < times_.size() && times_[row_ + 1] <= reached) ++row_;
      if (ended_ || row_ + spline_margin < times_.size()) break;
    }
    if (times_.empty()) return {nullptr, ElementType::float64, {0, channels_}};
    interpolate(time, block_.row(frame));
  }
  return block_;
}

void Regridder::read_more() {
  const std::size_t spent = row_ - std::min(row_, spline_margin);
  times_.erase(times_.begin(), times_.begin() + static_cast<std::ptrdiff_t>(spent));
  values_.erase(values_.begin(), values_.begin() + static_cast<std::ptrdiff_t>(spent * channels_));
  row_ -= spent;
  const TimedRows block = next_rows_();
  ended_ = block.times.empty();
  for (std::size_t i = 0; i < block.times.size(); ++i) {
    if (!times_.empty() && block.times[i] - times_.back() <= grid_.shortest_step) {
      times_.pop_back();
      values_.resize(values_.size() - channels_);
    }
    times_.push_back(block.times[i]);
    values_.insert(values_.end(), block.values + i * channels_, block.values + (i + 1) * channels_);
  }
  if (grid_.method == Interpolation::cubic) fit_spline();
}

/// Solves the spline's tridiagonal system by Thomas's elimination, for all channels at once.
void Regridder::fit_spline() {
  const std::size_t count = times_.size();
  const auto is_inner = [&](std::size_t i) { return i > 0 && i + 1 < count && !is_gap(i - 1) && !is_gap(i); };
  curvatures_.assign(count * channels_, 0);
  std::vector<double> upper(count);
  for (std::size_t i = 0; i < count; ++i) {
    double* curvature = &curvatures_[i * channels_];
    if (!is_inner(i)) {
      // The end of a curve bends as its neighbour does.
      if (is_inner(i + 1)) upper[i] = -1;
      for (std::size_t c = 0; i > 0 && is_inner(i - 1) && c < channels_; ++c)
        curvature[c] = curvatures_[(i - 1) * channels_ + c] / (1 + upper[i - 1]);
      continue;
    }
    const double before = times_[i] - times_[i - 1];
    const double after = times_[i + 1] - times_[i];
    const double pivot = 1 / (2 * (before + after) - before * upper[i - 1]);
    upper[i] = after * pivot;
    for (std::size_t c = 0, at = i * channels_; c < channels_; ++c, ++at) {
      const double bend =
          (values_[at + channels_] - values_[at]) / after - (values_[at] - values_[at - channels_]) / before;
      curvature[c] = (6 * bend - before * curvatures_[at - channels_]) * pivot;
    }
  }
  for (std::size_t i = count; i-- > 0;) {
    for (std::size_t c = 0; upper[i] != 0 && c < channels_; ++c)
      curvatures_[i * channels_ + c] -= upper[i] * curvatures_[(i + 1) * channels_ + c];
  }
}

void Regridder::interpolate(double time, double* out) const {
  if (grid_.method == Interpolation::hold || times_.size() == 1) {
    std::copy_n(&values_[row_ * channels_], channels_, out);
    return;
  }
  const std::size_t left = std::min(row_, times_.size() - 2);
  const double length = times_[left + 1] - times_[left];
  const double gone = (time - times_[left]) / length;
  const double left_over = 1 - gone;
  const bool curves = grid_.method == Interpolation::cubic && !is_gap(left);
  const double bulge = -gone * left_over * length * length / 6;
  for (std::size_t c = 0, at = left * channels_; c < channels_; ++c, ++at) {
    out[c] = left_over * values_[at] + gone * values_[at + channels_];
    if (curves)
      out[c] += bulge * ((1 + left_over) * curvatures_[at] + (1 + gone) * curvatures_[at + channels_]);
  }
}

}  // namespace phasor

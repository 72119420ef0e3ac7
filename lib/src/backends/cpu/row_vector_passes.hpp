#pragma once

#include <cstdint>
#include <vector>

#include "backends/cpu/workers.hpp"

namespace phasor::cpu {

/// Rows of complex values in memory. The stride counts floats or doubles.
template <class T>
struct Rows {
  T* corner;
  std::size_t stride;

  T* operator[](std::size_t row) const { return corner + row * stride; }
  Rows from(std::size_t row) const { return {(*this)[row], stride}; }
};

/// The transform of a plane's columns as passes whose butterflies combine whole rows. Memory is then walked
/// in order, which is quicker than a strip of columns at a time. The rows must start in digit-reversed order,
/// which costs nothing when they come from a transform of their own.
///
/// The first passes work in scratch, where rows are aligned, and the others in the plane.
template <class T>
class RowVectorPasses {
 public:
  virtual ~RowVectorPasses() = default;

  /// The row of the input that starts in this row of the plane.
  std::size_t source_of(std::size_t row) const { return sources_[row]; }
  /// For each thread, where making rows takes `of_rows`.
  std::size_t scratch_each(std::size_t of_rows) const {
    return heights_[last_staged_] * staged_stride_ + cache_aligned(of_rows);
  }

  /// Calls make_rows(first, count, rows, workers) for each few rows just before they are needed, and finishes
  /// each block of rows while it is in the cache. A row has room for one value more than the plane has
  /// columns.
  template <class MakeRows>
  void run(const Rows<T>& plane, const Workers<T>& workers, std::size_t scratch_of_rows,
           const MakeRows& make_rows) const {
    // Threads take whole blocks, and then share each of the remaining passes.
    const std::size_t height = sources_.size();
    std::size_t last = heights_.size() - 1;
    while (last > 0 && workers.threads > 1 && height / heights_[last] < blocks_per_thread * workers.threads)
      --last;
    const Loop blocks{height / heights_[last], heights_[last] * columns_, scratch_each(scratch_of_rows)};
    workers.parallel_for(blocks, [&](std::size_t begin, std::size_t end, const Workers<T>& own) {
      for (std::size_t top = begin * heights_[last]; top < end * heights_[last]; top += heights_[last])
        finish_block(last, top, plane.from(top), false, own.alone(), make_rows);
    });
    for (std::size_t pass = last + 1; pass < heights_.size(); ++pass) {
      const std::size_t span = heights_[pass - 1];
      const Loop loop{height / heights_[pass] * span, heights_[pass] / span * columns_};
      workers.parallel_for(loop, [&](std::size_t begin, std::size_t end, const Workers<T>&) {
        for (std::size_t i = begin; i < end; ++i) {
          const Rows<T> block = plane.from(i / span * heights_[pass]);
          butterflies(pass, block, block, i % span, i % span + 1);
        }
      });
    }
  }

 protected:
  /// `heights` holds the length of the transforms that each pass finishes.
  RowVectorPasses(std::vector<std::size_t> heights, std::vector<std::uint32_t> sources, std::size_t columns)
      : heights_(std::move(heights)),
        sources_(std::move(sources)),
        columns_(columns),
        staged_stride_(spread_stride(2 * columns + 2)) {
    while (last_staged_ + 1 < heights_.size() &&
           heights_[last_staged_ + 1] * staged_stride_ * sizeof(T) <= most_staged_bytes)
      ++last_staged_;
  }

  std::size_t columns() const { return columns_; }

 private:
  static constexpr std::size_t blocks_per_thread = 4;
  static constexpr std::size_t most_staged_bytes = 140 << 10;

  /// Those of one block whose first legs are the rows from `begin` up to `end`. `to` is `from`, or apart from
  /// it.
  virtual void butterflies(std::size_t pass, const Rows<T>& from, const Rows<T>& to, std::size_t begin,
                           std::size_t end) const = 0;

  /// Leaves the block whose first row is `top` in `to`, after this pass.
  template <class MakeRows>
  void finish_block(std::size_t pass, std::size_t top, const Rows<T>& to, bool is_staged,
                    const Workers<T>& workers, const MakeRows& make_rows) const {
    const bool stages = !is_staged && pass <= last_staged_;
    const Rows<T> from = stages ? Rows<T>{workers.scratch, staged_stride_} : to;
    const Workers<T> inner = stages ? workers.after(heights_[pass] * staged_stride_) : workers;
    const std::size_t span = pass == 0 ? 1 : heights_[pass - 1];
    if (pass == 0) make_rows(top, heights_.front(), from, inner);
    for (std::size_t row = 0; pass > 0 && row < heights_[pass]; row += span)
      finish_block(pass - 1, top + row, from.from(row), is_staged || stages, inner, make_rows);
    butterflies(pass, from, to, 0, span);
  }

  std::vector<std::size_t> heights_;
  std::vector<std::uint32_t> sources_;
  std::size_t columns_;
  std::size_t staged_stride_;
  std::size_t last_staged_ = 0;
};

}  // namespace phasor::cpu

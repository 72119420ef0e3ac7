#include "backends/cpu/axis_pass.hpp"

#include <cstdlib>
#include <cstring>

namespace phasor::cpu {
namespace {

/// The number of lines, and where each starts. The last axis counts fastest.
class LineStarts {
 public:
  struct Start {
    std::ptrdiff_t from = 0;
    std::ptrdiff_t to = 0;
    std::ptrdiff_t last_bin = 0;
  };

  explicit LineStarts(const PassLayout& layout) : axes_(layout.others), last_(layout.last_bin_strides) {
    last_.resize(axes_.size());
    for (const PassAxis& axis : axes_) count_ *= axis.length;
  }

  std::size_t count() const { return count_; }
  Start operator[](std::size_t line) const {
    Start start;
    for (std::size_t i = axes_.size(); i-- > 0;) {
      const auto index = static_cast<std::ptrdiff_t>(i == 0 ? line : line % axes_[i].length);
      if (i > 0) line /= axes_[i].length;
      start = {start.from + index * axes_[i].from, start.to + index * axes_[i].to,
               start.last_bin + index * last_[i]};
    }
    return start;
  }

 private:
  std::vector<PassAxis> axes_;
  std::vector<std::ptrdiff_t> last_;
  std::size_t count_ = 1;
};

/// Orders the axes so that neighbouring lines are near in memory, and joins those that continue each other.
void simplify(std::vector<PassAxis>& axes) {
  std::erase_if(axes, [](const PassAxis& axis) { return axis.length == 1; });
  std::ranges::sort(axes, std::greater{},
                    [](const PassAxis& axis) { return std::abs(axis.from) + std::abs(axis.to); });
  for (std::size_t i = axes.size(); i-- > 1;) {
    const PassAxis inner = axes[i];
    const auto length = static_cast<std::ptrdiff_t>(inner.length);
    if (axes[i - 1].from != inner.from * length || axes[i - 1].to != inner.to * length) continue;
    axes[i - 1] = {axes[i - 1].length * inner.length, inner.from, inner.to};
    axes.erase(axes.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

/// Lines that lie side by side are transformed where they are, as the columns of a matrix.
template <class T>
class ColumnPass final : public AxisPass<T> {
 public:
  /// `layout.others` counts the matrices, and no longer their columns.
  ColumnPass(StepMaker<T>& steps, const PassLayout& layout, std::size_t width)
      : along_(layout.along),
        inverse_(layout.kind == PassKind::inverse),
        width_(width),
        matrices_(layout),
        columns_(steps.columns(along_.length, width)),
        groups_(std::max<std::size_t>(1, width / columns_->group_size())),
        loop_{matrices_.count() * groups_, columns_->group_size() * along_.length,
              columns_->scratch_size(1)} {}

  std::size_t tasks() const override { return loop_.tasks(); }
  std::size_t scratch_size(std::size_t threads) const override { return loop_.scratch_size(threads); }

  void run(const PassData<T>& data, const Workers<T>& workers) const override {
    workers.parallel_for(loop_, [&](std::size_t begin, std::size_t end, const Workers<T>& own) {
      for (std::size_t matrix = begin / groups_; matrix * groups_ < end; ++matrix) {
        const std::size_t first = matrix * groups_;
        run_groups(data, matrix, std::max(begin, first) - first, std::min(end - first, groups_), own.alone());
      }
    });
  }

 private:
  /// The last group also takes the columns that do not fill one.
  void run_groups(const PassData<T>& data, std::size_t matrix, std::size_t begin, std::size_t end,
                  const Workers<T>& workers) const {
    const LineStarts::Start start = matrices_[matrix];
    const Columns<T> all{data.from + start.from, static_cast<std::size_t>(along_.from), data.to + start.to,
                         static_cast<std::size_t>(along_.to), width_};
    const std::size_t group = columns_->group_size();
    const Columns<T> part = all.part(begin * group, end == groups_ ? width_ : end * group);
    columns_->run(part, inverse_, workers);
    const T scale = data.scale;
    for (std::size_t y = 0; scale != 1 && y < along_.length; ++y) {
      for (T& value : std::span(part.to + y * part.to_stride, 2 * part.count)) value *= scale;
    }
  }

  PassAxis along_;
  bool inverse_;
  std::size_t width_;
  LineStarts matrices_;
  std::shared_ptr<const ColumnFft<T>> columns_;
  std::size_t groups_;
  Loop loop_;
};

/// The values of a line in memory.
struct StridedLine {
  std::size_t count;
  std::ptrdiff_t stride;
  bool is_complex;
  std::ptrdiff_t imaginary;

  bool is_contiguous() const { return is_complex ? stride == 2 && imaginary == 1 : stride == 1; }
};

/// Lines are transformed as rows. Those that are not contiguous go through scratch, a few at a time.
template <class T>
class RowPass final : public AxisPass<T> {
  using Starts = std::array<LineStarts::Start, RowGroup<T>::capacity>;

 public:
  RowPass(StepMaker<T>& steps, const PassLayout& layout)
      : kind_(layout.kind),
        width_(layout.along.length),
        lines_(layout),
        rows_(steps.rows(1, width_, kind_ == PassKind::real_forward || kind_ == PassKind::real_inverse)),
        from_{width_, layout.along.from, kind_ != PassKind::real_forward, layout.from_imaginary},
        to_{width_, layout.along.to, kind_ != PassKind::real_inverse, layout.to_imaginary},
        has_last_bins_(!layout.last_bin_strides.empty()) {
    if (!to_.is_complex) from_.count = width_ / 2 + (has_last_bins_ ? 0 : 1);
    if (!from_.is_complex) to_.count = width_ / 2 + 1;
    gathers_ = has_last_bins_ || !from_.is_contiguous();
    const bool is_strided = !from_.is_contiguous() || !to_.is_contiguous();
    tile_ = std::max(rows_->group_size(), is_strided ? std::min(lines_.count(), lines_per_tile()) : 1);
    // One more value keeps the rows of a tile out of each other's cache sets.
    const std::size_t bins = from_.is_complex && to_.is_complex ? width_ : width_ / 2 + 1;
    if (gathers_ || is_strided) pitch_ = cache_aligned(2 * bins + 1);
    loop_ = {divide_up(lines_.count(), tile_), tile_ * width_, tile_ * pitch_ + rows_->scratch_size(1),
             rows_->tasks()};
  }

  std::size_t tasks() const override { return loop_.tasks(); }
  std::size_t scratch_size(std::size_t threads) const override {
    return std::max(loop_.scratch_size(threads), tile_ * pitch_ + rows_->scratch_size(threads));
  }

  void run(const PassData<T>& data, const Workers<T>& workers) const override {
    workers.parallel_for(loop_, [&](std::size_t begin, std::size_t end, const Workers<T>& own) {
      for (std::size_t first = begin * tile_; first < end * tile_; first += tile_)
        run_tile(data, first, std::min(tile_, lines_.count() - first), own);
    });
  }

 private:
  /// Strided lines are often neighbours, and a tile of them then uses all of each cache line. Long ones go
  /// fewer at a time, to stay in the cache.
  std::size_t lines_per_tile() const {
    constexpr std::size_t most = 16;
    return std::clamp(least_uncached_bytes / 2 / (width_ * sizeof(std::complex<T>)),
                      cache_line_bytes / sizeof(std::complex<T>), most);
  }

  void run_tile(const PassData<T>& data, std::size_t first, std::size_t count,
                const Workers<T>& workers) const {
    Starts starts;
    for (std::size_t i = 0; i < count; ++i) starts[i] = lines_[first + i];
    T* const tile = workers.scratch;
    if (gathers_) gather(data, starts, count, tile);
    for (std::size_t top = 0; top < count; top += rows_->group_size()) {
      RowGroup<T> group;
      group.count = std::min(rows_->group_size(), count - top);
      for (std::size_t i = 0, line = top; i < group.count; ++i, ++line) {
        group.in[i] = gathers_ ? tile + line * pitch_ : data.from + starts[line].from;
        group.out[i] = to_.is_contiguous() ? data.to + starts[line].to : tile + line * pitch_;
      }
      transform(group, data.scale, workers.after(tile_ * pitch_));
    }
    if (!to_.is_contiguous()) move_tile(to_, data.to, starts, &LineStarts::Start::to, count, tile);
  }

  void transform(RowGroup<T>& group, T scale, const Workers<T>& workers) const {
    if (kind_ == PassKind::inverse || kind_ == PassKind::real_inverse)
      return rows_->inverse(group, BinLayout::plain(width_), scale, workers);
    rows_->forward(group, workers);
    if (kind_ == PassKind::forward || width_ % 2 == 1) return;
    for (std::size_t i = 0; i < group.count; ++i) unpack_row(group.out[i], width_);
  }

  void gather(const PassData<T>& data, const Starts& starts, std::size_t count, T* tile) const {
    const StridedLine line = from_;
    if (line.is_contiguous()) {
      for (std::size_t i = 0; i < count; ++i)
        std::copy_n(data.from + starts[i].from, 2 * line.count, tile + i * pitch_);
    } else {
      move_tile(line, data.from, starts, &LineStarts::Start::from, count, tile);
    }
    for (std::size_t i = 0; has_last_bins_ && i < count; ++i)
      std::copy_n(data.last_bins + starts[i].last_bin, 2, tile + i * pitch_ + 2 * line.count);
  }

  /// Copies `count` lines into the tile if they are constant, and otherwise out of it.
  template <class Value>
  void move_tile(StridedLine line, Value* values, const Starts& starts,
                 std::ptrdiff_t LineStarts::Start::*start, std::size_t count, T* tile) const {
    // A short run of each line in turn keeps both sides in the cache.
    // The processor foresees values that lie close together, such as a recording's channels.
    const bool is_near = static_cast<std::size_t>(std::abs(line.stride)) * sizeof(T) <= cache_line_bytes;
    const std::size_t run = is_near ? 128 : 8;
    for (std::size_t left = 0; left < line.count; left += run) {
      const std::ptrdiff_t offset = static_cast<std::ptrdiff_t>(left) * line.stride;
      for (std::size_t x = run; !is_near && x < 2 * run && left + x < line.count; ++x) {
        const Value* later = values + offset + static_cast<std::ptrdiff_t>(x) * line.stride;
        for (const std::size_t i : {std::size_t{0}, count / 2, count - 1})
          __builtin_prefetch(later + starts[i].*start);
      }
      const std::size_t length = std::min(run, line.count - left);
      for (std::size_t i = 0; i < count; ++i) {
        Value* strided = values + starts[i].*start + offset;
        T* packed = tile + i * pitch_ + (line.is_complex ? 2 : 1) * left;
        if (!line.is_complex) {
          move_run<1, 1>(strided, line.stride, packed, length);
        } else if (line.imaginary == 1) {
          move_run<2, 2>(strided, line.stride, packed, length);
        } else {
          move_run<1, 2>(strided, line.stride, packed, length);
          move_run<1, 2>(strided + line.imaginary, line.stride, packed + 1, length);
        }
      }
    }
  }

  template <std::size_t size, std::ptrdiff_t packed_stride, class Value>
  static void move_run(Value* strided, std::ptrdiff_t stride, T* packed, std::size_t length) {
#pragma GCC unroll 8
    for (std::ptrdiff_t x = 0; x < static_cast<std::ptrdiff_t>(length); ++x) {
      if constexpr (std::is_const_v<Value>) {
        std::memcpy(packed + x * packed_stride, strided + x * stride, size * sizeof(T));
      } else {
        std::memcpy(strided + x * stride, packed + x * packed_stride, size * sizeof(T));
      }
    }
  }

  PassKind kind_;
  std::size_t width_;
  LineStarts lines_;
  std::shared_ptr<const RowFft<T>> rows_;
  StridedLine from_;
  StridedLine to_;
  bool has_last_bins_;
  bool gathers_ = false;
  std::size_t tile_ = 1;
  std::size_t pitch_ = 0;
  Loop loop_;
};

bool lies_in_columns(const PassLayout& layout) {
  constexpr std::size_t fewest_columns = 4;
  if (layout.kind != PassKind::forward && layout.kind != PassKind::inverse) return false;
  if (layout.others.empty() || layout.from_imaginary != 1 || layout.to_imaginary != 1) return false;
  const PassAxis& across = layout.others.back();
  return across.from == 2 && across.to == 2 && across.length >= fewest_columns && layout.along.from > 0 &&
         layout.along.to > 0;
}

}  // namespace

template <class T>
std::unique_ptr<const AxisPass<T>> make_axis_pass(StepMaker<T>& steps, PassLayout layout) {
  if (layout.last_bin_strides.empty()) simplify(layout.others);
  if (!lies_in_columns(layout)) return std::make_unique<RowPass<T>>(steps, layout);
  const std::size_t width = layout.others.back().length;
  layout.others.pop_back();
  return std::make_unique<ColumnPass<T>>(steps, layout, width);
}

template std::unique_ptr<const AxisPass<float>> make_axis_pass(StepMaker<float>&, PassLayout);
template std::unique_ptr<const AxisPass<double>> make_axis_pass(StepMaker<double>&, PassLayout);

}  // namespace phasor::cpu

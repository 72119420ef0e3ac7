#include <cassert>
#include <optional>

#include "backends/cpu/edge_columns.hpp"
#include "backends/cpu/scratch.hpp"
#include "backends/cpu/steps.hpp"

namespace phasor::cpu {
namespace {

/// Rows and then columns, or the reverse. Between the two, the values lie in the caller's output.
template <class Sample>
class RowColumnPlan final : public FftPlan<Sample> {
  using T = RealOf<Sample>;
  using Bin = std::complex<T>;
  static constexpr bool real = std::is_same_v<Sample, T>;

 public:
  RowColumnPlan(ThreadPool& pool, StepMaker<T>& steps, const Planes& planes)
      : height_(planes.height),
        width_(planes.width),
        stride_(bins_per_row<Sample>(width_)),
        packed_(real && width_ % 2 == 0),
        column_count_(packed_ ? stride_ - 1 : stride_),
        is_cached_(planes.rows() * stride_ * sizeof(Bin) < least_uncached_bytes),
        rows_(steps.rows(height_, width_, real)),
        group_size_(rows_->group_size()) {
    assert(group_size_ <= RowGroup<T>::capacity);
    row_loop_ = {divide_up(height_ > 1 ? height_ : planes.count, group_size_), group_size_ * column_count_,
                 rows_->scratch_size(1), rows_->tasks()};
    if (height_ > 1) plan_columns(steps);
    plane_loop_ = {height_ > 1 ? planes.count : 1, height_ * column_count_, plane_scratch_size(1),
                   std::max(row_loop_.tasks(), column_loop_.tasks())};
    const std::size_t threads = pool.slots_for(plane_loop_.tasks());
    scratch_.emplace(pool, threads, std::max(plane_loop_.scratch_size(threads), plane_scratch_size(threads)));
  }

  void forward(std::size_t count, const RowSource<Sample>& source, Bin* bins) const override {
    if (height_ == 1 && count == 1 && source.data != nullptr) return forward_row(source.data, bins);
    if (height_ == 1)
      return scratch_->use([&](const Workers<T>& workers) { forward_rows(source, 0, count, bins, workers); });
    for_each_plane(count, [&](std::size_t plane, const Workers<T>& workers) {
      Bin* corner = bins + plane * height_ * stride_;
      if (passes_ != nullptr && static_cast<const void*>(source.data) != bins) {
        by_row_vectors(source, plane * height_, false, 1, corner, workers);
      } else {
        forward_rows(source, plane * height_, height_, bins, workers);
        transform_columns(corner, false, workers);
      }
      if (packed_) unpack_edge_columns(corner, height_, stride_);
    });
  }

  void inverse(std::size_t count, const Bin* bins, T scale, Sample* samples) const override {
    if (height_ == 1) {
      return scratch_->use([&](const Workers<T>& workers) {
        inverse_rows(parts(bins), 2 * stride_, BinLayout::plain(width_), count, scale, samples, workers);
      });
    }
    for_each_plane(count, [&](std::size_t plane, const Workers<T>& workers) {
      Sample* out = samples + plane * height_ * width_;
      if constexpr (!real) {
        if (passes_ != nullptr && bins != samples)
          return by_row_vectors({bins, width_}, plane * height_, true, scale, out, workers);
        // Rows first, since they fetch a cold output in order.
        inverse_rows(parts(bins + plane * height_ * stride_), 2 * stride_, {}, height_, scale, out, workers);
        return transform_columns(out, true, workers);
      }
      for_column_ranges(workers, [&](std::size_t begin, std::size_t end, const Workers<T>& own) {
        inverse_columns(bins + plane * height_ * stride_, begin, end, parts(out), own);
      });
      inverse_rows(parts(out), row_parts(), BinLayout::packed(width_), height_, scale, out, workers);
    });
  }

 private:
  /// A smaller plane is in the first-level cache, where strips of columns need fewer shuffles.
  static constexpr std::size_t least_row_vector_bytes = 40 << 10;
  /// A plane with fewer rows has too few blocks for threads to share.
  static constexpr std::size_t least_row_vectors = 32;

  std::size_t row_parts() const { return real ? width_ : 2 * width_; }

  void plan_columns(StepMaker<T>& steps) {
    columns_ = steps.columns(height_, column_count_);
    const std::size_t group = columns_->group_size();
    const std::size_t groups = std::max<std::size_t>(1, column_count_ / group);
    const bool is_large =
        height_ * stride_ * sizeof(Bin) >= least_row_vector_bytes && height_ >= least_row_vectors;
    if (is_large && !rows_->works_in_lanes() && rows_->tasks() == 1) passes_ = columns_->row_vector_passes();
    if (real) staged_count_ = groups == 1 ? column_count_ : group;
    column_loop_ = {groups, group * height_,
                    cache_aligned(2 * staged_count_ * height_) + columns_->scratch_size(1)};
  }

  std::size_t plane_scratch_size(std::size_t threads) const {
    return std::max({passes_ != nullptr ? threads * passes_->scratch_each(row_loop_.scratch_each) : 0,
                     row_loop_.scratch_size(threads), rows_->scratch_size(threads),
                     column_loop_.scratch_size(threads)});
  }

  template <class Work>
  void for_each_plane(std::size_t count, const Work& work) const {
    Loop loop = plane_loop_;
    loop.items = count;
    scratch_->use([&](const Workers<T>& all) {
      all.parallel_for(loop, [&](std::size_t begin, std::size_t end, const Workers<T>& workers) {
        for (std::size_t plane = begin; plane < end; ++plane) work(plane, workers);
      });
    });
  }

  /// Calls work(first row, group, workers) for each group, of which it has set the sizes.
  template <class Work>
  void for_row_groups(std::size_t count, const Workers<T>& workers, const Work& work) const {
    const auto visit = [&](std::size_t top, std::size_t next_size, const Workers<T>& own) {
      RowGroup<T> group;
      group.count = std::min(group_size_, count - top);
      group.next.size = next_size;
      work(top, group, own);
    };
    if (count <= group_size_) return visit(0, 0, workers);
    Loop loop = row_loop_;
    loop.items = divide_up(count, group_size_);
    workers.parallel_for(loop, [&](std::size_t begin, std::size_t end, const Workers<T>& own) {
      for (std::size_t top = begin * group_size_; top < end * group_size_; top += group_size_) {
        const bool last = top + 2 * group_size_ > std::min(end * group_size_, count);
        visit(top, is_cached_ || last ? 0 : group_size_ * row_parts(), own);
      }
    });
  }

  /// The last range also takes the columns that do not fill a group.
  template <class Work>
  void for_column_ranges(const Workers<T>& workers, const Work& work) const {
    const std::size_t group = columns_->group_size();
    workers.parallel_for(column_loop_, [&](std::size_t begin, std::size_t end, const Workers<T>& own) {
      work(begin * group, end == column_loop_.items ? column_count_ : end * group, own.alone());
    });
  }

  void transform_columns(Bin* corner, bool inverse, const Workers<T>& workers) const {
    const Columns<T> all{parts(corner), 2 * stride_, parts(corner), 2 * stride_, column_count_};
    for_column_ranges(workers, [&](std::size_t begin, std::size_t end, const Workers<T>& own) {
      columns_->run(all.part(begin, end), inverse, own);
    });
  }

  /// Transforms the plane whose rows start at `first`. An inverse is a forward transform of the rows in
  /// reverse.
  void by_row_vectors(const RowSource<Sample>& source, std::size_t first, bool inverse, T scale, Bin* corner,
                      const Workers<T>& workers) const {
    const auto source_of = [&](std::size_t row) {
      const std::size_t y = passes_->source_of(row);
      return first + (inverse && y > 0 ? height_ - y : y);
    };
    const auto make_rows = [&](std::size_t row, std::size_t count, Rows<T> rows, const Workers<T>& own) {
      for (const std::size_t top = row, end = row + count; row < end;) {
        RowGroup<T> group;
        group.count = std::min(group_size_, end - row);
        for (std::size_t i = 0; i < group.count; ++i, ++row) {
          group.out[i] = rows[row - top];
          group.in[i] = parts(source.get(source_of(row), reinterpret_cast<Sample*>(group.out[i])));
        }
        if (!is_cached_ && row < height_) {
          const T* out = parts(corner + (row - group.count) * stride_);
          group.next = {source.data != nullptr ? parts(source.get(source_of(row), nullptr)) : out, out,
                        row_parts()};
        }
        inverse ? rows_->inverse(group, {}, scale, own) : rows_->forward(group, own);
      }
    };
    passes_->run({parts(corner), 2 * stride_}, workers, row_loop_.scratch_each, make_rows);
  }

  /// The shortest way for a lone row, where the loops would be a noticeable part of the time.
  void forward_row(const Sample* samples, Bin* bins) const {
    RowGroup<T> group;
    group.count = 1;
    group.in[0] = parts(samples);
    group.out[0] = parts(bins);
    scratch_->use([&](const Workers<T>& workers) { rows_->forward(group, workers); });
    if (packed_) unpack_row(parts(bins), width_);
  }

  void forward_rows(const RowSource<Sample>& source, std::size_t first, std::size_t count, Bin* bins,
                    const Workers<T>& workers) const {
    for_row_groups(count, workers, [&](std::size_t top, RowGroup<T>& group, const Workers<T>& own) {
      const std::size_t size = group.count;
      for (std::size_t i = 0, row = first + top; i < size; ++i, ++row) {
        // A row of bins is long enough to hold the samples first.
        group.out[i] = parts(bins + row * stride_);
        group.in[i] = parts(source.get(row, reinterpret_cast<Sample*>(group.out[i])));
      }
      group.next.out = parts(bins + (first + top + size) * stride_);
      group.next.in = source.data != nullptr ? group.in[size - 1] + row_parts() : group.next.out;
      rows_->forward(group, own);
      for (std::size_t i = 0; packed_ && height_ == 1 && i < size; ++i) unpack_row(group.out[i], width_);
    });
  }

  void inverse_rows(const T* bins, std::size_t stride, BinLayout layout, std::size_t count, T scale,
                    Sample* samples, const Workers<T>& workers) const {
    for_row_groups(count, workers, [&](std::size_t top, RowGroup<T>& group, const Workers<T>& own) {
      const std::size_t size = group.count;
      for (std::size_t i = 0; i < size; ++i) {
        group.in[i] = bins + (top + i) * stride;
        group.out[i] = parts(samples + (top + i) * width_);
      }
      group.next.in = bins + (top + size) * stride;
      group.next.out = parts(samples + (top + size) * width_);
      rows_->inverse(group, layout, scale, own);
    });
  }

  /// Real rows are left packed, so an inverse needs no copy of the bins.
  void inverse_columns(const Bin* plane, std::size_t begin, std::size_t end, T* out,
                       const Workers<T>& workers) const {
    if (begin == 0) {
      inverse_first_columns(plane, out, workers);
      begin = staged_count_;
    }
    if (begin == end) return;
    T* to = out + 2 * begin - row_parts() % 2;
    columns_->run({parts(plane + begin), 2 * stride_, to, row_parts(), end - begin}, true, workers);
  }

  /// Column 0 must be packed before its transform if the width is even, and after it otherwise, so its group
  /// goes through scratch.
  void inverse_first_columns(const Bin* plane, T* out, const Workers<T>& workers) const {
    const std::size_t pitch = 2 * staged_count_;
    T* staged = workers.scratch;
    for (std::size_t y = 0; y < height_; ++y) {
      std::copy_n(parts(plane + y * stride_), pitch, staged + y * pitch);
      if (packed_) *reinterpret_cast<Bin*>(staged + y * pitch) = packed_edge(plane, height_, stride_, y);
    }
    const Workers<T> inner = workers.after(pitch * height_);
    if (packed_) return columns_->run({staged, pitch, out, width_, staged_count_}, true, inner);
    columns_->run({staged, pitch, staged, pitch, staged_count_}, true, inner);
    for (std::size_t y = 0; y < height_; ++y) {
      staged[y * pitch + 1] = staged[y * pitch];
      std::copy_n(staged + y * pitch + 1, pitch - 1, out + y * width_);
    }
  }

  std::size_t height_;
  std::size_t width_;
  std::size_t stride_;
  bool packed_;
  std::size_t column_count_;
  std::size_t staged_count_ = 0;
  bool is_cached_;
  std::shared_ptr<const RowFft<T>> rows_;
  std::shared_ptr<const ColumnFft<T>> columns_;
  const RowVectorPasses<T>* passes_ = nullptr;
  std::size_t group_size_;
  Loop row_loop_;
  Loop column_loop_;
  Loop plane_loop_;
  std::optional<Scratch<T>> scratch_;
};

/// One call of a kernel for each transform.
template <class Sample>
class WholePlan final : public FftPlan<Sample> {
  using T = RealOf<Sample>;
  using Bin = std::complex<T>;

 public:
  WholePlan(ThreadPool& pool, WholeFft<T> kernels, const Planes& planes)
      : pool_(pool),
        kernels_(kernels),
        height_(planes.height),
        width_(planes.width),
        bin_count_(height_ * bins_per_row<Sample>(width_)),
        threads_(pool.slots_for(Loop{planes.count, bin_count_}.tasks())) {}

  void forward(std::size_t count, const RowSource<Sample>& source, Bin* bins) const override {
    if (count == 1 && source.data != nullptr) return kernels_.forward(parts(source.data), parts(bins), 1, 0);
    forward_batch(count, source, bins);
  }

  void inverse(std::size_t count, const Bin* bins, T scale, Sample* samples) const override {
    for_each(count, [&](std::size_t i) {
      kernels_.inverse(parts(bins + i * bin_count_), parts(samples + i * height_ * width_), scale, width_);
    });
  }

 private:
  [[gnu::noinline]] void forward_batch(std::size_t count, const RowSource<Sample>& source, Bin* bins) const {
    for_each(count, [&](std::size_t i) {
      // The bins have room to hold the samples first.
      auto* filled = reinterpret_cast<Sample*>(bins + i * bin_count_);
      for (std::size_t y = 0; source.data == nullptr && y < height_; ++y)
        source.fill(i * height_ + y, filled + y * width_);
      kernels_.forward(parts(source.data != nullptr ? source.data + i * height_ * width_ : filled),
                       parts(filled), 1, 0);
    });
  }

  template <class Work>
  void for_each(std::size_t count, const Work& work) const {
    Workers<T>{pool_, threads_, nullptr}.parallel_for(
        {count, bin_count_}, [&](std::size_t begin, std::size_t end, const Workers<T>&) {
          for (std::size_t i = begin; i < end; ++i) work(i);
        });
  }

  ThreadPool& pool_;
  WholeFft<T> kernels_;
  std::size_t height_;
  std::size_t width_;
  std::size_t bin_count_;
  std::size_t threads_;
};

}  // namespace

template <class Sample>
std::unique_ptr<FftPlan<Sample>> make_plan(ThreadPool& pool, StepMaker<RealOf<Sample>>& steps,
                                           const Planes& planes) {
  if (const auto kernels = steps.whole(planes.height, planes.width, std::is_floating_point_v<Sample>))
    return std::make_unique<WholePlan<Sample>>(pool, kernels, planes);
  return std::make_unique<RowColumnPlan<Sample>>(pool, steps, planes);
}

template std::unique_ptr<FftPlan<float>> make_plan<float>(ThreadPool&, StepMaker<float>&, const Planes&);
template std::unique_ptr<FftPlan<double>> make_plan<double>(ThreadPool&, StepMaker<double>&, const Planes&);
template std::unique_ptr<FftPlan<Complex>> make_plan<Complex>(ThreadPool&, StepMaker<float>&, const Planes&);
template std::unique_ptr<FftPlan<std::complex<double>>> make_plan<std::complex<double>>(ThreadPool&,
                                                                                        StepMaker<double>&,
                                                                                        const Planes&);

}  // namespace phasor::cpu

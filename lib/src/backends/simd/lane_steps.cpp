#include "backends/simd/lane_steps.hpp"

#include <optional>

#include "backends/simd/strips.hpp"

namespace phasor::simd {
namespace {

using cpu::Workers;

template <class T>
class LaneRows final : public cpu::RowFft<T> {
 public:
  LaneRows(const FftKernels<T>& kernels, SharedLanePlan<T> plan, std::size_t height, std::size_t width,
           bool real)
      : kernels_(kernels),
        plan_(std::move(plan)),
        real_(real),
        even_(width % 2 == 0),
        in_plane_(height > 1) {}

  /// Paired rows share their rounding errors, so only those that a plane's columns mix anyway are paired.
  std::size_t group_size() const override { return (real_ && !even_ && in_plane_ ? 2 : 1) * kernels_.lanes; }
  bool works_in_lanes() const override { return true; }
  std::size_t scratch_size(std::size_t) const override { return plan_->work_size() * 2 * kernels_.lanes; }

  void forward(cpu::RowGroup<T>& rows, const Workers<T>& workers) const override {
    fill_spare_lanes(rows);
    if (!real_) return kernels_.complex_rows(*plan_, rows, false, 1, workers.scratch);
    (even_ ? kernels_.forward_even_rows : kernels_.forward_odd_rows)(*plan_, rows, workers.scratch);
  }

  void inverse(cpu::RowGroup<T>& rows, cpu::BinLayout layout, T scale,
               const Workers<T>& workers) const override {
    fill_spare_lanes(rows);
    if (!real_) return kernels_.complex_rows(*plan_, rows, true, scale, workers.scratch);
    (even_ ? kernels_.inverse_even_rows : kernels_.inverse_odd_rows)(*plan_, rows, layout, scale,
                                                                     workers.scratch);
  }

 private:
  /// They repeat the last row.
  void fill_spare_lanes(cpu::RowGroup<T>& rows) const {
    for (std::size_t lane = rows.count; lane < group_size(); ++lane) {
      rows.in[lane] = rows.in[rows.count - 1];
      rows.out[lane] = rows.out[rows.count - 1];
    }
  }

  const FftKernels<T>& kernels_;
  SharedLanePlan<T> plan_;
  bool real_;
  bool even_;
  bool in_plane_;
};

template <class T>
class RegisterRows final : public cpu::RowFft<T> {
 public:
  RegisterRows(cpu::WholeFft<T> kernels, std::size_t width, bool real)
      : kernels_(kernels), width_(width), real_(real) {}

  std::size_t group_size() const override { return rows_in_group; }
  std::size_t scratch_size(std::size_t) const override { return 0; }

  void forward(cpu::RowGroup<T>& rows, const Workers<T>&) const override {
    for (std::size_t i = 0; i < rows.count; ++i) {
      prefetch_after(rows, i);
      kernels_.forward(rows.in[i], rows.out[i], 1, 0);
      if (real_) rows.out[i][1] = rows.out[i][width_];
    }
  }

  void inverse(cpu::RowGroup<T>& rows, cpu::BinLayout layout, T scale, const Workers<T>&) const override {
    for (std::size_t i = 0; i < rows.count; ++i) {
      prefetch_after(rows, i);
      kernels_.inverse(rows.in[i], rows.out[i], scale, layout.nyquist);
    }
  }

 private:
  static constexpr std::size_t rows_in_group = 8;

  void prefetch_after(const cpu::RowGroup<T>& rows, std::size_t row) const {
    if (rows.next.size == 0) return;
    const T* in = row + 1 < rows.count ? rows.in[row + 1] : rows.next.in;
    const auto bytes = static_cast<std::ptrdiff_t>((real_ ? 1 : 2) * width_ * sizeof(T));
    for (std::ptrdiff_t at = 0; at < bytes; at += cpu::cache_line_bytes) {
      prefetch<Cache::second>(in, at);
      prefetch<Cache::second>(rows.next.out, static_cast<std::ptrdiff_t>(row) * bytes + at);
    }
  }

  cpu::WholeFft<T> kernels_;
  std::size_t width_;
  bool real_;
};

template <class T>
class LaneRowVectors final : public cpu::RowVectorPasses<T> {
 public:
  static bool suits(const LanePlan<T>& plan) {
    return std::ranges::all_of(
        plan.passes, [](const Pass<T>& pass) { return pass.radix > 1 && pass.prime_roots.empty(); });
  }

  LaneRowVectors(const FftKernels<T>& kernels, const LanePlan<T>& plan, std::size_t columns)
      : cpu::RowVectorPasses<T>(heights_of(plan), sources_of(plan), columns),
        kernels_(kernels),
        plan_(plan) {}

 private:
  static std::vector<std::size_t> heights_of(const LanePlan<T>& plan) {
    std::vector<std::size_t> heights;
    for (const Pass<T>& pass : plan.passes) heights.push_back(pass.span * pass.radix);
    return heights;
  }
  static std::vector<std::uint32_t> sources_of(const LanePlan<T>& plan) {
    std::vector<std::uint32_t> sources(plan.length);
    for (std::uint32_t row = 0; row < plan.length; ++row) sources[plan.places[row]] = row;
    return sources;
  }

  void butterflies(std::size_t pass, const cpu::Rows<T>& from, const cpu::Rows<T>& to, std::size_t begin,
                   std::size_t end) const override {
    kernels_.row_vector_pass(plan_, pass, {from.corner, from.stride, to.corner, to.stride, this->columns()},
                             begin, end);
  }

  const FftKernels<T>& kernels_;
  const LanePlan<T>& plan_;
};

template <class T>
class LaneColumns final : public cpu::ColumnFft<T> {
 public:
  LaneColumns(const FftKernels<T>& kernels, SharedLanePlan<T> plan, std::size_t count)
      : kernels_(kernels),
        plan_(std::move(plan)),
        strips_(*plan_, kernels.lanes, count, far_vectors * kernels.lanes),
        padded_size_(count < kernels.lanes ? 2 * kernels.lanes * plan_->length : 0) {
    if (count >= kernels.lanes && LaneRowVectors<T>::suits(*plan_))
      row_vectors_.emplace(kernels, *plan_, count);
  }

  const cpu::RowVectorPasses<T>* row_vector_passes() const override {
    return row_vectors_ ? &*row_vectors_ : nullptr;
  }
  std::size_t group_size() const override { return kernels_.lanes; }
  std::size_t scratch_size(std::size_t) const override { return strips_.work_size() + padded_size_; }

  void run(const cpu::Columns<T>& columns, bool inverse, const Workers<T>& workers) const override {
    if (columns.count < kernels_.lanes) return run_padded(columns, inverse, workers.scratch);
    strips_.for_each(0, columns.count, [&](std::size_t left, std::size_t count) {
      kernels_.columns(*plan_, columns.part(left, left + count), inverse, strip_after(columns, left, count),
                       workers.scratch);
    });
  }

 private:
  /// The width of a strip of long columns.
  static constexpr std::size_t far_vectors = 2;

  Lookahead strip_after(const cpu::Columns<T>& columns, std::size_t left, std::size_t count) const {
    const bool cached = plan_->length * columns.from_stride * sizeof(T) < cpu::least_uncached_bytes;
    if (cached || left + count + std::max(count, 2 * kernels_.lanes) > columns.count) return {};
    const std::size_t covered = Lookahead::elements * kernels_.lanes;
    const T* corner = columns.from + 2 * (left + count);
    const T* middle = corner + (count >= covered ? covered : 0);
    return {reinterpret_cast<const char*>(corner), reinterpret_cast<const char*>(middle),
            columns.from_stride * sizeof(T), plan_->length};
  }

  /// A plane narrower than a vector is copied into one that is as wide.
  void run_padded(const cpu::Columns<T>& columns, bool inverse, T* work) const {
    const std::size_t stride = 2 * kernels_.lanes;
    T* padded = work + strips_.work_size();
    std::fill_n(padded, padded_size_, T{0});
    for (std::size_t y = 0; y < plan_->length; ++y) {
      std::copy_n(columns.from + y * columns.from_stride, 2 * columns.count, padded + y * stride);
    }
    kernels_.columns(*plan_, {padded, stride, padded, stride, kernels_.lanes}, inverse, {}, work);
    for (std::size_t y = 0; y < plan_->length; ++y) {
      std::copy_n(padded + y * stride, 2 * columns.count, columns.to + y * columns.to_stride);
    }
  }

  const FftKernels<T>& kernels_;
  SharedLanePlan<T> plan_;
  Strips strips_;
  std::size_t padded_size_;
  std::optional<LaneRowVectors<T>> row_vectors_;
};

}  // namespace

template <class T>
std::shared_ptr<const cpu::RowFft<T>> make_lane_rows(const FftKernels<T>& kernels, SharedLanePlan<T> plan,
                                                     std::size_t height, std::size_t width, bool real) {
  return std::make_shared<LaneRows<T>>(kernels, std::move(plan), height, width, real);
}

template <class T>
std::shared_ptr<const cpu::RowFft<T>> make_register_rows(cpu::WholeFft<T> kernels, std::size_t width,
                                                         bool real) {
  return std::make_shared<RegisterRows<T>>(kernels, width, real);
}

template <class T>
std::shared_ptr<const cpu::ColumnFft<T>> make_lane_columns(const FftKernels<T>& kernels,
                                                           SharedLanePlan<T> plan, std::size_t count) {
  return std::make_shared<LaneColumns<T>>(kernels, std::move(plan), count);
}

template std::shared_ptr<const cpu::RowFft<float>> make_lane_rows(const FftKernels<float>&,
                                                                  SharedLanePlan<float>, std::size_t,
                                                                  std::size_t, bool);
template std::shared_ptr<const cpu::RowFft<double>> make_lane_rows(const FftKernels<double>&,
                                                                   SharedLanePlan<double>, std::size_t,
                                                                   std::size_t, bool);
template std::shared_ptr<const cpu::RowFft<float>> make_register_rows(cpu::WholeFft<float>, std::size_t,
                                                                      bool);
template std::shared_ptr<const cpu::RowFft<double>> make_register_rows(cpu::WholeFft<double>, std::size_t,
                                                                       bool);
template std::shared_ptr<const cpu::ColumnFft<float>> make_lane_columns(const FftKernels<float>&,
                                                                        SharedLanePlan<float>, std::size_t);
template std::shared_ptr<const cpu::ColumnFft<double>> make_lane_columns(const FftKernels<double>&,
                                                                         SharedLanePlan<double>, std::size_t);

}  // namespace phasor::simd

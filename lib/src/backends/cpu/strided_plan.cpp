#include <cstdlib>
#include <optional>

#include "backends/cpu/axis_pass.hpp"
#include "backends/cpu/scratch.hpp"

namespace phasor::cpu {
namespace {

/// Where a pass reads or writes.
enum class Place { input, output, last_bins };

/// A transform of any shape, as a pass along each axis. The first pass writes the caller's output, and the
/// others work there in place.
///
/// A real inverse must take its halved axis last, and the samples have room for all the bins of a row but
/// one. So the last bins of all the rows go through the other axes in scratch memory.
template <class Sample>
class StridedPlan final : public FftPlan<Sample> {
  using T = RealOf<Sample>;
  using Bin = std::complex<T>;
  static constexpr bool real = std::is_same_v<Sample, T>;
  static constexpr std::ptrdiff_t sample_parts = real ? 1 : 2;

 public:
  StridedPlan(ThreadPool& pool, StepMaker<T>& steps, Dimensions dimensions)
      : steps_(steps), transformed_(dimensions.transformed.size()) {
    if (!real) {
      // The first pass is quickest along the axis whose values are nearest.
      std::ranges::stable_sort(dimensions.transformed, std::greater{},
                               [](const Dimension& axis) { return std::abs(axis.sample_stride); });
    }
    for (const auto* axes : {&dimensions.others, &dimensions.transformed}) {
      for (const Dimension& axis : *axes)
        axes_.push_back({axis.length, axis.sample_stride * sample_parts, axis.bin_stride * 2});
    }
    for (std::size_t i = 0; i + 1 < axes_.size(); ++i) rows_ *= axes_[i].length;
    if (dimensions.is_row_major) {
      const std::size_t height = axes_[axes_.size() - 2].length;
      plane_count_ = rows_ / height;
      planes_ = make_plan<Sample>(pool, steps, Planes{plane_count_, height, width()});
    }
    plan_forward();
    real ? plan_real_inverse() : plan_complex_inverse();
    set_aside_scratch(pool);
  }

  void forward(std::size_t count, const RowSource<Sample>& rows, Bin* bins) const override {
    const std::size_t bin_count = rows_ * bins_per_row<Sample>(width());
    for (std::size_t i = 0; i < count; ++i, bins += bin_count) {
      const auto fill = [&](std::size_t row, Sample* out) { rows.fill(i * rows_ + row, out); };
      const Sample* samples = rows.data != nullptr ? rows.data + i * rows_ * width() : nullptr;
      if (planes_) planes_->forward(plane_count_, {samples, width(), std::cref(fill)}, bins);
      run(forward_, reinterpret_cast<const T*>(samples), reinterpret_cast<T*>(bins), 1);
    }
  }

  void inverse(std::size_t count, const Bin* bins, T scale, Sample* samples) const override {
    const bool by_planes = !real && planes_;
    for (std::size_t i = 0; i < count; ++i) {
      const Bin* from = bins + i * rows_ * bins_per_row<Sample>(width());
      Sample* to = samples + i * rows_ * width();
      if (by_planes) planes_->inverse(plane_count_, from, scale, to);
      run(inverse_, reinterpret_cast<const T*>(from), reinterpret_cast<T*>(to), by_planes ? 1 : scale);
    }
  }

 private:
  struct Stage {
    std::unique_ptr<const AxisPass<T>> pass;
    Place from;
    Place to;
    bool scales = false;
    /// Added to the input's address.
    std::ptrdiff_t offset = 0;
  };

  std::size_t width() const { return axes_.back().length; }
  std::size_t first_transformed() const { return axes_.size() - transformed_; }
  /// The axes below this one remain after the first pass, or after the planes.
  std::size_t first_done() const { return axes_.size() - (planes_ ? 2 : 1); }

  static PassLayout layout_along(std::size_t axis, PassKind kind, std::vector<PassAxis> axes) {
    const PassAxis along = axes[axis];
    axes.erase(axes.begin() + static_cast<std::ptrdiff_t>(axis));
    return {kind, along, std::move(axes)};
  }
  static std::vector<PassAxis> reversed(std::vector<PassAxis> axes) {
    for (PassAxis& axis : axes) std::swap(axis.from, axis.to);
    return axes;
  }
  static std::vector<PassAxis> in_output(std::vector<PassAxis> axes) {
    for (PassAxis& axis : axes) axis.from = axis.to;
    return axes;
  }

  /// Complex passes in the output, along the transformed axes below first_done().
  void add_remaining(std::vector<Stage>& stages, PassKind kind, const std::vector<PassAxis>& axes) {
    for (std::size_t axis = first_done(); axis-- > first_transformed();)
      stages.push_back(
          {make_axis_pass(steps_, layout_along(axis, kind, axes)), Place::output, Place::output});
  }

  void plan_forward() {
    if (!planes_) {
      const PassLayout first =
          layout_along(axes_.size() - 1, real ? PassKind::real_forward : PassKind::forward, axes_);
      forward_.push_back({make_axis_pass(steps_, first), Place::input, Place::output});
    }
    std::vector<PassAxis> bins = in_output(axes_);
    bins.back().length = bins_per_row<Sample>(width());
    add_remaining(forward_, PassKind::forward, bins);
  }

  void plan_complex_inverse() {
    if (!planes_) {
      const PassLayout first = layout_along(axes_.size() - 1, PassKind::inverse, reversed(axes_));
      inverse_.push_back({make_axis_pass(steps_, first), Place::input, Place::output, true});
    }
    add_remaining(inverse_, PassKind::inverse, in_output(reversed(axes_)));
  }

  void plan_real_inverse() {
    const std::vector<PassAxis> axes = reversed(axes_);
    if (transformed_ == 1) {
      const PassLayout only = layout_along(axes.size() - 1, PassKind::real_inverse, axes);
      inverse_.push_back({make_axis_pass(steps_, only), Place::input, Place::output, true});
      return;
    }
    const PassAxis halved = axes.back();
    std::vector<PassAxis> last(axes.begin(), axes.end() - 1);
    std::vector<std::ptrdiff_t> last_strides(last.size());
    last_bins_size_ = 2;
    for (std::size_t i = last.size(); i-- > 0; last_bins_size_ *= last[i].length)
      last_strides[i] = last[i].to = static_cast<std::ptrdiff_t>(last_bins_size_);
    add_inverse_passes(last, Place::last_bins, 1, static_cast<std::ptrdiff_t>(width() / 2) * halved.from);

    // Each of the other bins takes the place of two samples.
    std::vector<PassAxis> rest = axes;
    rest.back() = {width() / 2, halved.from, 2 * halved.to};
    if (width() > 1) add_inverse_passes(rest, Place::output, halved.to, 0);

    PassLayout rows = layout_along(axes.size() - 1, PassKind::real_inverse, in_output(axes));
    rows.along.from = 2 * halved.to;
    rows.from_imaginary = halved.to;
    rows.last_bin_strides = last_strides;
    inverse_.push_back({make_axis_pass(steps_, rows), Place::output, Place::output, true});
  }

  /// Passes along all the transformed axes but the halved one, from the input to `to`.
  void add_inverse_passes(const std::vector<PassAxis>& axes, Place to, std::ptrdiff_t imaginary,
                          std::ptrdiff_t offset) {
    for (std::size_t axis = first_transformed(); axis + 1 < axes_.size(); ++axis) {
      const bool is_first = axis == first_transformed();
      PassLayout layout = layout_along(axis, PassKind::inverse, is_first ? axes : in_output(axes));
      layout.from_imaginary = is_first ? 1 : imaginary;
      layout.to_imaginary = imaginary;
      inverse_.push_back({make_axis_pass(steps_, layout), is_first ? Place::input : to, to, false, offset});
    }
  }

  void set_aside_scratch(ThreadPool& pool) {
    const auto largest = [&](const auto& of_pass) {
      std::size_t most = 1;
      for (const auto* stages : {&forward_, &inverse_}) {
        for (const Stage& stage : *stages) most = std::max(most, of_pass(*stage.pass));
      }
      return most;
    };
    const std::size_t threads = pool.slots_for(largest([](const Step& pass) { return pass.tasks(); }));
    const std::size_t size = largest([&](const Step& pass) { return pass.scratch_size(threads); });
    scratch_.emplace(pool, threads, cache_aligned(last_bins_size_) + size);
  }

  void run(const std::vector<Stage>& stages, const T* input, T* output, T scale) const {
    scratch_->use([&](const Workers<T>& workers) {
      const auto place = [&](Place which) { return which == Place::output ? output : workers.scratch; };
      for (const Stage& stage : stages) {
        const T* from = stage.from == Place::input ? input + stage.offset : place(stage.from);
        stage.pass->run({from, place(stage.to), stage.scales ? scale : 1, workers.scratch},
                        workers.after(last_bins_size_));
      }
    });
  }

  StepMaker<T>& steps_;
  /// From the samples to the bins: first the axes of the batch, and then so many transformed ones.
  std::vector<PassAxis> axes_;
  std::size_t transformed_;
  std::size_t rows_ = 1;
  /// The last two axes of a row-major array are taken a plane at a time, while it is in the cache.
  std::unique_ptr<FftPlan<Sample>> planes_;
  std::size_t plane_count_ = 0;
  std::vector<Stage> forward_;
  std::vector<Stage> inverse_;
  std::size_t last_bins_size_ = 0;
  std::optional<Scratch<T>> scratch_;
};

}  // namespace

template <class Sample>
std::unique_ptr<FftPlan<Sample>> make_plan(ThreadPool& pool, StepMaker<RealOf<Sample>>& steps,
                                           const Dimensions& dimensions) {
  return std::make_unique<StridedPlan<Sample>>(pool, steps, dimensions);
}

template std::unique_ptr<FftPlan<float>> make_plan<float>(ThreadPool&, StepMaker<float>&, const Dimensions&);
template std::unique_ptr<FftPlan<double>> make_plan<double>(ThreadPool&, StepMaker<double>&,
                                                            const Dimensions&);
template std::unique_ptr<FftPlan<Complex>> make_plan<Complex>(ThreadPool&, StepMaker<float>&,
                                                              const Dimensions&);
template std::unique_ptr<FftPlan<std::complex<double>>> make_plan<std::complex<double>>(ThreadPool&,
                                                                                        StepMaker<double>&,
                                                                                        const Dimensions&);

}  // namespace phasor::cpu

#include "phasor/fft.hpp"

#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <string>

#include "backends/cpu_backend.hpp"
#include "core/overlap.hpp"
#include "ops/fft/planes.hpp"

namespace phasor {
namespace {

template <class Sample>
std::unique_ptr<FftPlan<Sample>> plan_on(Backend& backend, const Planes& planes) {
  if constexpr (std::is_same_v<Sample, float>) return backend.plan_real(planes);
  if constexpr (std::is_same_v<Sample, double>) return backend.plan_real_double(planes);
  if constexpr (std::is_same_v<Sample, Complex>) return backend.plan_complex(planes);
  if constexpr (std::is_same_v<Sample, std::complex<double>>) return backend.plan_complex_double(planes);
}

template <class Sample>
std::unique_ptr<FftPlan<Sample>> plan_on(Backend& backend, const Dimensions& dimensions) {
  if (CpuBackend* cpu = backend.as_cpu()) return cpu->plan<Sample>(dimensions);
  throw Error(ErrorKind::backend, codes::beyond_backend,
              "the opencl back end transforms only the last one or two axes of row-major arrays");
}

template <class Sample>
Shape shape_of_bins(Shape shape, std::size_t halved) {
  shape[halved] = bins_per_row<Sample>(shape[halved]);
  return shape;
}

/// Up to `count` row-major arrays, end to end, over all their axes.
template <class Sample>
std::unique_ptr<FftPlan<Sample>> plan_row_major(Backend& backend, Shape shape, std::size_t count) {
  shape.erase(std::remove(shape.begin(), shape.end() - 1, 1), shape.end() - 1);
  if (shape.size() <= 2)
    return plan_on<Sample>(backend, Planes{count, shape.size() == 2 ? shape.front() : 1, shape.back()});
  const Strides samples = row_major_strides(shape);
  const Strides bins = row_major_strides(shape_of_bins<Sample>(shape, shape.size() - 1));
  Dimensions dimensions{{}, {}, true};
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    dimensions.transformed.push_back({shape[axis], samples[axis], bins[axis]});
  return plan_on<Sample>(backend, dimensions);
}

/// `axes` and `batch` together have samples, and few enough to count their bytes.
void require_plannable(const Shape& axes, std::size_t batch, std::size_t real_size) {
  if (axes.empty()) throw Error(ErrorKind::usage, "a transform needs at least one axis");
  if (checked_size({batch, checked_size(axes)}, 2 * real_size) == 0) {
    throw Error(ErrorKind::usage, "a batch of " + std::to_string(batch) + " transforms of " +
                                      format_shape(axes) + " has no samples");
  }
  // Planning takes time and tables in step with the axes, so an absurd one is refused first.
  require_memory(std::accumulate(axes.begin(), axes.end(), 0.0) * static_cast<double>(real_size));
}

/// The samples or the bins of a plan with a layout.
struct StridedArray {
  StridedArray(const Shape& its_shape, const Strides& given)
      : shape(its_shape),
        strides(given.empty() ? row_major_strides(shape) : given),
        extent(extent_of(shape, strides)) {
    std::vector<std::pair<std::size_t, std::size_t>> steps;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] > 1) steps.emplace_back(std::abs(strides[axis]), shape[axis]);
    }
    std::ranges::sort(steps);
    std::size_t covered = 1;
    for (const auto& [stride, length] : steps) {
      overlaps_itself = overlaps_itself || stride < covered;
      covered += stride * (length - 1);
    }
  }

  bool is_row_major() const { return ArrayView{nullptr, {}, shape, strides}.is_contiguous(); }

  template <class T>
  std::span<T> within(std::span<T> values, const char* name) const {
    if (values.size() < extent.size) {
      throw Error(ErrorKind::usage, "the span holds " + std::to_string(values.size()) + " " + name +
                                        ", but the layout covers " + std::to_string(extent.size));
    }
    if (!std::is_const_v<T> && overlaps_itself)
      throw Error(ErrorKind::usage,
                  std::string("the strides of the ") + name + " make them overlap each other");
    return values.first(extent.size);
  }

  template <class T>
  void scale(std::complex<T>* values, T factor, std::size_t axis = 0) const {
    const auto length = static_cast<std::ptrdiff_t>(shape[axis]);
    const std::ptrdiff_t stride = strides[axis];
    if (axis + 1 == shape.size()) {
      for (std::ptrdiff_t i = 0; i < length; ++i) values[i * stride] *= factor;
    } else {
      for (std::ptrdiff_t i = 0; i < length; ++i) scale(values + i * stride, factor, axis + 1);
    }
  }

  Shape shape;
  Strides strides;
  Extent extent;
  bool overlaps_itself = false;
};

[[noreturn]] void refuse_overlap() {
  throw Error(ErrorKind::usage, "the samples and the bins overlap; give each its own buffer");
}

}  // namespace

Strides in_place_strides(const Shape& shape) {
  Shape padded = shape;
  if (!padded.empty()) padded.back() = 2 * bins_per_row<float>(padded.back());
  return row_major_strides(padded);
}

template <class Sample>
struct Fft<Sample>::Arrays {
  StridedArray samples;
  StridedArray bins;
  std::size_t halved;
  /// What the back end's plan is asked for.
  std::size_t count = 1;

  bool share_their_places() const {
    constexpr std::ptrdiff_t ratio = std::is_same_v<Bin, Sample> ? 1 : 2;
    for (std::size_t axis = 0; axis < samples.shape.size(); ++axis) {
      const bool matches = ratio > 1 && axis == halved ? samples.strides[axis] == 1 && bins.strides[axis] == 1
                                                       : samples.strides[axis] == ratio * bins.strides[axis];
      if (!matches && samples.shape[axis] > 1) return false;
    }
    return true;
  }

  /// The elements at index 0. One of the two spans is constant, and the other will be written.
  template <class S, class B>
  std::pair<S*, B*> origins(std::span<S> sample_span, std::span<B> bin_span) const {
    sample_span = samples.within(sample_span, "samples");
    bin_span = bins.within(bin_span, "bins");
    S* const first_sample = sample_span.data() + samples.extent.origin;
    B* const first_bin = bin_span.data() + bins.extent.origin;
    const bool in_place = static_cast<const void*>(first_sample) == first_bin && share_their_places() &&
                          !samples.overlaps_itself && !bins.overlaps_itself;
    if (!in_place && overlap(sample_span, bin_span)) refuse_overlap();
    return {first_sample, first_bin};
  }
};

template <class Sample>
Fft<Sample>::Fft(Engine& engine, const Shape& shape, std::size_t batch) : batch_(batch) {
  require_plannable(shape, batch, sizeof(Real));
  width_ = shape.back();
  size_ = checked_size(shape);
  bin_shape_ = shape_of_bins<Sample>(shape, shape.size() - 1);
  bin_count_ = checked_size(bin_shape_);
  plan_ = plan_row_major<Sample>(engine.backend(), shape, batch);
}

template <class Sample>
Fft<Sample>::Fft(Engine& engine, const Shape& shape, const FftLayout& layout) {
  const std::vector<std::size_t> axes = transformed_axes(shape, layout.axes);
  const auto is_transformed = [&](std::size_t axis) { return std::ranges::count(axes, axis) > 0; };
  Shape lengths;
  Shape others;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    (is_transformed(axis) ? lengths : others).push_back(shape[axis]);
  batch_ = checked_size(others);
  require_plannable(lengths, batch_, sizeof(Real));
  const std::size_t halved = axes.back();
  width_ = shape[halved];
  size_ = checked_size(lengths);
  bin_shape_ = shape_of_bins<Sample>(shape, halved);
  bin_count_ = checked_size(bin_shape_) / batch_;

  Arrays arrays{{shape, layout.sample_strides}, {bin_shape_, layout.bin_strides}, halved};
  const bool takes_last_axes =
      std::ranges::min(axes) == others.size() && (std::is_same_v<Sample, Bin> || halved == shape.size() - 1);
  if (takes_last_axes && arrays.samples.is_row_major() && arrays.bins.is_row_major()) {
    width_ = shape.back();
    arrays.count = batch_;
    plan_ = plan_row_major<Sample>(engine.backend(), lengths, batch_);
  } else {
    const auto dimension = [&](std::size_t axis) {
      // Nothing has checked the stride of an axis that has one index.
      return shape[axis] == 1
                 ? Dimension{1, 1, 1}
                 : Dimension{shape[axis], arrays.samples.strides[axis], arrays.bins.strides[axis]};
    };
    Dimensions dimensions;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (axis == halved || shape[axis] == 1) continue;
      (is_transformed(axis) ? dimensions.transformed : dimensions.others).push_back(dimension(axis));
    }
    dimensions.transformed.push_back(dimension(halved));
    plan_ = plan_on<Sample>(engine.backend(), dimensions);
  }
  arrays_ = std::make_unique<Arrays>(std::move(arrays));
}

template <class Sample>
Fft<Sample>::Fft(Fft&&) noexcept = default;
template <class Sample>
Fft<Sample>& Fft<Sample>::operator=(Fft&&) noexcept = default;
template <class Sample>
Fft<Sample>::~Fft() = default;

template <class Sample>
std::size_t Fft<Sample>::transforms_in(std::span<const Bin> bins) const {
  if (!plan_) throw Error(ErrorKind::usage, "this plan has been moved from");
  if (bins.size() == bin_count_) return 1;  // a division is a noticeable part of a short transform
  if (bins.size() % bin_count_ != 0 || bins.size() / bin_count_ > batch_) {
    throw Error(ErrorKind::usage, "the span holds " + std::to_string(bins.size()) +
                                      " bins, but the plan takes " + std::to_string(bin_count_) +
                                      " for each transform, in a batch of up to " + std::to_string(batch_));
  }
  return bins.size() / bin_count_;
}

template <class Sample>
std::size_t Fft<Sample>::transforms_in(std::span<const Sample> samples, std::span<const Bin> bins) const {
  const std::size_t count = transforms_in(bins);
  if (samples.size() != count * size_) {
    throw Error(ErrorKind::usage, "the span holds " + std::to_string(samples.size()) + " samples, but " +
                                      std::to_string(bins.size()) + " bins go with " +
                                      std::to_string(count * size_));
  }
  const bool in_place =
      std::is_same_v<Sample, Bin> && static_cast<const void*>(samples.data()) == bins.data();
  if (!in_place && overlap(samples, bins)) refuse_overlap();
  return count;
}

template <class Sample>
void Fft<Sample>::forward(std::span<const Sample> samples, std::span<Bin> bins) const {
  if (arrays_) {
    const auto [from, to] = arrays_->origins(samples, bins);
    plan_->forward(arrays_->count, {from, width_}, to);
  } else if (const std::size_t count = transforms_in(samples, bins)) {
    plan_->forward(count, {samples.data(), width_}, bins.data());
  }
}

template <class Sample>
void Fft<Sample>::forward(std::span<const Sample> samples, std::span<Bin> bins, Real scale) const {
  forward(samples, bins);
  if (scale == 1) return;
  if (arrays_) return arrays_->bins.scale(bins.data() + arrays_->bins.extent.origin, scale);
  for (Bin& bin : bins) bin *= scale;
}

template <class Sample>
void Fft<Sample>::forward(RowFill fill, std::span<Bin> bins) const {
  if (arrays_) throw Error(ErrorKind::usage, "a plan with a layout needs its samples in a span");
  // A std::function holds a reference_wrapper without allocating.
  if (const std::size_t count = transforms_in(bins))
    plan_->forward(count, {nullptr, 0, std::cref(fill)}, bins.data());
}

template <class Sample>
void Fft<Sample>::inverse(std::span<const Bin> bins, std::span<Sample> samples) const {
  inverse(bins, samples, static_cast<Real>(1 / static_cast<double>(size_)));
}

template <class Sample>
void Fft<Sample>::inverse(std::span<const Bin> bins, std::span<Sample> samples, Real scale) const {
  if (arrays_) {
    const auto [to, from] = arrays_->origins(samples, bins);
    plan_->inverse(arrays_->count, from, scale, to);
  } else if (const std::size_t count = transforms_in(samples, bins)) {
    plan_->inverse(count, bins.data(), scale, samples.data());
  }
}

template class Fft<float>;
template class Fft<double>;
template class Fft<std::complex<float>>;
template class Fft<std::complex<double>>;

}  // namespace phasor

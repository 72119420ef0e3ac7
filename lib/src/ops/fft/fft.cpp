#include "phasor/fft.hpp"

#include <cstdint>
#include <string>

#include "backends/backend.hpp"

namespace phasor {
namespace {

template <class Sample>
std::unique_ptr<FftPlan<Sample>> plan_on(Backend& backend, const Planes& planes) {
  if constexpr (std::is_same_v<Sample, float>) return backend.plan_real(planes);
  if constexpr (std::is_same_v<Sample, double>) return backend.plan_real_double(planes);
  if constexpr (std::is_same_v<Sample, Complex>) return backend.plan_complex(planes);
  if constexpr (std::is_same_v<Sample, std::complex<double>>) return backend.plan_complex_double(planes);
}

bool spans_overlap(std::span<const std::byte> a, std::span<const std::byte> b) {
  const std::less<> before;
  return before(a.data(), b.data() + b.size()) && before(b.data(), a.data() + a.size());
}

}  // namespace

template <class Sample>
Fft<Sample>::Fft(Engine& engine, const Shape& shape, std::size_t batch) : batch_(batch) {
  if (shape.empty() || shape.size() > 2) {
    throw Error(ErrorKind::usage, "a transform has one axis or two, not " + std::to_string(shape.size()));
  }
  const Planes planes{batch, shape.size() == 2 ? shape.front() : 1, shape.back()};
  if (checked_size({planes.count, planes.height, planes.width}, sizeof(Bin)) == 0) {
    throw Error(ErrorKind::usage, "a batch of " + std::to_string(batch) + " transforms of " +
                                      format_shape(shape) + " has no samples");
  }
  // Planning takes time and tables in step with the axes, so an absurd one is refused first.
  require_memory(static_cast<double>(planes.height + planes.width) * sizeof(Real));
  width_ = planes.width;
  size_ = planes.height * planes.width;
  bin_count_ = planes.height * bins_per_row<Sample>(planes.width);
  plan_ = plan_on<Sample>(engine.backend(), planes);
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
  if (!in_place && spans_overlap(std::as_bytes(samples), std::as_bytes(bins))) {
    throw Error(ErrorKind::usage, "the samples and the bins overlap; give each its own buffer");
  }
  return count;
}

template <class Sample>
void Fft<Sample>::forward(std::span<const Sample> samples, std::span<Bin> bins) {
  if (const std::size_t count = transforms_in(samples, bins))
    plan_->forward(count, {samples.data(), width_}, bins.data());
}

template <class Sample>
void Fft<Sample>::forward(RowFill fill, std::span<Bin> bins) {
  // A std::function holds a reference_wrapper without allocating.
  if (const std::size_t count = transforms_in(bins))
    plan_->forward(count, {nullptr, 0, std::cref(fill)}, bins.data());
}

template <class Sample>
void Fft<Sample>::inverse(std::span<const Bin> bins, std::span<Sample> samples) {
  inverse(bins, samples, static_cast<Real>(1 / static_cast<double>(size_)));
}

template <class Sample>
void Fft<Sample>::inverse(std::span<const Bin> bins, std::span<Sample> samples, Real scale) {
  if (const std::size_t count = transforms_in(samples, bins))
    plan_->inverse(count, bins.data(), scale, samples.data());
}

template class Fft<float>;
template class Fft<double>;
template class Fft<std::complex<float>>;
template class Fft<std::complex<double>>;

}  // namespace phasor

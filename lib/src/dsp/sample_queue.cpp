#include "dsp/sample_queue.hpp"

#include <cassert>
#include <limits>

#include "core/numeric.hpp"
#include "dsp/wide_vectors.hpp"
#include "phasor/fft.hpp"

namespace phasor {
namespace {

/// Between these peaks, a float holds the power of every bin down to the rounding of double precision.
constexpr float tiny_peak = 1e-4F;
constexpr float huge_peak = 1e12F;
/// The square of a larger sample, summed over a long stream, would not fit a double. Above the 1e140 that is
/// promised, this leaves room for the overshoot of an envelope.
constexpr double largest_sample = 4e140;

template <class From, class To>
void take_every(std::size_t stride, const From* values, std::size_t count, To* out) {
  const auto take = [&](auto step) {
    with_wide_vectors([=] {
      for (std::size_t i = 0; i < count; ++i) out[i] = static_cast<To>(values[i * step]);
    });
  };
  // The loop becomes vector code where the stride is a constant.
  if (stride == 1) return take(std::integral_constant<std::size_t, 1>{});
  if (stride == 2) return take(std::integral_constant<std::size_t, 2>{});
  take(stride);
}

template <class T>
bool any_beyond(std::span<const T> values, T limit) {
  bool found = false;
  with_wide_vectors([&] { found = find_beyond(values.data(), values.size(), limit) < values.size(); });
  return found;
}

/// Brings the largest value near 1, and returns the factor that undoes it.
template <class T>
double scale_to_unity(std::span<T> values) {
  if (!any_beyond<T>(values, 0)) return 1;
  const auto [lowest, highest] = std::ranges::minmax(values);
  const int exponent = std::max(std::ilogb(std::max(-lowest, highest)), std::numeric_limits<T>::min_exponent);
  const T scale = std::ldexp(T{1}, -exponent);
  for (T& value : values) value *= scale;
  return std::ldexp(1.0, exponent);
}

}  // namespace

double SampleQueue::bytes_for(const SignalFormat& format, double frames) {
  return StreamBuffer::headroom * frames * static_cast<double>(format.channels) *
         (format.fits_single ? sizeof(float) : sizeof(double));
}

template <class T>
void SampleQueue::check_from(std::uint64_t position) {
  const std::span<const T> values = kept_.from<T>(position);
  faintness_.add({values.data(), element_type_of<T>(), {values.size()}});
  if (!any_beyond<T>(values, huge_peak)) return;
  has_huge_values_ = true;
  require_within(values, largest_sample, position, channels_);
}

void SampleQueue::append(const ArrayView& block, std::size_t first, std::size_t count) {
  if (count > 0 && block.type != ElementType::int16)
    kept_.widen(fits_float32(block.type) || fits_single_ ? ElementType::float32 : ElementType::float64);
  const std::size_t added = kept_.append(block, first, count);
  if (added == 0 || kept_.type() == ElementType::int16) return;
  is_wide() ? check_from<double>(end() - added) : check_from<float>(end() - added);
}

template <class Sample>
double SampleQueue::read(std::size_t channel, std::int64_t position, std::size_t count, Sample* out) const {
  using Real = RealOf<Sample>;
  constexpr std::size_t parts = std::is_same_v<Sample, Real> ? 1 : 2;
  const auto stop = position + static_cast<std::int64_t>(count);
  const std::int64_t from = std::clamp<std::int64_t>(0, position, stop);
  const std::int64_t to = std::clamp(static_cast<std::int64_t>(end()), from, stop);
  std::fill(out, out + (from - position), Sample{});
  std::fill(out + (to - position), out + count, Sample{});
  if (from == to) return 1;

  assert(static_cast<std::uint64_t>(from) >= kept_.start());
  const std::span<Real> values(reinterpret_cast<Real*>(out + (from - position)), (to - from) * parts);
  const auto take_as = [&]<class T>(T) {
    take_every(channels_ / parts, kept_.from<T>(from).data() + channel, values.size(), values.data());
  };
  if (kept_.type() == ElementType::int16) {
    take_as(std::int16_t{});
    return 1;
  }
  is_wide() ? take_as(0.0) : take_as(0.0F);
  return is_extreme<Real>(values) ? scale_to_unity(values) : 1;
}

template <class Sample>
const Sample* SampleQueue::in_place(std::int64_t position, std::size_t count) const {
  using Real = RealOf<Sample>;
  if (kept_.type() != element_type_of<Real>() || channels_ * sizeof(Real) != sizeof(Sample) || position < 0 ||
      position + count > end())
    return nullptr;
  const Real* first = kept_.from<Real>(position).data();
  return is_extreme<Real>({first, count * channels_}) ? nullptr : reinterpret_cast<const Sample*>(first);
}

template <class Real>
bool SampleQueue::is_extreme(std::span<const Real> values) const {
  return !any_beyond<Real>(values, tiny_peak) || (has_huge_values_ && any_beyond<Real>(values, huge_peak));
}

template double SampleQueue::read(std::size_t, std::int64_t, std::size_t, float*) const;
template double SampleQueue::read(std::size_t, std::int64_t, std::size_t, double*) const;
template double SampleQueue::read(std::size_t, std::int64_t, std::size_t, std::complex<float>*) const;
template double SampleQueue::read(std::size_t, std::int64_t, std::size_t, std::complex<double>*) const;
template const float* SampleQueue::in_place(std::int64_t, std::size_t) const;
template const double* SampleQueue::in_place(std::int64_t, std::size_t) const;
template const std::complex<float>* SampleQueue::in_place(std::int64_t, std::size_t) const;
template const std::complex<double>* SampleQueue::in_place(std::int64_t, std::size_t) const;

}  // namespace phasor

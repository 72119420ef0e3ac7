#include "dsp/sample_queue.hpp"

#include <cassert>
#include <cstring>
#include <limits>

#include "core/numeric.hpp"
#include "dsp/wide_vectors.hpp"
#include "phasor/fft.hpp"

namespace phasor {
namespace {

/// Between these peaks, a float holds the power of every bin down to the rounding of double precision.
constexpr float tiny_peak = 1e-4F;
constexpr float huge_peak = 1e12F;
/// The square of a larger sample, summed over a long stream, would not fit a double.
constexpr double largest_sample = 1e140;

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

void SampleQueue::make_room(ElementType type, std::size_t frames) {
  const ElementType needed = type == ElementType::int16           ? type
                             : fits_float32(type) || fits_single_ ? ElementType::float32
                                                                  : ElementType::float64;
  if (size_of(needed) > size_of(kept_.type())) {
    kept_.resize({size() * channels_});
    kept_ = size() > 0 ? converted(kept_, needed).values : AnyArray(needed, {0});
  }
  if (frames * channels_ > kept_.size()) kept_.resize({(frames + frames / 4) * channels_});
}

template <class T>
void SampleQueue::check(const T* values, std::size_t count) {
  if (!any_beyond<T>({values, count}, huge_peak)) return;
  has_huge_values_ = true;
  const auto limit = static_cast<T>(std::min<double>(largest_sample, std::numeric_limits<T>::max()));
  const std::size_t at = find_beyond(values, count, limit);
  if (at == count) return;
  const std::string value = std::isnan(values[at])   ? "NaN"
                            : std::isinf(values[at]) ? "infinity"
                                                     : "a value above 1e140";
  throw Error(ErrorKind::input, value + " at sample " + std::to_string(end_ + at / channels_) +
                                    " of channel " + std::to_string(at % channels_) +
                                    "; replace it with a finite value");
}

void SampleQueue::append(const ArrayView& block, std::size_t first, std::size_t count) {
  const std::size_t skipped = start_ > end_ ? std::min<std::uint64_t>(start_ - end_, count) : 0;
  end_ += skipped;
  count -= skipped;
  if (count == 0) return;
  make_room(block.type, size() + count);
  const auto copy_as = [&]<class T>(T) {
    T* out = reinterpret_cast<T*>(kept_.bytes()) + size() * channels_;
    const std::size_t offset = (first + skipped) * channels_;
    if (const T* same = block.as<T>()) {
      std::copy_n(same + offset, count * channels_, out);
    } else {
      block.read(offset, count * channels_, out);
    }
    if constexpr (std::is_floating_point_v<T>) check(out, count * channels_);
    if constexpr (std::is_same_v<T, double>) faintness_.add({out, ElementType::float64, {count * channels_}});
  };
  kept_.type() == ElementType::int16 ? copy_as(std::int16_t{}) : is_wide() ? copy_as(0.0) : copy_as(0.0F);
  end_ += count;
}

void SampleQueue::drop_before(std::uint64_t position) {
  if (position <= start_) return;
  const std::size_t frame_bytes = channels_ * size_of(kept_.type());
  if (position < end_) {
    std::memmove(kept_.bytes(), kept_.bytes() + (position - start_) * frame_bytes,
                 (end_ - position) * frame_bytes);
  }
  start_ = position;
}

template <class Sample>
double SampleQueue::read(std::size_t channel, std::int64_t position, std::size_t count, Sample* out) const {
  using Real = RealOf<Sample>;
  constexpr std::size_t parts = std::is_same_v<Sample, Real> ? 1 : 2;
  const auto stop = position + static_cast<std::int64_t>(count);
  const std::int64_t from = std::clamp<std::int64_t>(0, position, stop);
  const std::int64_t to = std::clamp(static_cast<std::int64_t>(end_), from, stop);
  std::fill(out, out + (from - position), Sample{});
  std::fill(out + (to - position), out + count, Sample{});
  if (from == to) return 1;

  assert(static_cast<std::uint64_t>(from) >= start_);
  const std::span<Real> values(reinterpret_cast<Real*>(out + (from - position)), (to - from) * parts);
  const auto take_as = [&]<class T>(T) {
    const T* first = reinterpret_cast<const T*>(kept_.bytes()) + (from - start_) * channels_ + channel;
    take_every(channels_ / parts, first, values.size(), values.data());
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
  const Real* kept = reinterpret_cast<const Real*>(kept_.bytes());
  if (kept_.type() != element_type_of<Real>() || channels_ * sizeof(Real) != sizeof(Sample) || position < 0 ||
      position + count > end_)
    return nullptr;
  const Real* first = kept + (position - start_) * channels_;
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

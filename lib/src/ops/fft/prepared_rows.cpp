#include "ops/fft/prepared_rows.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "core/faintness.hpp"
#include "core/numeric.hpp"
#include "dsp/vector_loops.hpp"

namespace phasor {
namespace {

/// The half spectrum of `count` weights, padded to `length`. Equal weights that fill it give only bin 0.
Array<std::complex<double>> spectrum_of_weights(const std::vector<double>& weights, bool windowed,
                                                std::size_t count, std::size_t length) {
  const double level = weights.empty() ? 1 : weights.front();
  if (!windowed && count == length) return {Shape{1}, level * static_cast<double>(length)};
  Array<std::complex<double>> spectrum(Shape{length / 2 + 1});
  Engine cpu({.threads = 1});  // the caller's device may lack double precision
  RealFft<double>(cpu, {length})
      .forward(
          [&](std::size_t, double* out) {
            for (std::size_t i = 0; i < length; ++i) out[i] = i >= count ? 0 : windowed ? weights[i] : level;
          },
          spectrum);
  return spectrum;
}

}  // namespace

std::complex<double> OffsetSpectrum::down(std::size_t y) const {
  const std::size_t bin = std::min(y, height - y);
  if (bin >= half_down.size()) return 0;
  return bin == y ? half_down[bin] : std::conj(half_down[bin]);
}

double norm_scale(FftNorm norm, FftNorm divided, const Planes& planes) {
  const double samples = static_cast<double>(planes.height) * static_cast<double>(planes.width);
  return norm == FftNorm::ortho ? 1 / std::sqrt(samples) : norm == divided ? 1 / samples : 1;
}

template <class T>
PreparedRows<T>::PreparedRows(ThreadPool& pool, const ArrayView& input, const FftOptions& options)
    : pool_(pool),
      input_(input),
      source_(planes_of(input.shape)),
      target_{source_.count, options.height > 0 ? options.height : source_.height,
              options.width > 0 ? options.width : source_.width},
      planes_(options.rows_only ? Planes{target_.rows(), 1, target_.width} : target_),
      kept_height_(std::min(source_.height, planes_.height)),
      kept_width_(std::min(source_.width, planes_.width)),
      bins_shape_(input.shape),
      windowed_(options.window != Window::none) {
  require_samples(input);
  bins_shape_.resize(std::max<std::size_t>(bins_shape_.size(), 2) - 2);
  bins_shape_.insert(bins_shape_.end(), {target_.height, target_.bins()});
  require_memory(static_cast<double>(checked_size(bins_shape_, sizeof(std::complex<T>))));

  if (const double scale = norm_scale(options.norm, FftNorm::forward, planes_); windowed_ || scale != 1) {
    down_ = make_window(options.rows_only ? Taper() : options.window, kept_height_);
    across_ = make_window(options.window, kept_width_);
    for (double& weight : down_) weight *= scale;
  }
  if constexpr (std::is_same_v<T, float>) {
    Faintness(input).require_above(Faintness::least_in_single);
    offsets_ = Array<double>(Shape{planes_.count});
    pool.for_ranges(planes_.count, ThreadPool::grain_for(1), [&](std::size_t begin, std::size_t end) {
      for (std::size_t plane = begin; plane < end; ++plane) offsets_[plane] = offset_of(plane);
    });
    if (std::ranges::all_of(offsets_, [](double offset) { return offset == 0; })) offsets_ = {};
    may_overflow_ =
        find_beyond<double>(offsets_.data(), offsets_.size(), safe_magnitude<T>(planes_)) < offsets_.size();
  }
}

template <class T>
std::optional<std::size_t> PreparedRows<T>::start_of(std::size_t row) const {
  const std::size_t y = row % target_.height;
  if (y >= source_.height) return std::nullopt;
  return (row / target_.height * source_.height + y) * source_.width;
}

/// The median of a few samples if their spread is small beside it, and otherwise 0. Since it is one of the
/// samples, whole numbers stay whole, and a constant gives bins of exactly 0.
template <class T>
double PreparedRows<T>::offset_of(std::size_t plane) const {
  const std::optional<std::size_t> corner = start_of(plane * planes_.height);
  if (!corner) return 0;
  std::array<double, 15> probes{};
  const std::size_t size = kept_height_ * kept_width_;
  // Few enough to cost less than a short transform, which they would otherwise outweigh.
  const std::size_t count = std::min({probes.size(), size, 3 + size / 128 * 2});
  for (std::size_t i = 0; i < count; ++i) {
    // Multiples of the golden ratio spread evenly, and fall into step with no pattern.
    const double turns = static_cast<double>(i + 1) * std::numbers::phi;
    const std::size_t at = static_cast<std::size_t>((turns - std::floor(turns)) * static_cast<double>(size));
    input_.read(*corner + at / kept_width_ * source_.width + at % kept_width_, 1, &probes[i]);
    if (!std::isfinite(probes[i])) return 0;
  }
  std::sort(probes.begin(), probes.begin() + count);
  // The quartiles stand for the spread, so that a few dead or hot pixels do not.
  const double median = probes[count / 2];
  return probes[count - 1 - count / 4] - probes[count / 4] < std::abs(median) / 4 ? median : 0;
}

template <class T>
void PreparedRows<T>::read_in_double(std::size_t row, std::size_t start, bool weighted, T* out) const {
  const double offset = offsets_.size() > 0 ? offsets_[row / planes_.height] : 0;
  const double weight = weighted ? down_[row % planes_.height] : 1;
  const bool windowed = weighted && windowed_;
  std::array<double, 512> block;
  for (std::size_t left = 0; left < kept_width_; left += block.size()) {
    const std::size_t count = std::min(block.size(), kept_width_ - left);
    input_.read(start + left, count, block.data());
    for (std::size_t x = 0; x < count; ++x) {
      out[left + x] = static_cast<T>((block[x] - offset) * weight * (windowed ? across_[left + x] : 1));
    }
  }
}

template <class T>
void PreparedRows<T>::fill(std::size_t row, T* out, bool weighted) const {
  const std::optional<std::size_t> start = start_of(row);
  std::fill(out + (start ? kept_width_ : 0), out + planes_.width, T{0});
  if (!start) return;
  weighted = weighted && !down_.empty();
  if (weighted || offsets_.size() > 0) {
    read_in_double(row, *start, weighted, out);
  } else if constexpr (std::is_same_v<T, float>) {
    read_floats(input_, *start, kept_width_, out);
  } else {
    input_.read(*start, kept_width_, out);
  }
  // Here the row is in the cache, where a look at it costs little.
  if (!is_integer(input_.type) && find_beyond(out, kept_width_, safe_magnitude<T>(planes_)) < kept_width_) {
    may_overflow_ = true;
  }
}

template <class T>
OffsetSpectrum PreparedRows<T>::offset_spectrum() const {
  return {planes_.height, spectrum_of_weights(down_, windowed_, kept_height_, planes_.height),
          spectrum_of_weights(across_, windowed_, kept_width_, planes_.width)};
}

template <class T>
void PreparedRows<T>::restore_offsets(std::complex<T>* bins) const {
  if (offsets_.size() == 0) return;
  const OffsetSpectrum unit = offset_spectrum();
  pool_.for_ranges(
      planes_.rows(), ThreadPool::grain_for(unit.across.size()), [&](std::size_t begin, std::size_t end) {
        for (std::size_t row = begin; row < end; ++row) {
          const std::complex<double> factor =
              offsets_[row / planes_.height] * unit.down(row % planes_.height);
          if (factor == 0.0) continue;
          std::complex<T>* out = bins + row * planes_.bins();
          for (std::size_t x = 0; x < unit.across.size(); ++x) {
            out[x] = std::complex<T>(std::complex<double>(out[x]) + times(factor, unit.across[x]));
          }
        }
      });
}

template class PreparedRows<float>;
template class PreparedRows<double>;

}  // namespace phasor

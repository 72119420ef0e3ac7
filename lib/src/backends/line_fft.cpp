#include "backends/line_fft.hpp"

#include "backends/fft_math.hpp"

namespace phasor {
namespace {

template <class T>
class BluesteinLine final : public LineFft<T> {
  using Value = std::complex<T>;

 public:
  BluesteinLine(std::size_t n, SharedLine<T> padded)
      : padded_(std::move(padded)), chirp_(bluestein_chirp<T>(n)), spectrum_(Shape{bluestein_length(n)}) {
    padded_->forward(bluestein_kernel<T>(n).data(), spectrum_.data());
  }

  void forward(Value* in, Value* out) const override {
    Array<Value> signal(spectrum_.shape(), T{0});
    Array<Value> product(spectrum_.shape());
    for (std::size_t j = 0; j < chirp_.size(); ++j) signal[j] = times(in[j], chirp_[j]);
    padded_->forward(signal.data(), product.data());
    for (std::size_t k = 0; k < product.size(); ++k) product[k] = std::conj(times(product[k], spectrum_[k]));
    padded_->forward(product.data(), signal.data());
    for (std::size_t k = 0; k < chirp_.size(); ++k) out[k] = times(std::conj(signal[k]), chirp_[k]);
  }

 private:
  SharedLine<T> padded_;
  Array<Value> chirp_;
  Array<Value> spectrum_;
};

/// Bin k of a real row, from bins k and n/2 - k of its even samples packed with its odd ones. With the
/// conjugates of the real row's bins, the same formula packs them again, halved.
template <class T>
std::complex<T> untangle(std::complex<T> bin, std::complex<T> mirror, std::complex<T> root) {
  const std::complex<T> odd = times(bin - std::conj(mirror), root);
  return (bin + std::conj(mirror) + std::complex<T>(odd.imag(), -odd.real())) * T{0.5};
}

constexpr std::size_t bins_per_task = 1 << 16;

}  // namespace

template <class T>
SharedLine<T> make_bluestein_line(std::size_t n, SharedLine<T> padded) {
  return std::make_shared<BluesteinLine<T>>(n, std::move(padded));
}

template <class T>
void ByLines<T>::forward_rows(ThreadPool& pool, const LineFft<T>& line, const Planes& planes,
                              const RowSource<T>& rows, Value* bins) {
  const std::size_t n = row_transform_length(planes.width);
  const bool packed = planes.width % 2 == 0;
  const Roots roots(planes.width);
  pool.for_ranges(planes.rows(), ThreadPool::grain_for(n), [&](std::size_t begin, std::size_t end) {
    Array<Value> spectrum(Shape{n});
    Array<Value> widened(Shape{packed ? 0 : n});
    for (std::size_t row = begin; row < end; ++row) {
      // The output row is just long enough to hold the input first.
      Value* out = bins + row * planes.bins();
      T* samples = reinterpret_cast<T*>(out);
      rows.copy(row, planes.width, samples);
      if (!packed) {
        std::copy_n(samples, n, widened.data());
        line.forward(widened.data(), spectrum.data());
        std::copy_n(spectrum.data(), planes.bins(), out);
        out[0].imag(0);
        continue;
      }
      line.forward(out, spectrum.data());
      pool.for_ranges(n, bins_per_task, [&](std::size_t first, std::size_t last) {
        for (std::size_t k = std::max<std::size_t>(first, 1); k < last; ++k) {
          out[k] = untangle(spectrum[k], spectrum[n - k], Value(roots[k]));
        }
      });
      out[0] = spectrum[0].real() + spectrum[0].imag();
      out[n] = spectrum[0].real() - spectrum[0].imag();
    }
  });
}

template <class T>
void ByLines<T>::inverse_rows(ThreadPool& pool, const LineFft<T>& line, const Planes& planes, Value* bins,
                              T* out) {
  const std::size_t n = row_transform_length(planes.width);
  const bool packed = planes.width % 2 == 0;
  const Roots roots(planes.width);
  // An inverse transform is the conjugate of a forward transform of the conjugate.
  pool.for_ranges(planes.rows(), ThreadPool::grain_for(n), [&](std::size_t begin, std::size_t end) {
    Array<Value> conjugate(Shape{n});
    Array<Value> widened(Shape{packed ? 0 : n});
    for (std::size_t row = begin; row < end; ++row) {
      Value* in = bins + row * planes.bins();
      T* samples = out + row * planes.width;
      in[0].imag(0);
      if (!packed) {
        for (std::size_t k = 0; k < n; ++k) conjugate[k] = 2 * k < n ? std::conj(in[k]) : in[n - k];
        line.forward(conjugate.data(), widened.data());
        for (std::size_t j = 0; j < n; ++j) samples[j] = widened[j].real();
        continue;
      }
      in[n].imag(0);
      pool.for_ranges(n, bins_per_task, [&](std::size_t first, std::size_t last) {
        for (std::size_t k = first; k < last; ++k) {
          conjugate[k] = T{2} * untangle(std::conj(in[k]), std::conj(in[n - k]), Value(roots[k]));
        }
      });
      line.forward(conjugate.data(), reinterpret_cast<Value*>(samples));
      for (std::size_t j = 1; j < planes.width; j += 2) samples[j] = -samples[j];
    }
  });
}

template <class T>
void ByLines<T>::columns(ThreadPool& pool, const LineFft<T>& line, const Planes& planes, bool inverse,
                         Value* bins) {
  constexpr std::size_t strip = 8;  // a cache line of each row
  const std::size_t height = planes.height;
  const std::size_t stride = planes.bins();
  const std::size_t strips = divide_up(stride, strip);
  const auto oriented = [inverse](Value value) { return inverse ? std::conj(value) : value; };
  const std::size_t grain = ThreadPool::grain_for(strip * height);
  pool.for_ranges(planes.count * strips, grain, [&](std::size_t begin, std::size_t end) {
    // Each column is transformed into the row before it.
    Array<Value> gathered({std::min(strip, stride) + 1, height});
    for (std::size_t task = begin; task < end; ++task) {
      const std::size_t left = task % strips * strip;
      const std::size_t count = std::min(strip, stride - left);
      Value* corner = bins + task / strips * height * stride + left;
      for (std::size_t y = 0; y < height; ++y) {
        for (std::size_t x = 0; x < count; ++x) gathered.row(x + 1)[y] = oriented(corner[y * stride + x]);
      }
      for (std::size_t x = 0; x < count; ++x) line.forward(gathered.row(x + 1), gathered.row(x));
      for (std::size_t y = 0; y < height; ++y) {
        for (std::size_t x = 0; x < count; ++x) corner[y * stride + x] = oriented(gathered.row(x)[y]);
      }
    }
  });
}

template SharedLine<float> make_bluestein_line(std::size_t, SharedLine<float>);
template SharedLine<double> make_bluestein_line(std::size_t, SharedLine<double>);
template struct ByLines<float>;
template struct ByLines<double>;

}  // namespace phasor

#include "backends/cpu/line.hpp"
#include "backends/fft_math.hpp"

namespace phasor::cpu {
namespace {

/// See bluestein_length.
template <class T>
class BluesteinLine final : public LineFft<T> {
  using Value = std::complex<T>;

 public:
  BluesteinLine(std::size_t n, SharedLine<T> padded, LineKernels<T> kernels)
      : padded_(std::move(padded)),
        kernels_(kernels),
        chirp_(bluestein_chirp<T>(n)),
        spectrum_(bluestein_kernel<T>(n)) {
    transform_once(*padded_, spectrum_.data());
  }

  std::size_t tasks() const override { return padded_->tasks(); }
  std::size_t scratch_size(std::size_t threads) const override {
    return cache_aligned(2 * spectrum_.size()) + padded_->scratch_size(threads);
  }

  void run(const Value* in, Value* out, bool inverse, T scale, const Workers<T>& workers,
           const NextRows<T>&) const override {
    auto* signal = reinterpret_cast<Value*>(workers.scratch);
    const Workers<T> inner = workers.after(2 * spectrum_.size());
    weigh(in, chirp_, signal, workers);
    std::fill(signal + chirp_.size(), signal + spectrum_.size(), T{0});
    padded_->forward(signal, signal, inner);
    weigh(signal, spectrum_, signal, workers);
    padded_->inverse(signal, signal, scale, inner);
    weigh(signal, chirp_, out, workers);
    if (inverse) std::reverse(out + 1, out + chirp_.size());
  }

 private:
  void weigh(const Value* values, const Array<Value>& weights, Value* out, const Workers<T>& workers) const {
    constexpr std::size_t block = 1024;  // whole vectors, so that only the last block has a scalar tail
    workers.parallel_for({divide_up(weights.size(), block), block},
                         [&](std::size_t begin, std::size_t end, const Workers<T>&) {
                           const std::size_t first = begin * block;
                           kernels_.multiply(values + first, weights.data() + first,
                                             std::min(end * block, weights.size()) - first, out + first);
                         });
  }

  SharedLine<T> padded_;
  LineKernels<T> kernels_;
  Array<Value> chirp_;
  Array<Value> spectrum_;
};

}  // namespace

template <class T>
void multiply(const std::complex<T>* a, const std::complex<T>* b, std::size_t count,
              std::complex<T>* product) {
  for (std::size_t i = 0; i < count; ++i) product[i] = times(a[i], b[i]);
}

template <class T>
SharedLine<T> make_bluestein_line(std::size_t n, SharedLine<T> padded, LineKernels<T> kernels) {
  return std::make_shared<BluesteinLine<T>>(n, std::move(padded), kernels);
}

template void multiply(const Complex*, const Complex*, std::size_t, Complex*);
template void multiply(const std::complex<double>*, const std::complex<double>*, std::size_t,
                       std::complex<double>*);
template SharedLine<float> make_bluestein_line(std::size_t, SharedLine<float>, LineKernels<float>);
template SharedLine<double> make_bluestein_line(std::size_t, SharedLine<double>, LineKernels<double>);

}  // namespace phasor::cpu

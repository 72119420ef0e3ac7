#include "backends/fft_math.hpp"
#include "backends/simd/lane_steps.hpp"

namespace phasor::simd {
namespace {

/// Slices use one thread, and scatter their first pass over the whole line. A longer one is better in four
/// steps.
constexpr std::size_t longest_sliced = 65536;

template <class T>
class SlicedLine final : public cpu::LineFft<T> {
 public:
  SlicedLine(const FftKernels<T>& kernels, std::size_t n) : kernels_(kernels), slicing_(n, kernels.lanes) {}

  std::size_t scratch_size(std::size_t) const override { return 2 * kernels_.lanes * slicing_.slice.length; }

  void run(const std::complex<T>* in, std::complex<T>* out, bool inverse, T scale,
           const cpu::Workers<T>& workers, const cpu::NextRows<T>& next) const override {
    kernels_.sliced_line(slicing_, reinterpret_cast<const T*>(in), reinterpret_cast<T*>(out), inverse, scale,
                         next, workers.scratch);
  }

 private:
  const FftKernels<T>& kernels_;
  Slicing<T> slicing_;
};

}  // namespace

template <class T>
const FftKernels<T>* kernels_for_slices(KernelChoice<T> choice, std::size_t n) {
  if (n > longest_sliced || !is_smooth(n, largest_prime_radix)) return nullptr;
  return widest_where<T>(choice, [&](std::size_t lanes) { return n % lanes == 0 && 2 * n >= square(lanes); });
}

template <class T>
cpu::SharedLine<T> make_sliced_line(const FftKernels<T>& kernels, std::size_t n) {
  return std::make_shared<SlicedLine<T>>(kernels, n);
}

template const FftKernels<float>* kernels_for_slices(KernelChoice<float>, std::size_t);
template const FftKernels<double>* kernels_for_slices(KernelChoice<double>, std::size_t);
template cpu::SharedLine<float> make_sliced_line(const FftKernels<float>&, std::size_t);
template cpu::SharedLine<double> make_sliced_line(const FftKernels<double>&, std::size_t);

}  // namespace phasor::simd

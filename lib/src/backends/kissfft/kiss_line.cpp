#include "backends/kissfft/kiss_line.hpp"

#include <kissfft.hh>

#include "backends/fft_math.hpp"

namespace phasor {
namespace {

/// Floats are transformed as doubles, because kissfft<float> computes its twiddle factors from float angles.
template <class T>
class KissLine final : public cpu::LineFft<T> {
  using Value = std::complex<T>;
  using Wide = std::complex<double>;

 public:
  explicit KissLine(std::size_t n) : n_(n), plan_(n, false) {}

  std::size_t scratch_size(std::size_t) const override { return 2 * n_ * sizeof(Wide) / sizeof(T); }

  void run(const Value* in, Value* out, bool inverse, T scale, const cpu::Workers<T>& workers,
           const cpu::NextRows<T>&) const override {
    auto* samples = reinterpret_cast<Wide*>(workers.scratch);
    for (std::size_t j = 0; j < n_; ++j) samples[j] = in[j] * scale;
    if (inverse) std::reverse(samples + 1, samples + n_);
    // KissFFT would allocate for a single value.
    Wide* bins = n_ == 1 ? samples : samples + n_;
    if (n_ > 1) plan_.transform(samples, bins);
    for (std::size_t k = 0; k < n_; ++k) out[k] = Value(bins[k]);
  }

 private:
  std::size_t n_;
  kissfft<double> plan_;
};

}  // namespace

template <class T>
cpu::SharedLine<T> make_kiss_line(std::size_t n) {
  // Beyond radices 2 to 5, KissFFT is quadratic and writes to scratch in the plan, which threads share.
  if (!is_smooth(n, 5)) {
    return cpu::make_bluestein_line<T>(n, make_kiss_line<T>(bluestein_length(n)),
                                       {cpu::real_split<T>, cpu::multiply<T>});
  }
  require_memory(static_cast<double>(n) * sizeof(std::complex<double>));
  return std::make_shared<KissLine<T>>(n);
}

template cpu::SharedLine<float> make_kiss_line(std::size_t);
template cpu::SharedLine<double> make_kiss_line(std::size_t);

}  // namespace phasor

#include "backends/kissfft/kiss_line.hpp"

#include <kiss_fft.h>

#include <kissfft.hh>
#include <limits>

#include "backends/fft_math.hpp"
#include "phasor/engine.hpp"

namespace phasor {
namespace {

/// KissFFT's C library, which is float only, with the interface of its C++ template.
class KissFloat {
 public:
  KissFloat(std::size_t n, bool inverse) {
    if (n > static_cast<std::size_t>(std::numeric_limits<int>::max())) {
      throw Error(ErrorKind::backend, codes::beyond_backend, "KissFFT cannot transform an axis this long");
    }
    std::size_t size = 0;
    kiss_fft_alloc(static_cast<int>(n), inverse, nullptr, &size);
    storage_ = Buffer(size);
    plan_ = kiss_fft_alloc(static_cast<int>(n), inverse, storage_.data(), &size);
  }

  void transform(const Complex* in, Complex* out) const {
    kiss_fft(plan_, reinterpret_cast<const kiss_fft_cpx*>(in), reinterpret_cast<kiss_fft_cpx*>(out));
  }

 private:
  Buffer storage_;
  kiss_fft_cfg plan_;
};

template <class T>
class KissLine final : public cpu::LineFft<T> {
  using Value = std::complex<T>;

 public:
  explicit KissLine(std::size_t n) : n_(n), plan_(n, false) {}

  std::size_t scratch_size(std::size_t) const override { return 2 * n_; }

  void run(const Value* in, Value* out, bool inverse, T scale, const cpu::Crew<T>& crew,
           const cpu::NextRows<T>&) const override {
    // KissFFT would allocate for a single value, and for a transform in place.
    auto* copy = n_ == 1 ? out : reinterpret_cast<Value*>(crew.scratch);
    for (std::size_t j = 0; j < n_; ++j) copy[j] = in[j] * scale;
    if (inverse) std::reverse(copy + 1, copy + n_);
    if (n_ > 1) plan_.transform(copy, out);
  }

 private:
  std::size_t n_;
  std::conditional_t<std::is_same_v<T, float>, KissFloat, kissfft<double>> plan_;
};

}  // namespace

template <class T>
cpu::SharedLine<T> make_kiss_line(std::size_t n) {
  // Beyond radices 2 to 5, KissFFT is quadratic and writes to scratch in the plan, which threads share.
  if (!is_smooth(n, 5)) {
    return cpu::make_bluestein_line<T>(n, make_kiss_line<T>(bluestein_length(n)),
                                       {cpu::untangle<T>, cpu::multiply<T>});
  }
  require_memory(static_cast<double>(n) * sizeof(std::complex<T>));
  return std::make_shared<KissLine<T>>(n);
}

template cpu::SharedLine<float> make_kiss_line(std::size_t);
template cpu::SharedLine<double> make_kiss_line(std::size_t);

}  // namespace phasor

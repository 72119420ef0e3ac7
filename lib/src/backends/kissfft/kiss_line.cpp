#include "backends/kissfft/kiss_line.hpp"

#include <kiss_fft.h>

#include <kissfft.hh>
#include <limits>

#include "backends/fft_math.hpp"
#include "phasor/engine.hpp"

namespace phasor {
namespace {

/// KissFFT's C library is float only.
class FloatLine final : public LineFft<float> {
 public:
  explicit FloatLine(std::size_t n) {
    if (n > static_cast<std::size_t>(std::numeric_limits<int>::max())) {
      throw Error(ErrorKind::backend, codes::beyond_backend, "KissFFT cannot transform an axis this long");
    }
    std::size_t size = 0;
    kiss_fft_alloc(static_cast<int>(n), 0, nullptr, &size);
    storage_ = Buffer(size);
    plan_ = kiss_fft_alloc(static_cast<int>(n), 0, storage_.data(), &size);
  }

  void forward(Complex* in, Complex* out) const override {
    kiss_fft(plan_, reinterpret_cast<const kiss_fft_cpx*>(in), reinterpret_cast<kiss_fft_cpx*>(out));
  }

 private:
  Buffer storage_;
  kiss_fft_cfg plan_;
};

class DoubleLine final : public LineFft<double> {
 public:
  explicit DoubleLine(std::size_t n) : plan_(n, false) {}
  void forward(std::complex<double>* in, std::complex<double>* out) const override {
    plan_.transform(in, out);
  }

 private:
  kissfft<double> plan_;
};

template <class T>
class SingleValue final : public LineFft<T> {
 public:
  void forward(std::complex<T>* in, std::complex<T>* out) const override { *out = *in; }
};

}  // namespace

template <class T>
SharedLine<T> make_kiss_line(std::size_t n) {
  // Beyond radices 2 to 5, KissFFT is quadratic and writes to scratch in the plan, which threads share.
  if (n == 1) return std::make_shared<SingleValue<T>>();
  if (!is_smooth(n, 5)) return make_bluestein_line<T>(n, make_kiss_line<T>(bluestein_length(n)));
  require_memory(static_cast<double>(n) * sizeof(std::complex<T>));
  return std::make_shared<std::conditional_t<std::is_same_v<T, float>, FloatLine, DoubleLine>>(n);
}

template SharedLine<float> make_kiss_line(std::size_t);
template SharedLine<double> make_kiss_line(std::size_t);

}  // namespace phasor

#pragma once

#include <complex>
#include <memory>

#include "backends/cpu/steps.hpp"

/// Rows and columns of any kind, built on the transform of one contiguous complex line.
namespace phasor::cpu {

template <class T>
class LineFft : public Step {
 public:
  /// `out` is `in`, or apart from it.
  void forward(const std::complex<T>* in, std::complex<T>* out, const Workers<T>& workers,
               const NextRows<T>& next = {}) const {
    run(in, out, false, 1, workers, next);
  }
  void inverse(const std::complex<T>* in, std::complex<T>* out, T scale, const Workers<T>& workers,
               const NextRows<T>& next = {}) const {
    run(in, out, true, scale, workers, next);
  }

 private:
  /// `scale` is 1 unless `inverse`.
  virtual void run(const std::complex<T>* in, std::complex<T>* out, bool inverse, T scale,
                   const Workers<T>& workers, const NextRows<T>& next) const = 0;
};

template <class T>
using SharedLine = std::shared_ptr<const LineFft<T>>;

/// A forward transform in place, for filling a table.
template <class T>
void transform_once(const LineFft<T>& line, std::complex<T>* values) {
  ThreadPool alone(1);
  Array<T> scratch(Shape{line.scratch_size(1)});
  line.forward(values, values, {alone, 1, scratch.data()});
}

/// A real row is transformed as n complex values, each an even sample with the next odd one. With a = z[k]
/// and b = conj(z[n - k]) from that transform, twice bin k is (a + b) + (a - b) u, where u = -i exp(-πik/n),
/// and twice bin n - k is the conjugate of (a + b) - (a - b) u (Cooley, Lewis and Welch, 1970). With z[k] and
/// z[n - k] exchanged, the same sums turn bins into a line whose forward transform is the samples.
template <class T>
struct Untangling {
  const std::complex<T>* in;
  std::complex<T>* out;
  std::size_t n;
  bool inverse;
  /// What the sums are multiplied by.
  T scale;
  /// The values of k, which lie from 1 to n / 2.
  std::size_t first;
  std::size_t count;
  /// u at k = first + i is `turn` times a root, which is laid out for vectors of interleaved numbers:
  /// cosines[i] is its real part twice, and sines[i] is its imaginary part, negated and as it is.
  const std::complex<T>* cosines;
  const std::complex<T>* sines;
  std::complex<T> turn;
};

/// The loops around a line's transform, which a back end may have quicker forms of.
template <class T>
struct LineKernels {
  void (*untangle)(const Untangling<T>& job);
  void (*multiply)(const std::complex<T>* a, const std::complex<T>* b, std::size_t count,
                   std::complex<T>* product);
};

template <class T>
void untangle(const Untangling<T>& job);
template <class T>
void multiply(const std::complex<T>* a, const std::complex<T>* b, std::size_t count,
              std::complex<T>* product);

/// A line of length n, through one of bluestein_length(n).
template <class T>
SharedLine<T> make_bluestein_line(std::size_t n, SharedLine<T> padded, LineKernels<T> kernels);

/// `line` has line_length(width, real).
template <class T>
std::shared_ptr<const RowFft<T>> make_line_rows(std::size_t width, bool real, SharedLine<T> line,
                                                LineKernels<T> kernels);
template <class T>
std::shared_ptr<const ColumnFft<T>> make_line_columns(std::size_t height, std::size_t count,
                                                      SharedLine<T> line);

}  // namespace phasor::cpu

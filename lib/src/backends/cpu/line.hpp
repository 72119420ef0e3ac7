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

/// The split step of a real transform (Cooley, Lewis and Welch, 1970). A real row is transformed as n complex
/// values, each an even sample with the next odd one. With a = z[k] and b = z[n - k] from that transform, bin
/// k is a + t and bin n - k is b - conj(t), where t = (a - conj(b)) (u - 1) / 2 and u = -i exp(-πik/n). With
/// a and b exchanged, the same sums turn bins into a line whose forward transform is half the samples.
template <class T>
struct RealSplit {
  const std::complex<T>* in;
  std::complex<T>* out;
  std::size_t n;
  bool inverse;
  /// What the input is multiplied by. It is 1 unless `inverse`.
  T scale;
  /// The values of k, which lie from 1 to n / 2. The kernel may spoil out[0].
  std::size_t first;
  std::size_t count;
  /// (u - 1) / 2 at k = 1 + i, laid out for vectors of interleaved numbers: cosines[i] is its real part
  /// twice, and sines[i] is its imaginary part, negated and as it is. Both go back to k = 0.
  const std::complex<T>* cosines;
  const std::complex<T>* sines;
  /// u at k = first + i, over u at k = 1 + i.
  std::complex<T> block_root;

  /// The rest, after so many values of k.
  RealSplit from(std::size_t i) const {
    return {in, out, n, inverse, scale, first + i, count - i, cosines + i, sines + i, block_root};
  }
};

/// The loops around a line's transform, which a back end may have quicker forms of.
template <class T>
struct LineKernels {
  void (*real_split)(const RealSplit<T>& job);
  void (*multiply)(const std::complex<T>* a, const std::complex<T>* b, std::size_t count,
                   std::complex<T>* product);
};

template <class T>
void real_split(const RealSplit<T>& job);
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

#include "backends/cpu/line.hpp"
#include "backends/fft_math.hpp"

namespace phasor::cpu {
namespace {

template <class T>
class RowsOnLine : public RowFft<T> {
 public:
  explicit RowsOnLine(SharedLine<T> line) : line_(std::move(line)) {}
  std::size_t tasks() const override { return line_->tasks(); }
  std::size_t scratch_size(std::size_t threads) const override { return line_->scratch_size(threads); }

 protected:
  static const std::complex<T>* in(const RowGroup<T>& rows) {
    return reinterpret_cast<const std::complex<T>*>(rows.in[0]);
  }
  static std::complex<T>* out(const RowGroup<T>& rows) {
    return reinterpret_cast<std::complex<T>*>(rows.out[0]);
  }
  const LineFft<T>& line() const { return *line_; }

 private:
  SharedLine<T> line_;
};

template <class T>
class ComplexLineRows final : public RowsOnLine<T> {
 public:
  using RowsOnLine<T>::RowsOnLine;

  void forward(RowGroup<T>& rows, const Workers<T>& workers) const override {
    this->line().forward(this->in(rows), this->out(rows), workers, rows.next);
  }
  void inverse(RowGroup<T>& rows, BinLayout, T scale, const Workers<T>& workers) const override {
    this->line().inverse(this->in(rows), this->out(rows), scale, workers, rows.next);
  }
};

/// See RealSplit.
template <class T>
class EvenLineRows final : public RowsOnLine<T> {
  using Value = std::complex<T>;

 public:
  EvenLineRows(std::size_t n, SharedLine<T> line, LineKernels<T> kernels)
      : RowsOnLine<T>(std::move(line)),
        n_(n),
        kernels_(kernels),
        cosines_(Shape{1 + std::min(block, n / 2)}),
        sines_(cosines_.shape()),
        block_roots_(Shape{divide_up(n / 2, block)}) {
    const Roots roots(2 * n);
    for (std::size_t i = 0; i < cosines_.size(); ++i) {
      const Value factor(split_factor(roots[i]));
      cosines_[i] = {factor.real(), factor.real()};
      sines_[i] = {-factor.imag(), factor.imag()};
    }
    for (std::size_t i = 0; i < block_roots_.size(); ++i) block_roots_[i] = Value(roots[i * block]);
  }

  void forward(RowGroup<T>& rows, const Workers<T>& workers) const override {
    Value* bins = this->out(rows);
    this->line().forward(this->in(rows), bins, workers, rows.next);
    const Value first = bins[0];
    split_blocks(bins, bins, false, 1, workers);
    bins[0] = {first.real() + first.imag(), first.real() - first.imag()};
  }

  void inverse(RowGroup<T>& rows, BinLayout layout, T scale, const Workers<T>& workers) const override {
    const T first = rows.in[0][0] * scale;
    const T last = rows.in[0][layout.nyquist] * scale;
    Value* samples = this->out(rows);
    split_blocks(this->in(rows), samples, true, 2 * scale, workers);
    samples[0] = {first + last, first - last};
    this->line().forward(samples, samples, workers, rows.next);
  }

 private:
  /// The roots of one block stay in the cache, and serve the others after one more product.
  static constexpr std::size_t block = 1024;

  void split_blocks(const Value* from, Value* to, bool inverse, T scale, const Workers<T>& workers) const {
    const auto split = [&](std::size_t begin, std::size_t end, const Workers<T>&) {
      for (std::size_t i = begin; i < end; ++i) {
        kernels_.real_split({from, to, n_, inverse, scale, 1 + i * block, std::min(block, n_ / 2 - i * block),
                             cosines_.data() + 1, sines_.data() + 1, block_roots_[i]});
      }
    };
    workers.parallel_for({block_roots_.size(), 2 * block}, split);
  }

  std::size_t n_;
  LineKernels<T> kernels_;
  Array<Value> cosines_;
  Array<Value> sines_;
  Array<Value> block_roots_;
};

/// The samples are widened to complex numbers.
template <class T>
class OddLineRows final : public RowsOnLine<T> {
  using Value = std::complex<T>;

 public:
  OddLineRows(std::size_t n, SharedLine<T> line) : RowsOnLine<T>(std::move(line)), n_(n) {}

  std::size_t scratch_size(std::size_t threads) const override {
    return cache_aligned(2 * n_) + this->line().scratch_size(threads);
  }

  void forward(RowGroup<T>& rows, const Workers<T>& workers) const override {
    auto* wide = reinterpret_cast<Value*>(workers.scratch);
    std::copy_n(rows.in[0], n_, wide);
    this->line().forward(wide, wide, workers.after(2 * n_));
    wide[0].imag(0);
    std::copy_n(wide, n_ / 2 + 1, this->out(rows));
  }

  void inverse(RowGroup<T>& rows, BinLayout layout, T scale, const Workers<T>& workers) const override {
    auto* wide = reinterpret_cast<Value*>(workers.scratch);
    const auto* bins = reinterpret_cast<const Value*>(rows.in[0] + layout.bin_one);
    wide[0] = rows.in[0][0];
    for (std::size_t k = 1; 2 * k < n_; ++k) {
      wide[k] = std::conj(bins[k - 1]);
      wide[n_ - k] = bins[k - 1];
    }
    this->line().forward(wide, wide, workers.after(2 * n_));
    for (std::size_t j = 0; j < n_; ++j) rows.out[0][j] = wide[j].real() * scale;
  }

 private:
  std::size_t n_;
};

}  // namespace

template <class T>
void real_split(const RealSplit<T>& job) {
  for (std::size_t i = 0, k = job.first; i < job.count; ++i, ++k) {
    const std::complex<T> a = job.in[job.inverse ? job.n - k : k] * job.scale;
    const std::complex<T> b = job.in[job.inverse ? k : job.n - k] * job.scale;
    const std::complex<T> difference = a - std::conj(b);
    std::complex<T> term = times(difference, {job.cosines[i].real(), job.sines[i].imag()});
    if (job.block_root != T{1}) term = times(term + difference / T{2}, job.block_root) - difference / T{2};
    job.out[k] = a + term;
    job.out[job.n - k] = b - std::conj(term);
  }
}

template <class T>
std::shared_ptr<const RowFft<T>> make_line_rows(std::size_t width, bool real, SharedLine<T> line,
                                                LineKernels<T> kernels) {
  if (!real) return std::make_shared<ComplexLineRows<T>>(std::move(line));
  if (width % 2 == 1) return std::make_shared<OddLineRows<T>>(width, std::move(line));
  return std::make_shared<EvenLineRows<T>>(width / 2, std::move(line), kernels);
}

template void real_split(const RealSplit<float>&);
template void real_split(const RealSplit<double>&);
template std::shared_ptr<const RowFft<float>> make_line_rows(std::size_t, bool, SharedLine<float>,
                                                             LineKernels<float>);
template std::shared_ptr<const RowFft<double>> make_line_rows(std::size_t, bool, SharedLine<double>,
                                                              LineKernels<double>);

}  // namespace phasor::cpu

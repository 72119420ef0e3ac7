#include "backends/cpu_backend.hpp"
#include "backends/fft_math.hpp"
#include "backends/kissfft/kiss_line.hpp"

namespace phasor {
namespace {

template <class T>
class KissTransforms {
 public:
  void forward(ThreadPool& pool, const Planes& planes, const RowSource<T>& rows, std::complex<T>* bins) {
    ByLines<T>::forward_rows(pool, *line(row_transform_length(planes.width)), planes, rows, bins);
    if (planes.height > 1) ByLines<T>::columns(pool, *line(planes.height), planes, false, bins);
  }

  void inverse(ThreadPool& pool, const Planes& planes, std::complex<T>* bins, T* out) {
    if (planes.height > 1) ByLines<T>::columns(pool, *line(planes.height), planes, true, bins);
    ByLines<T>::inverse_rows(pool, *line(row_transform_length(planes.width)), planes, bins, out);
  }

 private:
  SharedLine<T> line(std::size_t n) {
    return lines_.get(n, [n] { return make_kiss_line<T>(n); });
  }

  PlanCache<LineFft<T>> lines_;
};

class KissBackend final : public CpuBackend {
 public:
  explicit KissBackend(ThreadPool& pool) : CpuBackend(pool, polar_of_pairs, gradient_row<float>) {}

  void forward(const Planes& planes, const RowSource<float>& rows, Complex* bins) override {
    single_.forward(pool(), planes, rows, bins);
  }
  void inverse(const Planes& planes, Complex* bins, float* out) override {
    single_.inverse(pool(), planes, bins, out);
  }
  void forward_double(const Planes& planes, const RowSource<double>& rows,
                      std::complex<double>* bins) override {
    double_.forward(pool(), planes, rows, bins);
  }
  void inverse_double(const Planes& planes, std::complex<double>* bins, double* out) override {
    double_.inverse(pool(), planes, bins, out);
  }

 private:
  KissTransforms<float> single_;
  KissTransforms<double> double_;
};

}  // namespace

const BackendEntry kissfft_backend{"kissfft", [] { return std::vector<std::string>{"portable"}; },
                                   [](ThreadPool& pool, std::size_t) -> std::unique_ptr<Backend> {
                                     return std::make_unique<KissBackend>(pool);
                                   },
                                   ""};

}  // namespace phasor

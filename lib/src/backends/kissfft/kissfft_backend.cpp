#include "backends/cpu_backend.hpp"
#include "backends/fft_math.hpp"
#include "backends/kissfft/kiss_line.hpp"

namespace phasor {
namespace {

template <class T>
class KissSteps final : public cpu::StepMaker<T> {
 public:
  std::shared_ptr<const cpu::RowFft<T>> rows(std::size_t, std::size_t width, bool real) override {
    return (real ? real_rows_ : complex_rows_).get(width, [&] {
      return cpu::make_line_rows<T>(width, real, line(cpu::line_length(width, real)),
                                    {cpu::real_split<T>, cpu::multiply<T>});
    });
  }
  std::shared_ptr<const cpu::ColumnFft<T>> columns(std::size_t height, std::size_t count) override {
    return cpu::make_line_columns<T>(height, count, line(height));
  }

 private:
  cpu::SharedLine<T> line(std::size_t n) {
    return lines_.get(n, [n] { return make_kiss_line<T>(n); });
  }

  PlanCache<cpu::LineFft<T>> lines_;
  PlanCache<cpu::RowFft<T>> real_rows_;
  PlanCache<cpu::RowFft<T>> complex_rows_;
};

std::unique_ptr<Backend> create_kissfft(ThreadPool& pool, std::size_t) {
  return std::make_unique<CpuBackend>(pool, std::make_unique<KissSteps<float>>(),
                                      std::make_unique<KissSteps<double>>(), polar_of_pairs,
                                      gradient_row<float>);
}

}  // namespace

const BackendEntry kissfft_backend{"kissfft", [] { return std::vector<std::string>{"portable"}; },
                                   create_kissfft, ""};

}  // namespace phasor

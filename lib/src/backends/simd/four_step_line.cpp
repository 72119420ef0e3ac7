#include <cmath>

#include "backends/fft_math.hpp"
#include "backends/simd/lane_steps.hpp"
#include "backends/simd/strips.hpp"

namespace phasor::simd {
namespace {

/// One half of the four steps: the columns of a matrix, in groups of one vector.
struct ColumnStrips {
  /// Far memory is quickest in runs of at least this length.
  static constexpr std::size_t run_bytes = 256;

  template <class T>
  ColumnStrips(const LanePlan<T>& plan, std::size_t lanes, std::size_t columns)
      : count(columns),
        strips(plan, lanes, columns, run_bytes / sizeof(std::complex<T>)),
        loop{columns / lanes, lanes * plan.length, strips.work_size()} {}

  /// Calls kernel(left, count, work). An overlapping last vector stays with the one before it, since both
  /// write the same values.
  template <class T, class Kernel>
  void run(const cpu::Workers<T>& workers, const Kernel& kernel) const {
    workers.parallel_for(loop, [&](std::size_t begin, std::size_t end, const cpu::Workers<T>& own) {
      strips.for_each(begin * strips.lanes(), end == loop.items ? count : end * strips.lanes(),
                      [&](std::size_t left, std::size_t width) { kernel(left, width, own.scratch); });
    });
  }

  std::size_t count;
  Strips strips;
  cpu::Loop loop;
};

template <class T>
class FourStepLine final : public cpu::LineFft<T> {
 public:
  FourStepLine(const FftKernels<T>& kernels, std::size_t height, std::size_t width)
      : kernels_(kernels),
        plan_(height, width, kernels.lanes),
        down_(plan_.down, kernels.lanes, width),
        across_(plan_.across, kernels.lanes, height),
        scratch_stride_(cpu::spread_stride(2 * height)) {}

  std::size_t tasks() const override { return std::max(down_.loop.tasks(), across_.loop.tasks()); }
  std::size_t scratch_size(std::size_t threads) const override {
    return transposed_size() + std::max(down_.loop.scratch_size(threads), across_.loop.scratch_size(threads));
  }

  void run(const std::complex<T>* in, std::complex<T>* out, bool inverse, T scale,
           const cpu::Workers<T>& workers, const cpu::NextRows<T>&) const override {
    // Between the halves, the matrix lies in the output if it can, which leaves more of it in the cache.
    const bool in_output = in != out;
    T* transposed = in_output ? cpu::parts(out) : workers.scratch;
    const std::size_t out_stride = 2 * plan_.down.length;
    const std::size_t stride = in_output ? out_stride : scratch_stride_;
    const cpu::Workers<T> inner = workers.after(transposed_size());
    down_.run(inner, [&](std::size_t left, std::size_t count, T* work) {
      kernels_.columns_into_rows(
          plan_, {cpu::parts(in + left), 2 * plan_.across.length, transposed + left * stride, stride, count},
          left, inverse, scale, work);
    });
    across_.run(inner, [&](std::size_t left, std::size_t count, T* work) {
      kernels_.columns(plan_.across,
                       {transposed + 2 * left, stride, cpu::parts(out + left), out_stride, count}, inverse,
                       {}, work);
    });
  }

 private:
  std::size_t transposed_size() const { return plan_.across.length * scratch_stride_; }

  const FftKernels<T>& kernels_;
  FourStep<T> plan_;
  ColumnStrips down_;
  ColumnStrips across_;
  std::size_t scratch_stride_;
};

/// The time for one element of a column, in units of a radix-2 step. Each pass also loads and stores it.
double column_cost(std::size_t length, std::size_t least_passes) {
  const std::size_t passes = std::max(lane_radices(length).size(), least_passes);
  return std::log2(static_cast<double>(length)) + static_cast<double>(passes);
}

/// An estimate of the four steps' time, which counts the lanes that overlapping vectors waste.
double matrix_cost(std::size_t height, std::size_t width, std::size_t lanes) {
  constexpr double transposing = 5;
  const auto whole = [&](std::size_t count) { return static_cast<double>(divide_up(count, lanes) * lanes); };
  const double work = whole(width) * static_cast<double>(height) * column_cost(height, 1) +
                      whole(height) * static_cast<double>(width) * column_cost(width, 2) +
                      whole(height) * whole(width) * transposing;
  // Square matrices keep both halves in the cache, and twice the lanes give less than twice the speed.
  constexpr double best_aspect = 1.1;
  constexpr double skew_penalty = 0.01;
  const double skew = std::log2(static_cast<double>(width) / static_cast<double>(height) / best_aspect);
  return work * (1 + skew_penalty * skew * skew) / std::sqrt(static_cast<double>(lanes));
}

}  // namespace

template <class T>
cpu::SharedLine<T> make_four_step_line(KernelChoice<T> choice, std::size_t n) {
  const FftKernels<T>* best = nullptr;
  std::size_t best_height = 0;
  double least = HUGE_VAL;
  for (std::size_t divisor = 2; divisor * divisor <= n; ++divisor) {
    if (n % divisor != 0) continue;
    for (const FftKernels<T>* kernels : choice) {
      if (divisor < kernels->lanes) continue;
      for (const std::size_t height : {divisor, n / divisor}) {
        const double cost = matrix_cost(height, n / height, kernels->lanes);
        if (cost >= least) continue;
        least = cost;
        best = kernels;
        best_height = height;
      }
    }
  }
  if (best == nullptr) return nullptr;
  return std::make_shared<FourStepLine<T>>(*best, best_height, n / best_height);
}

template cpu::SharedLine<float> make_four_step_line(KernelChoice<float>, std::size_t);
template cpu::SharedLine<double> make_four_step_line(KernelChoice<double>, std::size_t);

}  // namespace phasor::simd

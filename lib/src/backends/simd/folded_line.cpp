#include <cassert>
#include <cmath>

#include "backends/fft_math.hpp"
#include "backends/simd/lane_steps.hpp"
#include "backends/simd/strips.hpp"

namespace phasor::simd {
namespace {

/// One half of a folded line: the columns of a matrix, in groups of one vector.
struct FoldHalf {
  /// Far memory is quickest in runs of at least this length.
  static constexpr std::size_t run_bytes = 512;

  template <class T>
  FoldHalf(const LanePlan<T>& plan, std::size_t lanes, std::size_t columns)
      : count(columns),
        strips(plan, lanes, columns, run_bytes / sizeof(std::complex<T>)),
        loop{columns / lanes, lanes * plan.length, strips.work_size()} {}

  /// Calls kernel(left, count, work). An overlapping last vector stays with the one before it, since both
  /// write the same values, rounded differently.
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
class FoldedLine final : public cpu::LineFft<T> {
 public:
  FoldedLine(const FftKernels<T>& kernels, std::size_t height, std::size_t width)
      : kernels_(kernels),
        fold_(height, width, kernels.lanes),
        down_(fold_.down, kernels.lanes, width),
        across_(fold_.across, kernels.lanes, height),
        strips_size_(divide_up(height, kernels.lanes) * fold_.across.work_size() * 2 * kernels.lanes) {}

  std::size_t tasks() const override { return std::max(down_.loop.tasks(), across_.loop.tasks()); }
  std::size_t scratch_size(std::size_t threads) const override {
    return cpu::cache_aligned(strips_size_) +
           std::max(down_.loop.scratch_size(threads), across_.loop.scratch_size(threads));
  }

  void run(const std::complex<T>* in, std::complex<T>* out, bool inverse, T scale,
           const cpu::Workers<T>& workers, const cpu::NextRows<T>&) const override {
    T* strips = workers.scratch;
    const cpu::Workers<T> inner = workers.after(strips_size_);
    down_.run(inner, [&](std::size_t left, std::size_t count, T* work) {
      kernels_.fold_down(fold_, reinterpret_cast<const T*>(in), left, count, inverse, scale, strips, work);
    });
    across_.run(inner, [&](std::size_t left, std::size_t count, T* work) {
      kernels_.fold_across(fold_, strips, left, count, inverse, reinterpret_cast<T*>(out), work);
    });
  }

 private:
  const FftKernels<T>& kernels_;
  Fold<T> fold_;
  FoldHalf down_;
  FoldHalf across_;
  std::size_t strips_size_;
};

/// The time for one element of a column, in units of a radix-2 step. Each pass also loads and stores it.
double column_cost(std::size_t length, std::size_t least_passes) {
  const std::size_t passes = std::max(radices_of(length, true).size(), least_passes);
  return std::log2(static_cast<double>(length)) + static_cast<double>(passes);
}

/// An estimate of a fold's time, which counts the lanes that overlapping vectors waste.
double fold_cost(std::size_t height, std::size_t width, std::size_t lanes) {
  constexpr double transposing = 5;
  const auto whole = [&](std::size_t count) { return static_cast<double>(divide_up(count, lanes) * lanes); };
  const double work = whole(width) * static_cast<double>(height) * column_cost(height, 1) +
                      whole(height) * static_cast<double>(width) * column_cost(width, 2) +
                      whole(height) * whole(width) * transposing;
  // Square folds keep both halves in the cache, and twice the lanes give less than twice the speed.
  const double skew = std::abs(std::log2(static_cast<double>(width) / static_cast<double>(height) / 1.1));
  return work * (1 + 0.01 * skew * skew) / std::sqrt(static_cast<double>(lanes));
}

}  // namespace

template <class T>
cpu::SharedLine<T> make_folded_line(KernelChoice<T> choice, std::size_t n) {
  const FftKernels<T>* best = nullptr;
  std::size_t best_height = 0;
  double least = HUGE_VAL;
  for (std::size_t divisor = 2; divisor * divisor <= n; ++divisor) {
    if (n % divisor != 0) continue;
    for (const FftKernels<T>* kernels : choice) {
      if (divisor < kernels->lanes) continue;
      for (const std::size_t height : {divisor, n / divisor}) {
        const double cost = fold_cost(height, n / height, kernels->lanes);
        if (cost >= least) continue;
        least = cost;
        best = kernels;
        best_height = height;
      }
    }
  }
  assert(best != nullptr);
  return std::make_shared<FoldedLine<T>>(*best, best_height, n / best_height);
}

template cpu::SharedLine<float> make_folded_line(KernelChoice<float>, std::size_t);
template cpu::SharedLine<double> make_folded_line(KernelChoice<double>, std::size_t);

}  // namespace phasor::simd

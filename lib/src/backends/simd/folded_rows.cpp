#include "backends/fft_math.hpp"
#include "backends/simd/lane_steps.hpp"

namespace phasor::simd {
namespace {

/// The twiddle factors are as large as the row, and those of a longer one would crowd the cache.
constexpr std::size_t most_folded_bytes = 64 << 10;

template <class T>
class FoldedRows final : public cpu::RowFft<T> {
 public:
  FoldedRows(const FftKernels<T>& kernels, std::size_t width)
      : kernels_(kernels), folding_(width, kernels.lanes), width_(width) {}

  std::size_t scratch_size(std::size_t) const override { return 2 * (width_ + kernels_.lanes); }

  void forward(cpu::RowGroup<T>& rows, const cpu::Workers<T>& workers) const override {
    kernels_.forward_folded(folding_, rows.in[0], rows.out[0], rows.next, workers.scratch);
    rows.out[0][1] = rows.out[0][width_];
  }

  void inverse(cpu::RowGroup<T>& rows, cpu::BinLayout layout, T scale,
               const cpu::Workers<T>& workers) const override {
    kernels_.inverse_folded(folding_, rows.in[0], layout.nyquist, scale, rows.out[0], rows.next,
                            workers.scratch);
  }

 private:
  const FftKernels<T>& kernels_;
  Folding<T> folding_;
  std::size_t width_;
};

}  // namespace

template <class T>
const FftKernels<T>* kernels_for_folding(KernelChoice<T> choice, std::size_t width) {
  // See CommonRadices.
  constexpr std::size_t shortest_plan = 12;
  if (width * sizeof(T) > most_folded_bytes || !is_smooth(width, 5)) return nullptr;
  return widest_where<T>(choice, [&](std::size_t lanes) {
    return width % (2 * lanes) == 0 && width >= 2 * lanes * shortest_plan;
  });
}

template <class T>
std::shared_ptr<const cpu::RowFft<T>> make_folded_rows(const FftKernels<T>& kernels, std::size_t width) {
  return std::make_shared<FoldedRows<T>>(kernels, width);
}

template const FftKernels<float>* kernels_for_folding(KernelChoice<float>, std::size_t);
template const FftKernels<double>* kernels_for_folding(KernelChoice<double>, std::size_t);
template std::shared_ptr<const cpu::RowFft<float>> make_folded_rows(const FftKernels<float>&, std::size_t);
template std::shared_ptr<const cpu::RowFft<double>> make_folded_rows(const FftKernels<double>&, std::size_t);

}  // namespace phasor::simd

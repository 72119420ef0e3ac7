#include <bit>
#include "backends/fft_math.hpp"
#include "backends/simd/lane_steps.hpp"

namespace phasor::simd {
namespace {

/// Beyond this length, a transform in every lane no longer fits the cache.
constexpr std::size_t longest_in_lanes = 16384;

/// Up to this length, a plane's rows are quicker in lanes than in four steps: they need no twiddle step, and
/// are fetched ahead.
constexpr std::size_t longest_quicker_in_lanes = 4096;
/// From this length on, slices are quicker still, since they transpose once. A real row in lanes saves a
/// pass, so it must be twice as long.
constexpr std::size_t shortest_quicker_in_slices = 128;

/// From this width on, a lone row of doubles is folded even if it would be quicker in registers. Zeros
/// between its samples then come back from a round trip as exact zeros, as they do in SciPy and FFTW.
constexpr std::size_t shortest_always_folded = 256;

/// Chooses between a transform in each lane and lanes along each transform.
template <class T>
class SimdSteps final : public cpu::StepMaker<T> {
 public:
  explicit SimdSteps(std::vector<const FftKernels<T>*> choice) : choice_(std::move(choice)) {}

  cpu::WholeFft<T> whole(std::size_t height, std::size_t width, bool real) override {
    if (real && std::is_same_v<T, double> && width >= shortest_always_folded) return {};
    return in_registers(height, width, real);
  }

  std::shared_ptr<const cpu::RowFft<T>> rows(std::size_t height, std::size_t width, bool real) override {
    if (const cpu::WholeFft<T> kernels = height > 1 ? in_registers(1, width, real) : whole(1, width, real))
      return make_register_rows(kernels, width, real);
    const std::size_t n = cpu::line_length(width, real);
    if (rows_suit_lanes(height, n, real, real && n == width)) {
      return make_lane_rows<T>(height > 1 ? filled_by(height) : *choice_.front(), lane_plan(n), height, width,
                               real);
    }
    return (real ? real_rows_ : complex_rows_).get(width, [&] {
      if (const FftKernels<T>* folder = real ? kernels_for_folding<T>(choice_, width) : nullptr)
        return make_folded_rows(*folder, width);
      return cpu::make_line_rows<T>(width, real, line(n), choice_.front()->line);
    });
  }

  std::shared_ptr<const cpu::ColumnFft<T>> columns(std::size_t height, std::size_t count) override {
    if (height > longest_in_lanes) return cpu::make_line_columns<T>(height, count, line(height));
    return make_lane_columns<T>(filled_by(count), column_plan(height), count);
  }

 private:
  cpu::WholeFft<T> in_registers(std::size_t height, std::size_t width, bool real) const {
    if (real && width % 2 == 1) return {};
    return choice_.front()->in_registers(height, cpu::line_length(width, real), real);
  }

  bool rows_suit_lanes(std::size_t height, std::size_t n, bool real, bool odd) const {
    if (n < shortest_line) return true;
    if (height < choice_.front()->lanes || n > longest_in_lanes) return false;
    if (odd || !is_smooth(n, largest_prime_radix)) return true;
    if (kernels_for_slices<T>(choice_, n) == nullptr) return n <= longest_quicker_in_lanes;
    return n < (real ? 2 : 1) * shortest_quicker_in_slices;
  }

  /// The widest kernels whose lanes so many transforms fill.
  const FftKernels<T>& filled_by(std::size_t count) const {
    const auto found =
        std::ranges::find_if(choice_, [&](const FftKernels<T>* kernels) { return kernels->lanes <= count; });
    return found != choice_.end() ? **found : *choice_.back();
  }

  SharedLanePlan<T> lane_plan(std::size_t n) {
    return lane_plans_.get(n, [n] { return std::make_shared<LanePlan<T>>(n); });
  }

  /// A plane's last passes reach the furthest in memory, so they should do the most. Other lengths are no
  /// quicker that way.
  SharedLanePlan<T> column_plan(std::size_t n) {
    constexpr std::size_t shortest_reordered = 128;
    if (!std::has_single_bit(n) || n < shortest_reordered) return lane_plan(n);
    return column_plans_.get(n, [n] { return std::make_shared<LanePlan<T>>(n, true); });
  }

  /// Null if the length needs Bluestein's algorithm.
  cpu::SharedLine<T> direct_line(std::size_t n) const {
    if (!is_smooth(n, largest_prime_radix)) return nullptr;
    const FftKernels<T>* slicer = kernels_for_slices<T>(choice_, n);
    return slicer != nullptr ? make_sliced_line(*slicer, n) : make_four_step_line<T>(choice_, n);
  }

  cpu::SharedLine<T> line(std::size_t n) {
    return lines_.get(n, [&] {
      if (cpu::SharedLine<T> direct = direct_line(n)) return direct;
      return cpu::make_bluestein_line<T>(n, direct_line(bluestein_length(n)), choice_.front()->line);
    });
  }

  std::vector<const FftKernels<T>*> choice_;
  PlanCache<LanePlan<T>> lane_plans_;
  PlanCache<LanePlan<T>> column_plans_;
  PlanCache<cpu::LineFft<T>> lines_;
  PlanCache<cpu::RowFft<T>> real_rows_;
  PlanCache<cpu::RowFft<T>> complex_rows_;
};

std::vector<std::string> target_names() {
  std::vector<std::string> names;
  for (const Kernels* kernels : supported_kernels()) names.emplace_back(kernels->name);
  return names;
}

std::unique_ptr<Backend> create(ThreadPool& pool, std::size_t target) {
  const std::vector<const Kernels*> supported = supported_kernels();
  std::vector<const FftKernels<float>*> floats;
  std::vector<const FftKernels<double>*> doubles;
  for (std::size_t i = target; i < supported.size(); ++i) {
    floats.push_back(&supported[i]->floats);
    doubles.push_back(&supported[i]->doubles);
  }
  return std::make_unique<CpuBackend>(pool, std::make_unique<SimdSteps<float>>(std::move(floats)),
                                      std::make_unique<SimdSteps<double>>(std::move(doubles)),
                                      supported.at(target)->polar, supported.at(target)->gradient_row);
}

}  // namespace
}  // namespace phasor::simd

const phasor::BackendEntry phasor::simd_backend{"simd", simd::target_names, simd::create,
                                                "this processor has neither SSSE3 nor NEON"};

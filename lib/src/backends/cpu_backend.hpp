#pragma once

#include "backends/backend.hpp"
#include "backends/cpu/steps.hpp"
#include "backends/gradient.hpp"

namespace phasor {

using PolarKernel = void (*)(const float* x, const float* y, std::size_t count, const PolarOptions& options,
                             FloatPolar out);

/// Magnitude and phase of one pair, in double precision.
void polar_of_pair(double x, double y, const PolarOptions& options, FloatPolar out);
/// The portable PolarKernel.
void polar_of_pairs(const float* x, const float* y, std::size_t count, const PolarOptions& options,
                    FloatPolar out);

/// What the CPU back ends share: plans over their steps, threading of the float kernels, and the exact
/// integer path.
class CpuBackend final : public Backend {
 public:
  CpuBackend(ThreadPool& pool, std::unique_ptr<cpu::StepMaker<float>> floats,
             std::unique_ptr<cpu::StepMaker<double>> doubles, PolarKernel polar,
             GradientRowKernel<float> gradient)
      : pool_(pool),
        floats_(std::move(floats)),
        doubles_(std::move(doubles)),
        polar_(polar),
        gradient_(gradient) {}

  std::unique_ptr<FftPlan<float>> plan_real(const Planes& planes) final {
    return cpu::make_plan<float>(pool_, *floats_, planes);
  }
  std::unique_ptr<FftPlan<double>> plan_real_double(const Planes& planes) final {
    return cpu::make_plan<double>(pool_, *doubles_, planes);
  }
  std::unique_ptr<FftPlan<Complex>> plan_complex(const Planes& planes) final {
    return cpu::make_plan<Complex>(pool_, *floats_, planes);
  }
  std::unique_ptr<FftPlan<std::complex<double>>> plan_complex_double(const Planes& planes) final {
    return cpu::make_plan<std::complex<double>>(pool_, *doubles_, planes);
  }

  CpuBackend* as_cpu() final { return this; }
  template <class Sample>
  std::unique_ptr<FftPlan<Sample>> plan(const Dimensions& dimensions) {
    if constexpr (std::is_same_v<RealOf<Sample>, float>) {
      return cpu::make_plan<Sample>(pool_, *floats_, dimensions);
    } else {
      return cpu::make_plan<Sample>(pool_, *doubles_, dimensions);
    }
  }

  void polar(const float* x, const float* y, std::size_t count, const PolarOptions& options,
             FloatPolar out) final;
  void gradient_polar(const Planes& planes, const RowSource<float>& rows, const GradientTaps& taps,
                      const PolarOptions& options, FloatPolar out) final;
  void integer_polar(const std::int32_t* x, const std::int32_t* y, std::size_t count,
                     const PolarOptions& options, IntegerPolar out) final;
  void integer_gradient_polar(const Planes& planes, const RowSource<std::int32_t>& rows,
                              const GradientTaps& taps, const PolarOptions& options, IntegerPolar out) final;

 private:
  ThreadPool& pool_;
  std::unique_ptr<cpu::StepMaker<float>> floats_;
  std::unique_ptr<cpu::StepMaker<double>> doubles_;
  PolarKernel polar_;
  GradientRowKernel<float> gradient_;
};

}  // namespace phasor

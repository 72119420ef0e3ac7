#pragma once

#include "backends/backend.hpp"
#include "backends/gradient.hpp"

namespace phasor {

using PolarKernel = void (*)(const float* x, const float* y, std::size_t count, const PolarOptions& options,
                             FloatPolar out);

/// Magnitude and phase of one pair, in double precision.
void polar_of_pair(double x, double y, const PolarOptions& options, FloatPolar out);
/// The portable PolarKernel.
void polar_of_pairs(const float* x, const float* y, std::size_t count, const PolarOptions& options,
                    FloatPolar out);

/// What the CPU back ends share: threading of the float kernels, and the exact integer path.
class CpuBackend : public Backend {
 public:
  CpuBackend(ThreadPool& pool, PolarKernel polar, GradientRowKernel<float> gradient)
      : pool_(pool), polar_(polar), gradient_(gradient) {}

  void polar(const float* x, const float* y, std::size_t count, const PolarOptions& options,
             FloatPolar out) final;
  void gradient_polar(const Planes& planes, const RowSource<float>& rows, const GradientTaps& taps,
                      const PolarOptions& options, FloatPolar out) final;
  void integer_polar(const std::int32_t* x, const std::int32_t* y, std::size_t count,
                     const PolarOptions& options, IntegerPolar out) final;
  void integer_gradient_polar(const Planes& planes, const RowSource<std::int32_t>& rows,
                              const GradientTaps& taps, const PolarOptions& options, IntegerPolar out) final;

 protected:
  ThreadPool& pool() const { return pool_; }

 private:
  ThreadPool& pool_;
  PolarKernel polar_;
  GradientRowKernel<float> gradient_;
};

}  // namespace phasor

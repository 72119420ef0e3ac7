#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/thread_pool.hpp"
#include "phasor/array.hpp"
#include "phasor/fft.hpp"
#include "phasor/polar_options.hpp"

namespace phasor {

class Chains;
class CpuBackend;

/// A batch of planes. A batch of 1-D transforms has a height of 1.
struct Planes {
  std::size_t count = 1;
  std::size_t height = 1;
  std::size_t width = 1;

  std::size_t rows() const { return count * height; }
  std::size_t bins() const { return width / 2 + 1; }
};

/// Rows on their way into a kernel. Converting, windowing and padding happen a row at a time in `fill`,
/// which saves a full-size copy. `fill` is called from several threads.
template <class T>
struct RowSource {
  const T* data = nullptr;  ///< rows that can be read as they are; null to use `fill`
  std::size_t stride = 0;
  std::function<void(std::size_t row, T* out)> fill = {};

  const T* get(std::size_t row, T* scratch) const {
    if (data != nullptr) return data + row * stride;
    fill(row, scratch);
    return scratch;
  }

  void copy(std::size_t row, std::size_t width, T* out) const {
    if (const T* values = get(row, out); values != out) std::copy_n(values, width, out);
  }
};

/// A real row keeps only the bins that symmetry does not give.
template <class Sample>
constexpr std::size_t bins_per_row(std::size_t width) {
  return std::is_floating_point_v<Sample> ? width / 2 + 1 : width;
}

/// A back end's side of Fft<Sample>, which has checked the arguments: `count` is from 1 to the planned count,
/// and the buffers are apart or, for a transform in place, the same. Threads may run one plan at once.
template <class Sample>
class FftPlan {
 public:
  using Real = RealOf<Sample>;
  using Bin = std::complex<Real>;

  virtual ~FftPlan() = default;
  /// Writes [count, height, bins_per_row(width)], unscaled.
  virtual void forward(std::size_t count, const RowSource<Sample>& rows, Bin* bins) const = 0;
  /// The unscaled inverse of `scale * bins`. Real samples ignore what breaks the bins' symmetry, as in NumPy.
  virtual void inverse(std::size_t count, const Bin* bins, Real scale, Sample* samples) const = 0;
};

/// A separable derivative, from the centre outwards: `smooth` is symmetric and `slope` antisymmetric.
struct GradientTaps {
  std::vector<float> smooth;
  std::vector<float> slope;

  std::size_t radius() const { return smooth.size() - 1; }
};

/// Where magnitudes and phases go. Either may be null.
template <class Magnitude, class Phase>
struct PolarOutput {
  Magnitude* magnitude = nullptr;
  Phase* phase = nullptr;

  PolarOutput at(std::size_t offset) const {
    return {magnitude != nullptr ? magnitude + offset : nullptr, phase != nullptr ? phase + offset : nullptr};
  }
};
using FloatPolar = PolarOutput<float, float>;
using IntegerPolar = PolarOutput<std::int32_t, std::uint8_t>;

/// FFT plans and magnitude/phase.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Several threads may make plans at once, and run them at once. A back end without double precision
  /// throws codes::beyond_backend.
  virtual std::unique_ptr<FftPlan<float>> plan_real(const Planes& planes) = 0;
  virtual std::unique_ptr<FftPlan<double>> plan_real_double(const Planes& planes) = 0;
  virtual std::unique_ptr<FftPlan<Complex>> plan_complex(const Planes& planes) = 0;
  virtual std::unique_ptr<FftPlan<std::complex<double>>> plan_complex_double(const Planes& planes) = 0;

  /// Null for a device. Only the CPU transforms more than two axes, or strided arrays.
  virtual CpuBackend* as_cpu() { return nullptr; }
  /// Null unless the back end has memory of its own.
  virtual Chains* chains() { return nullptr; }

  virtual void polar(const float* x, const float* y, std::size_t count, const PolarOptions& options,
                     FloatPolar out) = 0;
  virtual void gradient_polar(const Planes& planes, const RowSource<float>& rows, const GradientTaps& taps,
                              const PolarOptions& options, FloatPolar out) = 0;

  /// Arm's integer results, with magnitudes saturated to int32.
  virtual void integer_polar(const std::int32_t* x, const std::int32_t* y, std::size_t count,
                             const PolarOptions& options, IntegerPolar out) = 0;
  /// The pixels are small enough for every gradient to fit int32.
  virtual void integer_gradient_polar(const Planes& planes, const RowSource<std::int32_t>& rows,
                                      const GradientTaps& taps, const PolarOptions& options,
                                      IntegerPolar out) = 0;
};

/// One line of the table of back ends in engine.cpp.
struct BackendEntry {
  const char* name;
  /// Best first. Empty when the machine has none.
  std::vector<std::string> (*devices)();
  std::unique_ptr<Backend> (*create)(ThreadPool& pool, std::size_t device);
  /// What to tell someone who has no device.
  const char* remedy;
};

extern const BackendEntry simd_backend;
extern const BackendEntry kissfft_backend;
extern const BackendEntry opencl_backend;

}  // namespace phasor

#pragma once

#include <memory>

#include "backends/fft_math.hpp"
#include "backends/opencl/line_plan.hpp"

namespace phasor::opencl {

/// Line plans by length, which the plans of planes share.
template <class Real>
using LinePlans = PlanCache<LinePlan<Real>>;

/// Transforms of planes of one shape. Sample is float, double, or a complex number of either.
template <class Sample>
class DeviceFft final : public FftPlan<Sample> {
 public:
  using Real = RealOf<Sample>;
  using Bin = std::complex<Real>;

  DeviceFft(Session& session, LinePlans<Real>& cache, const Planes& planes);

  /// From the host and back. Planes that fit the device's buffers stay there from rows to columns; a larger
  /// one goes through in bands of rows and in strips of columns.
  void forward(std::size_t count, const RowSource<Sample>& rows, Bin* bins) const override;
  void inverse(std::size_t count, const Bin* bins, Real scale, Sample* samples) const override;

  /// What one plane needs of the largest buffer.
  std::size_t plane_bytes() const { return std::max(height_ * row_bytes_, bins_ * column_bytes_); }
  bool plane_fits() const { return plane_bytes() <= session_.traits().buffer_limit; }

  /// Between buffers on the device. The inverse overwrites Scratch::spectrum, which `bins` may be.
  void forward(Workspace& workspace, std::size_t count, cl_mem samples, cl_mem bins) const;
  void inverse(Workspace& workspace, std::size_t count, cl_mem bins, Real scale, cl_mem samples) const;

 private:
  void columns_in_strips(std::size_t count, const Bin* in, Bin* out, Direction<Real> direction) const;

  Session& session_;
  std::size_t height_;
  std::size_t width_;
  std::size_t bins_;
  Format sample_format_ = Format::complex_values;
  Format bin_format_ = Format::complex_values;
  std::size_t row_bytes_;
  std::size_t column_bytes_;
  std::shared_ptr<const LinePlan<Real>> across_;
  /// Null for a height of 1.
  std::shared_ptr<const LinePlan<Real>> down_;
};

}  // namespace phasor::opencl

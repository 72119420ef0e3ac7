#include "backends/opencl/device_polar.hpp"

#include <algorithm>

#include "backends/opencl/pieces.hpp"
#include "backends/opencl/sources.hpp"

namespace phasor::opencl {
namespace {

/// A radius of 0 is for pairs.
template <class T>
const Kernel& polar_kernel(Session& session, std::size_t radius) {
  constexpr bool is_float = std::is_same_v<T, float>;
  return session.kernel(
      {is_float ? "float_polar" : "integer_polar",
       {embedded::octant_kernels, is_float ? embedded::float_polar_kernels : embedded::integer_polar_kernels,
        embedded::polar_kernels},
       is_float ? session.traits().polar_lanes : 1,
       {{"RADIUS", radius}}});
}

}  // namespace

template <class T, class Phase>
void polar_of_pairs(Session& session, const T* x, const T* y, std::size_t count, const PolarOptions& options,
                    PolarOutput<T, Phase> out) {
  const Kernel& kernel = polar_kernel<T>(session, 0);
  for_pieces(session, count, sizeof(T), [&](Workspace& workspace, std::size_t first, std::size_t size) {
    cl_mem xs = workspace.send(x + first, size * sizeof(T));
    cl_mem ys = workspace.send(y + first, size * sizeof(T));
    cl_mem magnitude = workspace.receive(out.at(first).magnitude, size);
    cl_mem phase = workspace.receive(out.at(first).phase, size);
    workspace.run(kernel, size, xs, ys, options.norm == MagnitudeNorm::l1, options.range, options.radians,
                  magnitude, phase);
  });
}

template <class T, class Phase>
void polar_of_gradients(Session& session, const Planes& planes, const RowSource<T>& rows,
                        const GradientTaps& taps, const PolarOptions& options, PolarOutput<T, Phase> out) {
  const std::size_t radius = taps.radius();
  const std::size_t width = planes.width;
  const Kernel& kernel = polar_kernel<T>(session, radius);
  std::vector<float> weights = taps.smooth;
  weights.insert(weights.end(), taps.slope.begin(), taps.slope.end());
  // A band goes with the rows around it. Those that mirroring asks for at the edge of a plane are among them.
  const auto band = [&](Workspace& workspace, std::size_t first, std::size_t count) {
    const std::size_t above = std::min(radius, first);
    const std::size_t below = std::min(radius, planes.rows() - first - count);
    cl_mem pixels = workspace.send(rows, first - above, above + count + below, width);
    cl_mem magnitude = workspace.receive(out.at(first * width).magnitude, count * width);
    cl_mem phase = workspace.receive(out.at(first * width).phase, count * width);
    cl_mem tap_table = workspace.send(weights.data(), weights.size() * sizeof(float));
    workspace.run_groups(kernel, count * divide_up(width, group_span), pixels, above, first % planes.height,
                         planes.height, width, tap_table, options.norm == MagnitudeNorm::l1, options.range,
                         options.radians, magnitude, phase);
  };
  for_pieces(session, planes.rows(), width * sizeof(T), band, 2 * radius);
}

template void polar_of_pairs(Session&, const float*, const float*, std::size_t, const PolarOptions&,
                             FloatPolar);
template void polar_of_pairs(Session&, const std::int32_t*, const std::int32_t*, std::size_t,
                             const PolarOptions&, IntegerPolar);
template void polar_of_gradients(Session&, const Planes&, const RowSource<float>&, const GradientTaps&,
                                 const PolarOptions&, FloatPolar);
template void polar_of_gradients(Session&, const Planes&, const RowSource<std::int32_t>&, const GradientTaps&,
                                 const PolarOptions&, IntegerPolar);

}  // namespace phasor::opencl

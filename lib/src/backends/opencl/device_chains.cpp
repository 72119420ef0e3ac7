#include "backends/opencl/device_chains.hpp"

#include <cassert>
#include <limits>

#include "backends/opencl/pieces.hpp"
#include "backends/opencl/sources.hpp"
#include "phasor/rfft2d.hpp"
#include "phasor/units.hpp"

namespace phasor::opencl {
namespace {

/// The host lets the device catch up this often, so that the queue does not grow with the iterations.
constexpr std::size_t iterations_queued = 16;

const Kernel& chain_kernel(Session& session, const char* name) {
  return session.kernel({name, {embedded::octant_kernels, embedded::chains_kernels}});
}

class DeviceGains final : public GainChain {
 public:
  DeviceGains(Session& session, DeviceFft<float> fft, const Planes& planes, std::span<const Complex> gains)
      : session_(session),
        fft_(std::move(fft)),
        planes_(planes),
        multiply_(chain_kernel(session, "apply_gains")),
        gains_(session.table(gains)) {
    assert(gains.size() == planes.height * planes.bins());
  }

  void apply(const RowSource<float>& rows, float* out) override {
    const std::size_t size = planes_.height * planes_.width;
    for_pieces(session_, planes_.count, fft_.plane_bytes(),
               [&](Workspace& workspace, std::size_t first, std::size_t count) {
                 cl_mem in =
                     workspace.send(rows, first * planes_.height, count * planes_.height, planes_.width);
                 run(workspace, count, in, 1, workspace.receive(out + first * size, count * size));
               });
  }

  /// `sign` is -1 for the conjugate gains. `in` may be `out`.
  void run(Workspace& workspace, std::size_t count, cl_mem in, float sign, cl_mem out) const {
    const std::size_t size = planes_.height * planes_.bins();
    cl_mem bins = workspace.scratch(Scratch::spectrum, count * size * sizeof(Complex));
    fft_.forward(workspace, count, in, bins);
    workspace.run(multiply_, count * size, bins, gains_, size, sign);
    fft_.inverse(workspace, count, bins, 1, out);
  }

 private:
  Session& session_;
  DeviceFft<float> fft_;
  Planes planes_;
  const Kernel& multiply_;
  Memory gains_;
};

}  // namespace

bool DeviceChains::forward_part(const Planes& planes, const RowSource<float>& rows, const PlaneWindow& window,
                                Part part, float* out, const Pedestal& pedestal) {
  const DeviceFft<float> fft(session_, lines_, planes);
  if (!fft.plane_fits()) return false;
  const Memory down = session_.table(window.down);
  const Memory across = session_.table(window.across);
  const Memory levels = session_.table(pedestal.levels);
  const Memory level_down = session_.table(pedestal.down);
  const Memory level_across = session_.table(pedestal.across);
  const std::size_t samples = planes.height * planes.width;
  const std::size_t size = planes.height * planes.bins();
  for_pieces(session_, planes.count, fft.plane_bytes(),
             [&](Workspace& workspace, std::size_t first, std::size_t count) {
               cl_mem in = workspace.send(rows, first * planes.height, count * planes.height, planes.width);
               if (across) {
                 cl_mem windowed = workspace.scratch(Scratch::samples, count * samples * sizeof(float));
                 workspace.run(chain_kernel(session_, "apply_window"), count * samples, in, planes.height,
                               planes.width, down, across, windowed);
                 in = windowed;
               }
               cl_mem bins = workspace.scratch(Scratch::spectrum, count * size * sizeof(Complex));
               fft.forward(workspace, count, in, bins);
               workspace.run(chain_kernel(session_, "take_part"), count * size, bins, first, planes.height,
                             planes.bins(), levels, level_down, level_across, part,
                             static_cast<float>(lowest_db),
                             workspace.receive(out + first * size, count * size));
             });
  return find_beyond(out, planes.count * size, std::numeric_limits<float>::max()) == planes.count * size;
}

std::unique_ptr<GainChain> DeviceChains::gain_chain(const Planes& planes, const ArrayView& gains) {
  DeviceFft<float> fft(session_, lines_, planes);
  if (!fft.plane_fits()) return nullptr;
  const Array<Complex> values(gains);
  return std::make_unique<DeviceGains>(session_, std::move(fft), planes,
                                       std::span(values.data(), values.size()));
}

bool DeviceChains::richardson_lucy(const LucyIterations& iterations, const float* observed, float* estimate) {
  const Planes plane{1, iterations.height, iterations.width};
  const DeviceFft<float> fft(session_, lines_, plane);
  if (!fft.plane_fits()) return false;
  if (iterations.count == 0) return true;
  const DeviceGains blur(session_, fft, plane, {iterations.transfer, plane.height * plane.bins()});
  const Kernel& measure = chain_kernel(session_, "measure_misfit");
  const Kernel& correct = chain_kernel(session_, "correct_estimate");
  const std::size_t size = plane.height * plane.width;
  for_pieces(session_, 1, fft.plane_bytes(), [&](Workspace& workspace, std::size_t, std::size_t) {
    cl_mem image = workspace.send(observed, size * sizeof(float));
    cl_mem weight = workspace.send(iterations.weight, size * sizeof(float));
    cl_mem guess = workspace.send(estimate, size * sizeof(float));
    cl_mem result = workspace.receive(estimate, size);
    cl_mem work = workspace.scratch(Scratch::samples, size * sizeof(float));
    for (std::size_t done = 1; done <= iterations.count; ++done, guess = result) {
      blur.run(workspace, 1, guess, 1, work);
      workspace.run(measure, size, image, iterations.floor, work);
      blur.run(workspace, 1, work, -1, work);
      workspace.run(correct, size, guess, weight, work, iterations.floor, result);
      if (done % iterations_queued == 0) workspace.catch_up();
    }
  });
  return true;
}

}  // namespace phasor::opencl

#pragma once

#include "backends/chains.hpp"
#include "backends/opencl/device_fft.hpp"

namespace phasor::opencl {

class DeviceChains final : public Chains {
 public:
  DeviceChains(Session& session, LinePlans<float>& lines) : session_(session), lines_(lines) {}

  bool forward_part(const Planes& planes, const RowSource<float>& rows, const PlaneWindow& window, Part part,
                    float* out, const Pedestal& pedestal) override;
  std::unique_ptr<GainChain> gain_chain(const Planes& planes, const ArrayView& gains) override;
  bool richardson_lucy(const LucyIterations& iterations, const float* observed, float* estimate) override;

 private:
  Session& session_;
  LinePlans<float>& lines_;
};

}  // namespace phasor::opencl

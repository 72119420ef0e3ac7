#include "backends/opencl/opencl_backend.hpp"

#include "backends/opencl/device_chains.hpp"
#include "backends/opencl/device_fft.hpp"
#include "backends/opencl/device_polar.hpp"
#include "backends/opencl/traits.hpp"

namespace phasor::opencl {
namespace {

class OpenClBackend final : public Backend {
 public:
  OpenClBackend(ThreadPool& pool, cl_device_id device, DeviceTraits traits)
      : session_(pool, device, std::move(traits)) {}

  std::unique_ptr<FftPlan<float>> plan_real(const Planes& planes) override {
    return std::make_unique<DeviceFft<float>>(session_, float_lines_, planes);
  }
  std::unique_ptr<FftPlan<double>> plan_real_double(const Planes& planes) override {
    return std::make_unique<DeviceFft<double>>(session_, double_lines_, planes);
  }
  std::unique_ptr<FftPlan<Complex>> plan_complex(const Planes& planes) override {
    return std::make_unique<DeviceFft<Complex>>(session_, float_lines_, planes);
  }
  std::unique_ptr<FftPlan<std::complex<double>>> plan_complex_double(const Planes& planes) override {
    return std::make_unique<DeviceFft<std::complex<double>>>(session_, double_lines_, planes);
  }

  void polar(const float* x, const float* y, std::size_t count, const PolarOptions& options,
             FloatPolar out) override {
    polar_of_pairs(session_, x, y, count, options, out);
  }
  void integer_polar(const std::int32_t* x, const std::int32_t* y, std::size_t count,
                     const PolarOptions& options, IntegerPolar out) override {
    polar_of_pairs(session_, x, y, count, options, out);
  }
  void gradient_polar(const Planes& planes, const RowSource<float>& rows, const GradientTaps& taps,
                      const PolarOptions& options, FloatPolar out) override {
    polar_of_gradients(session_, planes, rows, taps, options, out);
  }
  void integer_gradient_polar(const Planes& planes, const RowSource<std::int32_t>& rows,
                              const GradientTaps& taps, const PolarOptions& options,
                              IntegerPolar out) override {
    polar_of_gradients(session_, planes, rows, taps, options, out);
  }

  Chains* chains() override { return &chains_; }

 private:
  Session session_;
  LinePlans<float> float_lines_;
  LinePlans<double> double_lines_;
  DeviceChains chains_{session_, float_lines_};
};

std::vector<std::string> device_names() {
  std::vector<std::string> names;
  for (cl_device_id device : find_devices()) names.push_back(device_text(device, CL_DEVICE_NAME));
  return names;
}

}  // namespace

std::unique_ptr<Backend> make_backend(ThreadPool& pool, std::size_t device,
                                      const std::function<void(DeviceTraits&)>& adjust) {
  cl_device_id id = find_devices().at(device);
  DeviceTraits traits = traits_of(id);
  if (adjust) adjust(traits);
  return std::make_unique<OpenClBackend>(pool, id, std::move(traits));
}

}  // namespace phasor::opencl

const phasor::BackendEntry phasor::opencl_backend{
    "opencl", opencl::device_names,
    [](ThreadPool& pool, std::size_t device) { return opencl::make_backend(pool, device); },
    "no OpenCL driver was found; install ocl-icd-libopencl1 and your GPU's driver, or pocl-opencl-icd to run "
    "on the CPU"};

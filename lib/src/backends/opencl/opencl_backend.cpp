#include "backends/opencl/opencl_backend.hpp"

#include "backends/opencl/device_fft.hpp"
#include "phasor/engine.hpp"

namespace phasor::opencl {
namespace {

class OpenClBackend final : public Backend {
 public:
  explicit OpenClBackend(const OpenClOptions& options) : session_(options), fft_(session_) {}

  void forward(const Planes& planes, const RowSource<float>& rows, Complex* bins) override {
    fft_.forward(planes, rows, bins);
  }
  void inverse(const Planes& planes, Complex* bins, float* out) override { fft_.inverse(planes, bins, out); }

  void polar(const float* x, const float* y, std::size_t count, const PolarOptions& options,
             FloatPolar out) override {
    of_pairs("float_pairs", x, y, count, options, out);
  }
  void integer_polar(const std::int32_t* x, const std::int32_t* y, std::size_t count,
                     const PolarOptions& options, IntegerPolar out) override {
    of_pairs("int_pairs", x, y, count, options, out);
  }
  void gradient_polar(const Planes& planes, const RowSource<float>& rows, const GradientTaps& taps,
                      const PolarOptions& options, FloatPolar out) override {
    of_gradients("float_gradients", planes, rows, taps, options, out);
  }
  void integer_gradient_polar(const Planes& planes, const RowSource<std::int32_t>& rows,
                              const GradientTaps& taps, const PolarOptions& options,
                              IntegerPolar out) override {
    of_gradients("int_gradients", planes, rows, taps, options, out);
  }

 private:
  /// Runs a kernel whose last parameters are the options and the two outputs.
  template <class T, class Phase, class... Inputs>
  void run_polar(const char* kernel, std::size_t count, const PolarOptions& options,
                 PolarOutput<T, Phase> out, const Inputs&... inputs) {
    const Memory magnitude = session_.allocate(out.magnitude != nullptr ? count * sizeof(T) : 0);
    const Memory phase = session_.allocate(out.phase != nullptr ? count * sizeof(Phase) : 0);
    session_.run(kernel, count, inputs..., options.norm == MagnitudeNorm::l1,
                 static_cast<std::size_t>(options.range), options.radians, magnitude, phase);
    session_.download(magnitude, out.magnitude, count * sizeof(T));
    session_.download(phase, out.phase, count * sizeof(Phase));
  }

  template <class T, class Phase>
  void of_pairs(const char* kernel, const T* x, const T* y, std::size_t total, const PolarOptions& options,
                PolarOutput<T, Phase> out) {
    const std::size_t most = session_.buffer_limit() / sizeof(T);
    for (std::size_t first = 0; first < total; first += most) {
      const std::size_t count = std::min(most, total - first);
      run_polar(kernel, count, options, out.at(first), session_.upload(x + first, count * sizeof(T)),
                session_.upload(y + first, count * sizeof(T)));
    }
  }

  /// Each band of rows is sent with the rows around it.
  template <class T, class Phase>
  void of_gradients(const char* kernel, const Planes& planes, const RowSource<T>& rows,
                    const GradientTaps& taps, const PolarOptions& options, PolarOutput<T, Phase> out) {
    const std::size_t radius = taps.radius();
    const std::size_t fit = session_.buffer_limit() / sizeof(T) / planes.width;
    if (fit <= 2 * radius)
      throw Error(ErrorKind::backend, codes::beyond_backend,
                  "a few rows of this image do not fit this OpenCL device's buffers");
    const std::size_t band = std::min(fit - 2 * radius, planes.height);
    const Memory smooth = session_.upload(taps.smooth.data(), (radius + 1) * sizeof(float));
    const Memory slope = session_.upload(taps.slope.data(), (radius + 1) * sizeof(float));
    Array<T> staged({band + 2 * radius, planes.width});
    for (std::size_t first = 0, count = 0; first < planes.rows(); first += count) {
      const std::size_t top = first % planes.height;
      count = std::min(band, planes.height - top);
      for (std::size_t i = 0; i < count + 2 * radius; ++i) {
        rows.copy(first - top + mirrored(static_cast<std::ptrdiff_t>(top + i - radius), planes.height),
                  planes.width, staged.row(i));
      }
      run_polar(kernel, count * planes.width, options, out.at(first * planes.width),
                session_.upload(staged.data(), (count + 2 * radius) * planes.width * sizeof(T)), planes.width,
                radius, smooth, slope);
    }
  }

  Session session_;
  DeviceFft fft_;
};

std::vector<std::string> device_names() {
  std::vector<std::string> names;
  for (cl_device_id device : find_devices()) names.push_back(device_text(device, CL_DEVICE_NAME));
  return names;
}

}  // namespace

std::unique_ptr<Backend> make_backend(const OpenClOptions& options) {
  return std::make_unique<OpenClBackend>(options);
}

}  // namespace phasor::opencl

const phasor::BackendEntry phasor::opencl_backend{
    "opencl", opencl::device_names,
    [](ThreadPool&, std::size_t device) { return opencl::make_backend({device}); },
    "no OpenCL driver was found; install ocl-icd-libopencl1 and your GPU's driver, or pocl-opencl-icd to run "
    "on the CPU"};

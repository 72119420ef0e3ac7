// Times the public calls on every OpenCL device, transfers included, beside clFFT and the SIMD back end.
#define CL_TARGET_OPENCL_VERSION 120
#include <clFFT.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "phasor/fft.hpp"
#include "phasor/magphase.hpp"

namespace {

using namespace phasor;

constexpr int rounds = 9;
/// Two single-precision transforms of noise agree to well within this.
constexpr double tolerance = 1e-5;

void succeed(int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("the peer failed with error " + std::to_string(status));
}

/// The best time of each, in milliseconds. They take turns, so that a busy machine slows them alike.
std::vector<double> best_times(const std::vector<std::function<void()>>& jobs) {
  std::vector<double> best(jobs.size(), HUGE_VAL);
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      jobs[i]();  // so that the timed call finds its own data in the cache
      const auto start = std::chrono::steady_clock::now();
      jobs[i]();
      const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
      best[i] = std::min(best[i], taken.count());
    }
  }
  return best;
}

cl_device_id device_named(const std::string& wanted) {
  std::array<cl_platform_id, 16> platforms{};
  cl_uint platform_count = 0;
  succeed(clGetPlatformIDs(platforms.size(), platforms.data(), &platform_count));
  for (cl_uint i = 0; i < platform_count; ++i) {
    std::array<cl_device_id, 16> devices{};
    clGetDeviceIDs(platforms.at(i), CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
    for (cl_device_id device : devices) {
      std::array<char, 1024> name{};
      if (device != nullptr)
        succeed(clGetDeviceInfo(device, CL_DEVICE_NAME, name.size(), name.data(), nullptr));
      if (wanted == name.data()) return device;
    }
  }
  throw std::runtime_error("the peer cannot find " + wanted);
}

/// clFFT's real transform of a batch of planes, with buffers that it keeps.
class Peer {
 public:
  Peer(cl_device_id device, const Shape& shape)
      : context_(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr)),
        queue_(clCreateCommandQueue(context_, device, 0, nullptr)) {
    const std::size_t bins = shape[2] / 2 + 1;
    const std::array lengths{shape[2], shape[1]};
    std::array<std::size_t, 2> in_strides{1, shape[2]};
    std::array<std::size_t, 2> out_strides{1, bins};
    const clfftDim axes = shape[1] > 1 ? CLFFT_2D : CLFFT_1D;
    succeed(clfftCreateDefaultPlan(&plan_, context_, axes, lengths.data()));
    succeed(clfftSetLayout(plan_, CLFFT_REAL, CLFFT_HERMITIAN_INTERLEAVED));
    succeed(clfftSetResultLocation(plan_, CLFFT_OUTOFPLACE));
    succeed(clfftSetPlanInStride(plan_, axes, in_strides.data()));
    succeed(clfftSetPlanOutStride(plan_, axes, out_strides.data()));
    succeed(clfftSetPlanDistance(plan_, shape[1] * shape[2], shape[1] * bins));
    succeed(clfftSetPlanBatchSize(plan_, shape[0]));
    succeed(clfftBakePlan(plan_, 1, &queue_, nullptr, nullptr));
    samples_ = clCreateBuffer(context_, 0, checked_size(shape, sizeof(float)), nullptr, nullptr);
    bins_ = clCreateBuffer(context_, 0, shape[0] * shape[1] * bins * sizeof(Complex), nullptr, nullptr);
  }
  ~Peer() {
    clfftDestroyPlan(&plan_);
    clReleaseMemObject(samples_);
    clReleaseMemObject(bins_);
    clReleaseCommandQueue(queue_);
    clReleaseContext(context_);
  }
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;

  void forward(const Array<float>& in, Array<Complex>& out) {
    succeed(clEnqueueWriteBuffer(queue_, samples_, CL_FALSE, 0, in.size() * sizeof(float), in.data(), 0,
                                 nullptr, nullptr));
    succeed(clfftEnqueueTransform(plan_, CLFFT_FORWARD, 1, &queue_, 0, nullptr, nullptr, &samples_, &bins_,
                                  nullptr));
    succeed(clEnqueueReadBuffer(queue_, bins_, CL_TRUE, 0, out.size() * sizeof(Complex), out.data(), 0,
                                nullptr, nullptr));
  }

 private:
  cl_context context_;
  cl_command_queue queue_;
  clfftPlanHandle plan_ = 0;
  cl_mem samples_ = nullptr;
  cl_mem bins_ = nullptr;
};

Array<float> noise_of(const Shape& shape) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  Array<float> values(shape);
  std::ranges::generate(values, [&] { return normal(random); });
  return values;
}

void require_agreement(const Array<Complex>& ours, const Array<Complex>& theirs) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    error += std::norm(ours[i] - theirs[i]);
    size += std::norm(theirs[i]);
  }
  if (!(std::sqrt(error / size) < tolerance)) throw std::runtime_error("the transforms disagree");
}

void bench_transforms(Engine& engine, Engine& cpu, cl_device_id device) {
  std::printf("\n| Real FFT | ms | clFFT's time over ours | SIMD, ms |\n|---|---|---|---|\n");
  for (const Shape& shape :
       std::vector<Shape>{{1, 256, 256}, {1, 1080, 1920}, {1, 2048, 2048}, {64, 256, 256}, {4096, 1, 1024}}) {
    const Array<float> in = noise_of(shape);
    Array<Complex> ours({shape[0], shape[1], shape[2] / 2 + 1});
    Array<Complex> theirs(ours.shape());
    RealFft<float> on_device(engine, {shape[1], shape[2]}, shape[0]);
    RealFft<float> on_cpu(cpu, {shape[1], shape[2]}, shape[0]);
    Peer peer(device, shape);
    const auto times = best_times({[&] { on_cpu.forward(in, ours); }, [&] { on_device.forward(in, ours); },
                                   [&] { peer.forward(in, theirs); }});
    require_agreement(ours, theirs);
    std::printf("| %s | %.3g | %.2f | %.3g |\n", format_shape(shape).c_str(), times[1], times[2] / times[1],
                times[0]);
  }
}

void bench_gradients(Engine& engine, Engine& cpu) {
  std::printf("\n| Edges | ms | over SIMD's time |\n|---|---|---|\n");
  for (const Shape& shape : std::vector<Shape>{{256, 256}, {1080, 1920}, {2048, 2048}}) {
    const Array<float> in = noise_of(shape);
    const auto times =
        best_times({[&] { gradient_magphase(cpu, in); }, [&] { gradient_magphase(engine, in); }});
    std::printf("| %s | %.3g | %.2f |\n", format_shape(shape).c_str(), times[1], times[1] / times[0]);
  }
}

}  // namespace

int main() try {
  clfftSetupData setup;
  succeed(clfftInitSetupData(&setup));
  succeed(clfftSetup(&setup));
  Engine cpu;
  for (const Device& device : list_devices({"opencl"})) {
    std::printf("\nOpenCL on %s, transfers included\n", device.name.c_str());
    Engine engine({device.backend, std::to_string(device.index)});
    bench_transforms(engine, cpu, device_named(device.name));
    bench_gradients(engine, cpu);
  }
  clfftTeardown();
} catch (const std::exception& error) {
  std::fprintf(stderr, "opencl_bench: %s\n", error.what());
  return 1;
}

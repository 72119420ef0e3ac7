// Times our kernels beside their peers, and prints Markdown tables. MKL joins in if MKL_LIBRARY names
// libmkl_rt.
#include <dlfcn.h>
#include <fftw3.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <opencv2/imgproc.hpp>
#include <random>

#include "backends/opencl/opencl_backend.hpp"
#include "phasor/engine.hpp"

namespace phasor {
namespace {

using Work = std::function<void()>;

constexpr std::array<Planes, 9> sizes{{{1, 256, 256},
                                       {1, 512, 512},
                                       {1, 1024, 1024},
                                       {1, 2048, 2048},
                                       {1, 4096, 4096},
                                       {1, 1080, 1920},
                                       {1, 3000, 4000},
                                       {1, 1009, 1013},
                                       {1000, 32, 32}}};

/// The best milliseconds of each. They take turns, so that a busy moment does not fall on one alone.
std::vector<double> race(const std::vector<Work>& runners) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> best(runners.size(), HUGE_VAL);
  for (int round = 0; round < 5; ++round) {
    for (std::size_t i = 0; i < runners.size(); ++i) {
      for (double spent = 0; spent < 60;) {
        const Clock::time_point start = Clock::now();
        runners[i]();
        const double taken = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
        best[i] = std::min(best[i], taken);
        spent += taken;
      }
    }
  }
  return best;
}

std::string name_of(const Planes& size) {
  return (size.count > 1 ? std::to_string(size.count) + " of " : "") +
         format_shape({size.height, size.width});
}

void fill_with_noise(Array<float>& values) {
  std::minstd_rand random(1);
  for (float& value : values) value = static_cast<float>(random() % 256) - 127.5F;
}

/// A time counts only if the answer is the same.
template <class T>
void require_agreement(const Array<T>& ours, const T* theirs) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    error += std::norm(ours[i] - theirs[i]);
    size += std::norm(ours[i]);
  }
  if (!(error < 4e-12 * size)) throw std::runtime_error("a peer gives another result");
}

Work fftw_transform(const Planes& size, int threads, float* in, Complex* out) {
  const std::array lengths{static_cast<int>(size.height), static_cast<int>(size.width)};
  fftwf_plan_with_nthreads(threads);
  const std::shared_ptr<fftwf_plan_s> plan(
      fftwf_plan_many_dft_r2c(2, lengths.data(), static_cast<int>(size.count), in, nullptr, 1,
                              lengths[0] * lengths[1], reinterpret_cast<fftwf_complex*>(out), nullptr, 1,
                              static_cast<int>(size.height * size.bins()), FFTW_MEASURE),
      fftwf_destroy_plan);
  return [plan] { fftwf_execute(plan.get()); };
}

/// Through MKL's own DFTI interface. It is loaded privately, since it also exports FFTW's names.
Work mkl_transform(const Planes& size, int threads, float* in, Complex* out) {
  static void* const library = std::getenv("MKL_LIBRARY") != nullptr
                                   ? dlopen(std::getenv("MKL_LIBRARY"), RTLD_NOW | RTLD_LOCAL)
                                   : nullptr;
  if (library == nullptr) return {};
  enum Parameter {
    transforms = 7,
    storage = 10,
    placement = 11,
    in_strides = 12,
    out_strides = 13,
    in_distance = 14,
    out_distance = 15
  };
  enum Value { real = 33, complex_complex = 39, not_in_place = 44 };
  const auto set = reinterpret_cast<long (*)(void*, int, ...)>(dlsym(library, "DftiSetValue"));
  const auto compute = reinterpret_cast<long (*)(void*, void*, ...)>(dlsym(library, "DftiComputeForward"));
  reinterpret_cast<void (*)(int)>(dlsym(library, "MKL_Set_Num_Threads"))(threads);
  const std::array lengths{static_cast<long>(size.height), static_cast<long>(size.width)};
  const std::array from{0L, lengths[1], 1L};
  const std::array to{0L, static_cast<long>(size.bins()), 1L};
  void* plan = nullptr;
  reinterpret_cast<long (*)(void**, int, long, const long*)>(dlsym(library, "DftiCreateDescriptor_s_md"))(
      &plan, real, 2, lengths.data());
  set(plan, placement, not_in_place);
  set(plan, storage, complex_complex);
  set(plan, in_strides, from.data());
  set(plan, out_strides, to.data());
  set(plan, transforms, static_cast<long>(size.count));
  set(plan, in_distance, lengths[0] * lengths[1]);
  set(plan, out_distance, lengths[0] * to[1]);
  if (reinterpret_cast<long (*)(void*)>(dlsym(library, "DftiCommitDescriptor"))(plan) != 0)
    throw std::runtime_error("MKL refused a plan");
  return [=] { compute(plan, in, out); };
}

void bench_fft(const std::string& target, unsigned threads) {
  const Engine ours({"simd", target, threads});
  const Engine kiss({"kissfft", "", threads});
  std::printf(
      "\n2-D real FFT, %s, %u thread(s)\n\n| Size | ms | FFTW | KissFFT | memcpy | MKL "
      "|\n|---|---|---|---|---|---|\n",
      target.c_str(), threads);
  std::vector<double> logs;
  for (const Planes& size : sizes) {
    Array<float> in({size.rows(), size.width});
    Array<Complex> bins({size.rows(), size.bins()});
    Array<Complex> theirs(bins.shape());
    std::vector<Work> runners{[&] {
                                ours.backend().forward(size, {in.data(), size.width}, bins.data());
                              },
                              fftw_transform(size, static_cast<int>(threads), in.data(), theirs.data()),
                              [&] {
                                kiss.backend().forward(size, {in.data(), size.width}, theirs.data());
                              }};
    const Work mkl = mkl_transform(size, static_cast<int>(threads), in.data(), theirs.data());
    if (mkl) runners.push_back(mkl);
    fill_with_noise(in);
    for (const Work& runner : runners) {
      runner();
      if (&runner != runners.data()) require_agreement(bins, theirs.data());
    }
    runners.insert(runners.begin() + 3, [&] {
      std::memcpy(static_cast<void*>(theirs.data()), in.data(), in.size() * sizeof(float));
    });
    const std::vector<double> times = race(runners);
    logs.resize(times.size());
    std::printf("| %s | %.3g |", name_of(size).c_str(), times[0]);
    for (std::size_t peer = 1; peer < times.size(); ++peer) {
      std::printf(" %.2f |", times[peer] / times[0]);
      logs[peer] += std::log(times[peer] / times[0]);
    }
    std::printf("\n");
  }
  std::printf("| geometric mean | |");
  for (std::size_t peer = 1; peer < logs.size(); ++peer)
    std::printf(" %.2f |", std::exp(logs[peer] / sizes.size()));
  std::printf("\n");
}

const GradientTaps& sobel() {
  static const GradientTaps taps{{2, 1}, {0, 1}};
  return taps;
}

void bench_edges(const std::string& target, unsigned threads) {
  const Engine ours({"simd", target, threads});
  cv::setNumThreads(static_cast<int>(threads));
  std::printf("\nSobel, magnitude and phase, %s, %u thread(s)\n\n| Size | ms | OpenCV |\n|---|---|---|\n",
              target.c_str(), threads);
  double logs = 0;
  for (const Planes& size : sizes) {
    Array<float> in({size.rows(), size.width});
    Array<float> magnitude(in.shape());
    Array<float> phase(in.shape());
    fill_with_noise(in);
    const cv::Mat image(static_cast<int>(size.rows()), static_cast<int>(size.width), CV_32F, in.data());
    cv::Mat gx, gy, their_magnitude(image.size(), CV_32F), their_phase(image.size(), CV_32F);
    const auto opencv = [&] {
      for (int top = 0, height = static_cast<int>(size.height); top < image.rows; top += height) {
        const cv::Range rows(top, top + height);
        cv::Sobel(image.rowRange(rows), gx, CV_32F, 1, 0, 3, 1, 0, cv::BORDER_DEFAULT | cv::BORDER_ISOLATED);
        cv::Sobel(image.rowRange(rows), gy, CV_32F, 0, 1, 3, 1, 0, cv::BORDER_DEFAULT | cv::BORDER_ISOLATED);
        cv::cartToPolar(gx, gy, their_magnitude.rowRange(rows), their_phase.rowRange(rows), true);
      }
    };
    const auto times = race({[&] {
                               ours.backend().gradient_polar(size, {in.data(), size.width}, sobel(), {},
                                                             {magnitude.data(), phase.data()});
                             },
                             opencv});
    require_agreement(magnitude, their_magnitude.ptr<float>());
    std::printf("| %s | %.3g | %.2f |\n", name_of(size).c_str(), times[0], times[1] / times[0]);
    logs += std::log(times[1] / times[0]);
  }
  std::printf("| geometric mean | | %.2f |\n", std::exp(logs / sizes.size()));
}

void bench_opencl(const Device& device) {
  const Engine cpu;
  double kernel_seconds = 0;
  const auto whole = opencl::make_backend({.device = device.index});
  const auto timed = opencl::make_backend({.device = device.index, .kernel_seconds = &kernel_seconds});
  std::printf("\nOpenCL on %s, ms\n\n| Job | SIMD | with transfers | kernels alone |\n|---|---|---|---|\n",
              device.name.c_str());
  for (const Planes& size : {sizes[0], sizes[3], sizes[7]}) {
    Array<float> in({size.rows(), size.width});
    Array<Complex> out({size.rows(), size.width});
    fill_with_noise(in);
    auto* halves = reinterpret_cast<float*>(out.data());
    for (const bool fft : {true, false}) {
      const auto on = [&](Backend& backend) {
        fft ? backend.forward(size, {in.data(), size.width}, out.data())
            : backend.gradient_polar(size, {in.data(), size.width}, sobel(), {},
                                     {halves, halves + in.size()});
      };
      double alone = HUGE_VAL;
      const auto in_kernels = [&] {
        kernel_seconds = 0;
        on(*timed);
        alone = std::min(alone, kernel_seconds * 1e3);
      };
      const auto times = race({[&] { on(cpu.backend()); }, [&] { on(*whole); }, in_kernels});
      std::printf("| %s %s | %.3g | %.3g | %.3g |\n", fft ? "FFT" : "edges", name_of(size).c_str(), times[0],
                  times[1], alone);
    }
  }
}

void bench(const std::string& only) {
  fftwf_init_threads();
  const auto wanted = [&](const char* part) { return only.empty() || only == part; };
  std::printf("A peer's column is its time over ours: above 1, we are faster.\n");
  for (const Device& target : list_devices({"simd"})) {
    if (target.index > 0 && target.name != "avx2") continue;
    for (unsigned threads = 1; threads <= usable_cores(); threads = std::max(threads + 1, usable_cores())) {
      if (wanted("fft")) bench_fft(target.name, threads);
      if (wanted("edges")) bench_edges(target.name, threads);
    }
  }
  if (wanted("opencl")) std::ranges::for_each(list_devices({"opencl"}), bench_opencl);
}

}  // namespace
}  // namespace phasor

int main(int count, char** words) {
  try {
    phasor::bench(count > 1 ? words[1] : "");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kernel_bench: %s\n", error.what());
    return 1;
  }
}

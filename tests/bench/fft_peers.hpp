#pragma once

#include <dlfcn.h>
#include <fftw3.h>

#include <array>
#include <cstdlib>
#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

#include "phasor/fft.hpp"

namespace phasor::bench {

using Work = std::function<void()>;

struct Size {
  Shape shape;
  std::size_t batch = 1;
};

/// One transform for a peer. It is unscaled, and an inverse may overwrite the bins.
template <class Sample>
struct PeerJob {
  static constexpr bool real = std::is_floating_point_v<Sample>;
  static constexpr bool single = std::is_same_v<RealOf<Sample>, float>;

  Size size;
  bool inverse;
  int threads;
  Sample* samples;
  std::complex<RealOf<Sample>>* bins;

  std::size_t bins_in_row() const { return real ? size.shape.back() / 2 + 1 : size.shape.back(); }
  std::size_t sample_count() const { return checked_size(size.shape); }
  std::size_t bin_count() const { return sample_count() / size.shape.back() * bins_in_row(); }
};

/// FFTW's function of this name at the job's precision.
#define PHASOR_FFTW(name)                    \
  [] {                                       \
    if constexpr (PeerJob<Sample>::single) { \
      return fftwf_##name;                   \
    } else {                                 \
      return fftw_##name;                    \
    }                                        \
  }()

/// A measured plan. Planning overwrites the job's buffers.
template <class Sample>
Work fftw_work(const PeerJob<Sample>& job) {
  using Pair = RealOf<Sample>[2];
  constexpr double planning_seconds = 2;
  PHASOR_FFTW(init_threads)();
  PHASOR_FFTW(plan_with_nthreads)(job.threads);
  PHASOR_FFTW(set_timelimit)(planning_seconds);
  const std::vector<int> lengths(job.size.shape.begin(), job.size.shape.end());
  const auto plan_with = [&](auto planner, auto* in, int in_size, auto* out, int out_size, auto... sign) {
    return planner(lengths.size(), lengths.data(), job.size.batch, in, nullptr, 1, in_size, out, nullptr, 1,
                   out_size, sign..., FFTW_MEASURE);
  };
  const auto make = [&] {
    auto* bins = reinterpret_cast<Pair*>(job.bins);
    if constexpr (PeerJob<Sample>::real) {
      return job.inverse ? plan_with(PHASOR_FFTW(plan_many_dft_c2r), bins, job.bin_count(), job.samples,
                                     job.sample_count())
                         : plan_with(PHASOR_FFTW(plan_many_dft_r2c), job.samples, job.sample_count(), bins,
                                     job.bin_count());
    } else {
      auto* samples = reinterpret_cast<Pair*>(job.samples);
      return plan_with(PHASOR_FFTW(plan_many_dft), job.inverse ? bins : samples, job.bin_count(),
                       job.inverse ? samples : bins, job.bin_count(),
                       job.inverse ? FFTW_BACKWARD : FFTW_FORWARD);
    }
  };
  const std::shared_ptr<std::remove_pointer_t<decltype(make())>> plan(make(), PHASOR_FFTW(destroy_plan));
  return [plan] { PHASOR_FFTW(execute)(plan.get()); };
}

/// The library that MKL_LIBRARY names, or null. It is loaded privately, since it also exports FFTW's names.
inline void* mkl_library() {
  static void* const library = [] {
    const char* path = std::getenv("MKL_LIBRARY");
    void* opened = path != nullptr ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : nullptr;
    if (path != nullptr && opened == nullptr) throw std::runtime_error(dlerror());
    return opened;
  }();
  return library;
}

template <class Signature>
Signature* mkl_function(const char* name) {
  return reinterpret_cast<Signature*>(dlsym(mkl_library(), name));
}

/// Through MKL's own DFTI interface.
template <class Sample>
Work mkl_work(const PeerJob<Sample>& job) {
  enum Parameter {
    transforms = 7,
    storage = 10,
    placement = 11,
    in_strides,
    out_strides,
    in_distance,
    out_distance
  };
  enum Value { complex_domain = 32, real_domain = 33, complex_complex = 39, not_in_place = 44 };
  const auto succeed = [](long status) {
    if (status != 0) throw std::runtime_error("MKL refused a plan");
  };
  mkl_function<void(int)>("MKL_Set_Num_Threads")(job.threads);
  const std::vector<long> lengths(job.size.shape.begin(), job.size.shape.end());
  const int domain = job.real ? real_domain : complex_domain;
  void* plan = nullptr;
  const auto set = [&](Parameter parameter, auto value) {
    succeed(mkl_function<long(void*, int, ...)>("DftiSetValue")(plan, parameter, value));
  };
  if (lengths.size() == 1) {
    const char* name = job.single ? "DftiCreateDescriptor_s_1d" : "DftiCreateDescriptor_d_1d";
    succeed(mkl_function<long(void**, int, long)>(name)(&plan, domain, lengths[0]));
  } else {
    const char* name = job.single ? "DftiCreateDescriptor_s_md" : "DftiCreateDescriptor_d_md";
    succeed(mkl_function<long(void**, int, long, const long*)>(name)(&plan, domain, 2, lengths.data()));
    set(job.inverse ? out_strides : in_strides, std::array{0L, lengths[1], 1L}.data());
    set(job.inverse ? in_strides : out_strides,
        std::array{0L, static_cast<long>(job.bins_in_row()), 1L}.data());
  }
  const std::shared_ptr<void> owner(
      plan, [](void* made) { mkl_function<long(void**)>("DftiFreeDescriptor")(&made); });
  set(placement, not_in_place);
  if (job.real) set(storage, complex_complex);
  set(transforms, job.size.batch);
  set(job.inverse ? out_distance : in_distance, job.sample_count());
  set(job.inverse ? in_distance : out_distance, job.bin_count());
  succeed(mkl_function<long(void*)>("DftiCommitDescriptor")(plan));
  const auto compute =
      mkl_function<long(void*, void*, ...)>(job.inverse ? "DftiComputeBackward" : "DftiComputeForward");
  void* in = job.inverse ? static_cast<void*>(job.bins) : job.samples;
  void* out = job.inverse ? static_cast<void*>(job.samples) : job.bins;
  return [=] { compute(owner.get(), in, out); };
}

}  // namespace phasor::bench

#pragma once

#include <dlfcn.h>
#include <fftw3.h>

#include <cstdlib>
#include <fstream>
#include <functional>
#include <memory>
#include <set>
#include <stdexcept>
#include <string>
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

/// The instruction sets of the kernels that FFTW's plans have chosen so far.
inline std::set<std::string> fftw_kernels;

/// A plan's description names each kernel in quotes, such as "n1fv_16_avx512".
inline void note_fftw_kernels(const std::string& description) {
  for (const std::string name : {"sse2", "avx", "avx2", "avx2_128", "avx512", "neon"}) {
    if (description.find("_" + name + '"') != std::string::npos) fftw_kernels.insert(name);
  }
}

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
  const std::unique_ptr<char, void (*)(void*)> description(PHASOR_FFTW(sprint_plan)(plan.get()), std::free);
  note_fftw_kernels(description.get());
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

inline std::string mkl_version() {
  std::string version(256, '\0');
  mkl_function<void(char*, int)>("MKL_Get_Version_String")(version.data(), static_cast<int>(version.size()));
  return version.erase(version.find_last_not_of(std::string(" \0", 2)) + 1);
}

/// MKL loads one library of kernels, whose name says which they are.
inline std::string mkl_kernels() {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    for (const std::string name : {"def", "mc3", "avx2", "avx512", "avx10"}) {
      if (line.find("/libmkl_" + name + ".") != std::string::npos) return name == "def" ? "generic" : name;
    }
  }
  return "none";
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
    succeed(mkl_function<long(void**, int, long, const long*)>(name)(
        &plan, domain, static_cast<long>(lengths.size()), lengths.data()));
    // MKL's strides start with an offset.
    const auto strides_of = [](const Shape& shape) {
      Strides strides = row_major_strides(shape);
      strides.insert(strides.begin(), 0);
      return strides;
    };
    Shape bins = job.size.shape;
    bins.back() = job.bins_in_row();
    set(job.inverse ? out_strides : in_strides, strides_of(job.size.shape).data());
    set(job.inverse ? in_strides : out_strides, strides_of(bins).data());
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

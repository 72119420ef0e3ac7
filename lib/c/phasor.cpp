#include "phasor/phasor.h"

#include <array>
#include <cstdio>
#include <memory>
#include <new>
#include <variant>

#include "phasor/delay_line.hpp"
#include "phasor/fft.hpp"
#include "phasor/magphase.hpp"
#include "phasor/rfft2d.hpp"

using namespace phasor;

namespace {

using AnyFft = std::variant<RealFft<float>, RealFft<double>, ComplexFft<float>, ComplexFft<double>>;
using AnyDelay = std::variant<Delay<std::int16_t>, Delay<std::int32_t>, Delay<float>, Delay<double>,
                              Delay<Complex>, Delay<std::complex<double>>>;

}  // namespace

struct phasor_engine {
  /// Plans share it, so that it outlives them.
  std::shared_ptr<Engine> engine;
};

struct phasor_fft {
  std::shared_ptr<Engine> engine;
  AnyFft plan;
  Extent samples = {};
  Extent bins = {};
  std::size_t bin_count = 0;
};

struct phasor_delay {
  AnyDelay line;
};

namespace {

/// Of a fixed size, so that reporting a lack of memory needs none.
thread_local std::array<char, 512> last_error{};

phasor_status failure(phasor_status status, const char* cause) {
  std::snprintf(last_error.data(), last_error.size(), "%s", cause);
  return status;
}

phasor_status status_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::usage:
      return PHASOR_ERROR_USAGE;
    case ErrorKind::input:
      return PHASOR_ERROR_INPUT;
    case ErrorKind::too_large:
      return PHASOR_ERROR_MEMORY;
    case ErrorKind::backend:
      return PHASOR_ERROR_BACKEND;
    default:
      return PHASOR_ERROR_OTHER;
  }
}

/// Turns what `work` throws into a status.
template <class Work>
phasor_status guarded(const Work& work) noexcept {
  try {
    work();
    return PHASOR_OK;
  } catch (const Error& error) {
    return failure(status_of(error.kind()), error.what());
  } catch (const std::bad_alloc&) {
    return failure(PHASOR_ERROR_MEMORY, "the system refused the memory");
  } catch (const std::length_error&) {
    return failure(PHASOR_ERROR_MEMORY, "a count is too large");
  } catch (const std::exception& error) {
    return failure(PHASOR_ERROR_OTHER, error.what());
  }
}

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) throw Error(ErrorKind::usage, std::string(name) + " is NULL");
  return pointer;
}

/// Stores the handle that `make` gives, or NULL if it fails.
template <class Handle, class Make>
phasor_status create(Handle** handle, const Make& make) {
  return guarded([&] {
    *required(handle, "the place for the handle") = nullptr;
    *handle = new Handle(make());
  });
}

template <class T>
std::vector<T> vector_of(const T* values, std::size_t count) {
  return values != nullptr ? std::vector<T>(values, values + count) : std::vector<T>();
}

/// An empty array may be NULL.
template <class T, class Untyped>
std::span<T> span_of(Untyped* first, const Extent& extent, const char* name) {
  if (extent.size == 0) return {};
  return {static_cast<T*>(required(first, name)) - extent.origin, extent.size};
}

AnyFft plan_for(Engine& engine, phasor_type samples, const Shape& shape, const FftLayout& layout) {
  switch (samples) {
    case PHASOR_FLOAT32:
      return RealFft<float>(engine, shape, layout);
    case PHASOR_FLOAT64:
      return RealFft<double>(engine, shape, layout);
    case PHASOR_COMPLEX64:
      return ComplexFft<float>(engine, shape, layout);
    case PHASOR_COMPLEX128:
      return ComplexFft<double>(engine, shape, layout);
    default:
      throw Error(ErrorKind::usage, "an FFT's samples are of a float or complex type");
  }
}

phasor_fft make_fft(phasor_engine* handle, phasor_type samples, std::size_t rank, const std::size_t* lengths,
                    const FftLayout& layout) {
  const std::shared_ptr<Engine>& engine = required(handle, "engine")->engine;
  const Shape shape = vector_of(required(lengths, "shape"), rank);
  phasor_fft fft{engine, plan_for(*engine, samples, shape, layout)};
  const Shape bin_shape = std::visit([](const auto& plan) { return plan.bin_shape(); }, fft.plan);
  fft.samples = extent_of(shape, layout.sample_strides);
  fft.bins = extent_of(bin_shape, layout.bin_strides);
  fft.bin_count = checked_size(bin_shape);
  return fft;
}

AnyDelay line_for(phasor_type type, const std::vector<std::size_t>& delays) {
  switch (type) {
    case PHASOR_INT16:
      return Delay<std::int16_t>(delays);
    case PHASOR_INT32:
      return Delay<std::int32_t>(delays);
    case PHASOR_FLOAT32:
      return Delay<float>(delays);
    case PHASOR_FLOAT64:
      return Delay<double>(delays);
    case PHASOR_COMPLEX64:
      return Delay<Complex>(delays);
    case PHASOR_COMPLEX128:
      return Delay<std::complex<double>>(delays);
    default:
      throw Error(ErrorKind::usage, "there is no type " + std::to_string(type));
  }
}

phasor_status run_delay(phasor_delay* delay, const void* input, void* output, std::size_t frames,
                        bool is_interleaved) {
  const auto run = [&]<class T>(Delay<T>& line) {
    if (frames > PTRDIFF_MAX / sizeof(T) / line.channels()) throw Error(ErrorKind::usage, "too many frames");
    const Extent block{frames * line.channels()};
    const auto in = span_of<const T>(input, block, "input");
    const auto out = span_of<T>(output, block, "output");
    is_interleaved ? line.process(in, out) : line.process_rows(in, out);
  };
  return guarded([&] { std::visit(run, required(delay, "delay")->line); });
}

template <class T, class Phase>
phasor_status run_magphase(phasor_engine* handle, const T* gx, const T* gy, std::size_t count,
                           phasor_norm norm, phasor_phase_range range, T* magnitude, Phase* phase) {
  return guarded([&] {
    Engine& engine = *required(handle, "engine")->engine;
    if (norm != PHASOR_NORM_L1 && norm != PHASOR_NORM_L2)
      throw Error(ErrorKind::usage, "the norm is PHASOR_NORM_L1 or PHASOR_NORM_L2");
    if (range != PHASOR_PHASE_SIGNED && range != PHASOR_PHASE_UNSIGNED)
      throw Error(ErrorKind::usage, "the range is PHASOR_PHASE_SIGNED or PHASOR_PHASE_UNSIGNED");
    const PolarOptions options{.norm = norm == PHASOR_NORM_L1 ? MagnitudeNorm::l1 : MagnitudeNorm::l2,
                               .range = range == PHASOR_PHASE_SIGNED ? PhaseRange::full : PhaseRange::half,
                               .want_magnitude = magnitude != nullptr,
                               .want_phase = phase != nullptr};
    const auto x = span_of<const T>(gx, {count}, "gx");
    const auto y = span_of<const T>(gy, {count}, "gy");
    const std::span magnitudes(magnitude, options.want_magnitude ? count : 0);
    const std::span phases(phase, options.want_phase ? count : 0);
    if constexpr (std::is_integral_v<T>) {
      integer_magphase(engine, x, y, magnitudes, phases, options);
    } else {
      magphase(engine, x, y, magnitudes, phases, options);
    }
  });
}

}  // namespace

const char* phasor_version() { return PHASOR_VERSION_STRING; }

const char* phasor_last_error() { return last_error.data(); }

phasor_status phasor_engine_create(const char* backend, const char* device, unsigned threads,
                                   phasor_engine** engine) {
  return create(engine, [&] {
    const EngineOptions options{backend != nullptr ? backend : "auto", device != nullptr ? device : "",
                                threads};
    return phasor_engine{std::make_shared<Engine>(options)};
  });
}

void phasor_engine_destroy(phasor_engine* engine) { delete engine; }

phasor_status phasor_fft_create(phasor_engine* engine, phasor_type samples, size_t rank, const size_t* shape,
                                phasor_fft** plan) {
  return create(plan, [&] { return make_fft(engine, samples, rank, shape, {}); });
}

phasor_status phasor_fft_create_strided(phasor_engine* engine, phasor_type samples, size_t rank,
                                        const size_t* shape, size_t axis_count, const size_t* axes,
                                        const ptrdiff_t* sample_strides, const ptrdiff_t* bin_strides,
                                        phasor_fft** plan) {
  return create(plan, [&] {
    if (axis_count == 0) throw Error(ErrorKind::usage, "an FFT needs at least one axis");
    return make_fft(engine, samples, rank, shape,
                    {vector_of(required(axes, "axes"), axis_count), vector_of(sample_strides, rank),
                     vector_of(bin_strides, rank)});
  });
}

void phasor_fft_destroy(phasor_fft* plan) { delete plan; }

size_t phasor_fft_bin_count(const phasor_fft* plan) { return plan != nullptr ? plan->bin_count : 0; }

phasor_status phasor_fft_forward(const phasor_fft* plan, const void* samples, void* bins, double scale) {
  const auto run = [&]<class Sample>(const Fft<Sample>& fft) {
    using Real = RealOf<Sample>;
    fft.forward(span_of<const Sample>(samples, plan->samples, "samples"),
                span_of<std::complex<Real>>(bins, plan->bins, "bins"), static_cast<Real>(scale));
  };
  return guarded([&] { std::visit(run, required(plan, "plan")->plan); });
}

phasor_status phasor_fft_inverse(const phasor_fft* plan, const void* bins, void* samples, double scale) {
  const auto run = [&]<class Sample>(const Fft<Sample>& fft) {
    using Real = RealOf<Sample>;
    fft.inverse(span_of<const std::complex<Real>>(bins, plan->bins, "bins"),
                span_of<Sample>(samples, plan->samples, "samples"), static_cast<Real>(scale));
  };
  return guarded([&] { std::visit(run, required(plan, "plan")->plan); });
}

phasor_status phasor_rfft2d(phasor_engine* engine, const float* input, size_t batch, size_t height,
                            size_t width, size_t fft_height, size_t fft_width, float* bins) {
  return guarded([&] {
    const FftOptions options{fft_height > 0 ? fft_height : height, fft_width > 0 ? fft_width : width};
    const Extent extent{checked_size({batch, options.height, options.width / 2 + 1})};
    rfft2d(*required(engine, "engine")->engine,
           {required(input, "input"), ElementType::float32, {batch, height, width}},
           span_of<Complex, void>(bins, extent, "bins"), options);
  });
}

phasor_status phasor_delay_create(phasor_type type, size_t channels, size_t delay_length,
                                  phasor_delay** delay) {
  return create(delay, [&] {
    require_memory(static_cast<double>(channels) * sizeof delay_length);
    return phasor_delay{line_for(type, std::vector(channels, delay_length))};
  });
}

void phasor_delay_destroy(phasor_delay* delay) { delete delay; }

phasor_status phasor_delay_process(phasor_delay* delay, const void* input, void* output, size_t frames) {
  return run_delay(delay, input, output, frames, false);
}

phasor_status phasor_delay_process_interleaved(phasor_delay* delay, const void* input, void* output,
                                               size_t frames) {
  return run_delay(delay, input, output, frames, true);
}

phasor_status phasor_delay_reset(phasor_delay* delay) {
  return guarded([&] { std::visit([](auto& line) { line.reset(); }, required(delay, "delay")->line); });
}

phasor_status phasor_magphase_f32(phasor_engine* engine, const float* gx, const float* gy, size_t count,
                                  phasor_norm norm, phasor_phase_range range, float* magnitude,
                                  float* phase) {
  return run_magphase(engine, gx, gy, count, norm, range, magnitude, phase);
}

phasor_status phasor_magphase_s16(phasor_engine* engine, const int16_t* gx, const int16_t* gy, size_t count,
                                  phasor_norm norm, phasor_phase_range range, int16_t* magnitude,
                                  uint8_t* phase) {
  return run_magphase(engine, gx, gy, count, norm, range, magnitude, phase);
}

phasor_status phasor_magphase_s32(phasor_engine* engine, const int32_t* gx, const int32_t* gy, size_t count,
                                  phasor_norm norm, phasor_phase_range range, int32_t* magnitude,
                                  uint8_t* phase) {
  return run_magphase(engine, gx, gy, count, norm, range, magnitude, phase);
}

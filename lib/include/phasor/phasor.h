/* The C interface: FFT plans and the three operators. It is C99, and its ABI is kept from release to release.
 *
 * A call that can fail returns a status, and phasor_last_error() then says why. Arrays are the caller's, and
 * need only the alignment of their type. A complex value is a real part followed by an imaginary part, as in
 * C99. A destroy function accepts NULL, and handles may be destroyed in any order.
 */
#ifndef PHASOR_PHASOR_H
#define PHASOR_PHASOR_H

#include <stddef.h>
#include <stdint.h>

#include "phasor/version.h"

#if defined(_WIN32) && defined(PHASOR_EXPORTS)
#define PHASOR_API __declspec(dllexport)
#else
#define PHASOR_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library that is running, such as "1.2.0". The macros PHASOR_VERSION_* give that of this
 * header. */
PHASOR_API const char* phasor_version(void);

/* The enumerations are ints, so that their size does not depend on the compiler's flags. */
typedef int phasor_status;
enum {
  PHASOR_OK = 0,
  PHASOR_ERROR_USAGE = 1,   /* an argument is wrong, whatever the data */
  PHASOR_ERROR_INPUT = 2,   /* the data is unfit for the operation */
  PHASOR_ERROR_MEMORY = 3,  /* the job does not fit in memory */
  PHASOR_ERROR_BACKEND = 4, /* the back end is missing or cannot do the job */
  PHASOR_ERROR_OTHER = 5
};

/* Why this thread's last failed call failed. The text lasts until its next failure. */
PHASOR_API const char* phasor_last_error(void);

typedef int phasor_type;
enum {
  PHASOR_INT16 = 1,
  PHASOR_INT32 = 2,
  PHASOR_FLOAT32 = 3,
  PHASOR_FLOAT64 = 4,
  PHASOR_COMPLEX64 = 5,
  PHASOR_COMPLEX128 = 6
};

/* ---- Engines ---- */

/* A back end, its tables and its threads. Threads may share an engine to make and run plans, but run its
 * operators one at a time. */
typedef struct phasor_engine phasor_engine;

/* `backend` is "simd", "kissfft" or "opencl", and `device` is an index or part of a name. NULL takes the best
 * one on the CPU. 0 threads uses every core. Results do not depend on the threads. */
PHASOR_API phasor_status phasor_engine_create(const char* backend, const char* device, unsigned threads,
                                              phasor_engine** engine);
PHASOR_API void phasor_engine_destroy(phasor_engine* engine);

/* ---- FFT plans ---- */

/* A transform of one shape. Threads may share it. On the CPU, running it allocates only when more threads are
 * in it than ever before. */
typedef struct phasor_fft phasor_fft;

/* Plans a transform over all `rank` axes of a row-major array. `samples` is a float or complex type, and the
 * bins are complex values of the same precision. For real samples, the last axis has n / 2 + 1 bins. */
PHASOR_API phasor_status phasor_fft_create(phasor_engine* engine, phasor_type samples, size_t rank,
                                           const size_t* shape, phasor_fft** plan);

/* The same over `axis_count` of the axes; the others make up a batch. For real samples, the axis that is
 * named last is halved. There are `rank` strides, in samples and in bins, which may be negative. NULL strides
 * are row-major. */
PHASOR_API phasor_status phasor_fft_create_strided(phasor_engine* engine, phasor_type samples, size_t rank,
                                                   const size_t* shape, size_t axis_count, const size_t* axes,
                                                   const ptrdiff_t* sample_strides,
                                                   const ptrdiff_t* bin_strides, phasor_fft** plan);
PHASOR_API void phasor_fft_destroy(phasor_fft* plan);

/* The bins of the whole array, or 0 for NULL. */
PHASOR_API size_t phasor_fft_bin_count(const phasor_fft* plan);

/* The sums with exp(-2 pi i ...) and exp(+2 pi i ...), times `scale`. To undo a forward transform, scale by
 * one over the product of the transformed lengths. Each pointer is to the element at index 0. The arrays lie
 * apart, or are the same; a real transform in place needs rows that are padded to the size of their bins. */
PHASOR_API phasor_status phasor_fft_forward(const phasor_fft* plan, const void* samples, void* bins,
                                            double scale);
PHASOR_API phasor_status phasor_fft_inverse(const phasor_fft* plan, const void* bins, void* samples,
                                            double scale);

/* ---- TensorFlow Lite's RFFT2D ---- */

/* Crops or zero-pads each plane of `input`, [batch, height, width], to the FFT's lengths, and transforms it.
 * A length of 0 keeps the input's. `bins` receives [batch, fft_height, fft_width / 2 + 1] complex values.
 * NaN, infinity and overflow are PHASOR_ERROR_INPUT. */
PHASOR_API phasor_status phasor_rfft2d(phasor_engine* engine, const float* input, size_t batch, size_t height,
                                       size_t width, size_t fft_height, size_t fft_width, float* bins);

/* ---- TFLite Micro's Delay ---- */

/* A delay line for each channel, which starts with zeros. It allocates only when it is made. Use it from one
 * thread at a time. */
typedef struct phasor_delay phasor_delay;

PHASOR_API phasor_status phasor_delay_create(phasor_type type, size_t channels, size_t delay_length,
                                             phasor_delay** delay);
PHASOR_API void phasor_delay_destroy(phasor_delay* delay);

/* Delays a block of [channels, frames], as TFLite Micro lays it out. `output` may be `input`. */
PHASOR_API phasor_status phasor_delay_process(phasor_delay* delay, const void* input, void* output,
                                              size_t frames);
/* The same for [frames, channels], as an audio callback has it. */
PHASOR_API phasor_status phasor_delay_process_interleaved(phasor_delay* delay, const void* input,
                                                          void* output, size_t frames);
/* Fills the lines with zeros again. */
PHASOR_API phasor_status phasor_delay_reset(phasor_delay* delay);

/* ---- Arm Compute Library's magnitude and phase ---- */

typedef int phasor_norm;
enum { PHASOR_NORM_L1 = 1, PHASOR_NORM_L2 = 2 };

typedef int phasor_phase_range;
enum {
  PHASOR_PHASE_SIGNED = 1,  /* a whole turn: [0, 360) degrees, or 256ths of a turn for integers */
  PHASOR_PHASE_UNSIGNED = 2 /* half a turn: [0, 180) degrees, or whole degrees for integers */
};

/* Each array has `count` values, and none overlaps another. An output that is NULL is not computed. An
 * integer magnitude saturates. On the CPU, nothing is allocated once the engine's threads have started. */
PHASOR_API phasor_status phasor_magphase_f32(phasor_engine* engine, const float* gx, const float* gy,
                                             size_t count, phasor_norm norm, phasor_phase_range range,
                                             float* magnitude, float* phase);
PHASOR_API phasor_status phasor_magphase_s16(phasor_engine* engine, const int16_t* gx, const int16_t* gy,
                                             size_t count, phasor_norm norm, phasor_phase_range range,
                                             int16_t* magnitude, uint8_t* phase);
PHASOR_API phasor_status phasor_magphase_s32(phasor_engine* engine, const int32_t* gx, const int32_t* gy,
                                             size_t count, phasor_norm norm, phasor_phase_range range,
                                             int32_t* magnitude, uint8_t* phase);

#ifdef __cplusplus
}
#endif

#endif

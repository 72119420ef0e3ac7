// The C interface, compiled as C99, against naive formulas and values worked out from the definitions.
#include <complex.h>
#include <math.h>
#include <phasor/phasor.h>
#include <stdio.h>
#include <string.h>

static int failures = 0;

static void check(int holds, const char* claim, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s (the last error: %s)\n", line, claim, phasor_last_error());
  ++failures;
}
#define CHECK(claim) check(claim, #claim, __LINE__)
#define OK(call) CHECK((call) == PHASOR_OK)
#define FAILS(call, status, mention) CHECK((call) == (status) && strstr(phasor_last_error(), mention) != NULL)

enum { HEIGHT = 6, WIDTH = 10, BINS = WIDTH / 2 + 1 };
static const size_t plane[] = {HEIGHT, WIDTH};

static float pixel(int y, int x) { return (float)((y * 37 + x * x * 11) % 23 - 9); }

static double complex turn(int steps, int length) { return cexp(-2 * acos(-1) * I * steps / length); }

// Of the picture, cropped or padded to this size.
static double complex naive_bin(int k, int l, int height, int width) {
  double complex sum = 0;
  for (int y = 0; y < height && y < HEIGHT; ++y) {
    for (int x = 0; x < width && x < WIDTH; ++x)
      sum += pixel(y, x) * turn(k * y, height) * turn(l * x, width);
  }
  return sum;
}

static void real_plan_in_place(phasor_engine* engine) {
  const size_t axes[] = {0, 1};
  const ptrdiff_t padded[] = {2 * BINS, 1};
  float values[HEIGHT][2 * BINS] = {{0}};
  for (int i = 0; i < HEIGHT * WIDTH; ++i) values[i / WIDTH][i % WIDTH] = pixel(i / WIDTH, i % WIDTH);
  phasor_fft* plan;
  OK(phasor_fft_create_strided(engine, PHASOR_FLOAT32, 2, plane, 2, axes, padded, NULL, &plan));
  CHECK(phasor_fft_bin_count(plan) == (size_t)HEIGHT * BINS);
  OK(phasor_fft_forward(plan, values, values, 1));
  for (int k = 0; k < HEIGHT; ++k) {
    for (int l = 0; l < BINS; ++l)
      CHECK(cabs(values[k][2 * l] + I * values[k][2 * l + 1] - naive_bin(k, l, HEIGHT, WIDTH)) < 1e-4);
  }
  OK(phasor_fft_inverse(plan, values, values, 1.0 / (HEIGHT * WIDTH)));
  for (int i = 0; i < HEIGHT * WIDTH; ++i)
    CHECK(fabs(values[i / WIDTH][i % WIDTH] - pixel(i / WIDTH, i % WIDTH)) < 1e-5);
  phasor_fft_destroy(plan);
}

static void complex_columns_stored_upside_down(phasor_engine* engine) {
  const size_t axis = 0;
  const ptrdiff_t upward[] = {-WIDTH, 1};
  double complex samples[HEIGHT][WIDTH];
  double complex bins[HEIGHT][WIDTH];
  for (int i = 0; i < HEIGHT * WIDTH; ++i)
    samples[HEIGHT - 1 - i / WIDTH][i % WIDTH] = I * pixel(i / WIDTH, i % WIDTH);
  phasor_fft* plan;
  OK(phasor_fft_create_strided(engine, PHASOR_COMPLEX128, 2, plane, 1, &axis, upward, NULL, &plan));
  OK(phasor_fft_forward(plan, samples[HEIGHT - 1], bins, 0.5));
  for (int k = 0; k < HEIGHT; ++k) CHECK(cabs(bins[k][0] - 0.5 * I * naive_bin(k, 0, HEIGHT, 1)) < 1e-12);
  phasor_fft_destroy(plan);
}

static void rfft2d_crops_and_pads(phasor_engine* engine) {
  float input[2][HEIGHT][WIDTH];
  float complex bins[2][8][3];
  for (int i = 0; i < HEIGHT * WIDTH; ++i) {
    input[0][i / WIDTH][i % WIDTH] = 0;
    input[1][i / WIDTH][i % WIDTH] = pixel(i / WIDTH, i % WIDTH);
  }
  OK(phasor_rfft2d(engine, (float*)input, 2, HEIGHT, WIDTH, 8, 4, (float*)bins));
  for (int i = 0; i < 8 * 3; ++i)
    CHECK(bins[0][i / 3][i % 3] == 0 && cabs(bins[1][i / 3][i % 3] - naive_bin(i / 3, i % 3, 8, 4)) < 1e-4);
  input[1][2][3] = NAN;
  FAILS(phasor_rfft2d(engine, (float*)input, 2, HEIGHT, WIDTH, 8, 4, (float*)bins), PHASOR_ERROR_INPUT,
        "NaN");
}

static void magnitude_and_phase(phasor_engine* engine) {
  const int16_t x[] = {3, -32768, 0};
  const int16_t y[] = {4, -32768, -2};
  int16_t magnitude[3];
  uint8_t phase[3];
  OK(phasor_magphase_s16(engine, x, y, 3, PHASOR_NORM_L2, PHASOR_PHASE_SIGNED, magnitude, phase));
  CHECK(memcmp(magnitude, (int16_t[]){5, 32767, 2}, sizeof magnitude) == 0);
  CHECK(memcmp(phase, (uint8_t[]){38, 160, 192}, sizeof phase) == 0);

  const int32_t large = -100000;
  int32_t sum;
  OK(phasor_magphase_s32(engine, &large, &large, 1, PHASOR_NORM_L1, PHASOR_PHASE_SIGNED, &sum, NULL));
  CHECK(sum == 200000);

  const float minus_one = -1;
  float degrees;
  OK(phasor_magphase_f32(engine, &minus_one, &minus_one, 1, PHASOR_NORM_L2, PHASOR_PHASE_UNSIGNED, NULL,
                         &degrees));
  CHECK(fabs(degrees - 45) < 1e-3);
  FAILS(phasor_magphase_s16(engine, x, y, 3, 0, PHASOR_PHASE_SIGNED, magnitude, phase), PHASOR_ERROR_USAGE,
        "norm");
  FAILS(phasor_magphase_s16(engine, x, NULL, 3, PHASOR_NORM_L1, PHASOR_PHASE_SIGNED, magnitude, phase),
        PHASOR_ERROR_USAGE, "gy");
}

static void delay_keeps_its_state(void) {
  const int16_t rows[] = {1, 2, 3, 4, 5, 6};
  int16_t out[6];
  phasor_delay* delay;
  OK(phasor_delay_create(PHASOR_INT16, 2, 2, &delay));
  OK(phasor_delay_process(delay, rows, out, 3));
  CHECK(memcmp(out, (int16_t[]){0, 0, 1, 0, 0, 4}, sizeof out) == 0);
  OK(phasor_delay_process_interleaved(delay, rows, out, 3));
  CHECK(memcmp(out, (int16_t[]){2, 5, 3, 6, 1, 2}, sizeof out) == 0);
  OK(phasor_delay_reset(delay));
  OK(phasor_delay_process(delay, out, out, 1));
  CHECK(out[0] == 0 && out[1] == 0);
  OK(phasor_delay_process(delay, NULL, NULL, 0));
  FAILS(phasor_delay_process(delay, rows, out, (size_t)-1), PHASOR_ERROR_USAGE, "frames");
  phasor_delay_destroy(delay);
}

static void a_plan_outlives_its_engine(void) {
  const size_t length = 2;
  const double samples[] = {3, 1};
  double bins[4];
  phasor_engine* engine;
  phasor_fft* plan;
  OK(phasor_engine_create(NULL, NULL, 2, &engine));
  OK(phasor_fft_create(engine, PHASOR_FLOAT64, 1, &length, &plan));
  phasor_engine_destroy(engine);
  OK(phasor_fft_forward(plan, samples, bins, 1));
  CHECK(bins[0] == 4 && bins[2] == 2);
  FAILS(phasor_fft_inverse(plan, bins, NULL, 1), PHASOR_ERROR_USAGE, "samples");
  phasor_fft_destroy(plan);
}

static void careless_calls_fail(phasor_engine* engine) {
  const size_t zero = 0;
  const size_t huge = (size_t)1 << 50;
  phasor_engine* other = engine;
  phasor_fft* plan;
  phasor_delay* delay;
  FAILS(phasor_engine_create("none", NULL, 1, &other), PHASOR_ERROR_USAGE, "kissfft");
  CHECK(other == NULL);
  FAILS(phasor_engine_create("kissfft", "none", 1, &other), PHASOR_ERROR_BACKEND, "no device");
  FAILS(phasor_engine_create(NULL, NULL, 1, NULL), PHASOR_ERROR_USAGE, "NULL");
  FAILS(phasor_fft_create(NULL, PHASOR_FLOAT32, 2, plane, &plan), PHASOR_ERROR_USAGE, "engine");
  FAILS(phasor_fft_create(engine, PHASOR_INT16, 2, plane, &plan), PHASOR_ERROR_USAGE, "float");
  CHECK(phasor_fft_create(engine, PHASOR_FLOAT32, 1, &zero, &plan) == PHASOR_ERROR_USAGE);
  CHECK(phasor_fft_create(engine, PHASOR_FLOAT32, 0, plane, &plan) == PHASOR_ERROR_USAGE);
  CHECK(phasor_fft_create(engine, PHASOR_FLOAT32, 1, &huge, &plan) == PHASOR_ERROR_MEMORY);
  CHECK(phasor_fft_create_strided(engine, PHASOR_FLOAT32, 2, plane, 1, plane, NULL, NULL, &plan) ==
        PHASOR_ERROR_USAGE);
  FAILS(phasor_fft_forward(plan, NULL, NULL, 1), PHASOR_ERROR_USAGE, "plan");
  FAILS(phasor_delay_create(PHASOR_INT16, 0, 1, &delay), PHASOR_ERROR_USAGE, "channel");
  CHECK(phasor_delay_create(PHASOR_INT16, huge, 1, &delay) == PHASOR_ERROR_MEMORY);
  CHECK(phasor_delay_create(PHASOR_INT16, 1, (size_t)-1, &delay) == PHASOR_ERROR_MEMORY);
  phasor_fft_destroy(NULL);
  phasor_delay_destroy(NULL);
  phasor_engine_destroy(NULL);
}

int main(void) {
  char version[32];
  sprintf(version, "%d.%d.%d", PHASOR_VERSION_MAJOR, PHASOR_VERSION_MINOR, PHASOR_VERSION_PATCH);
  CHECK(strcmp(phasor_version(), version) == 0);

  const char* backends[] = {NULL, "kissfft"};
  for (int i = 0; i < 2; ++i) {
    phasor_engine* engine;
    OK(phasor_engine_create(backends[i], NULL, 0, &engine));
    real_plan_in_place(engine);
    complex_columns_stored_upside_down(engine);
    rfft2d_crops_and_pads(engine);
    magnitude_and_phase(engine);
    careless_calls_fail(engine);
    phasor_engine_destroy(engine);
  }
  delay_keeps_its_state();
  a_plan_outlives_its_engine();
  printf("%d checks failed\n", failures);
  return failures > 0;
}

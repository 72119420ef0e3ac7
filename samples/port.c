/* A fixed-point port of the three operators, with one planted fault in each. docs/porting.md finds them. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "input.h"

enum { HEIGHT = INPUT_DIM0, WIDTH = INPUT_DIM1, DELAY = 3 };

/* Q15 twiddles, and a result that is scaled by 2^-7. The fault: the angle's sign is that of the inverse. */
static void print_rfft2d(void) {
  for (int row = 0; row < HEIGHT; ++row) {
    for (int column = 0; column <= WIDTH / 2; ++column) {
      int64_t re = 0, im = 0;
      for (int y = 0; y < HEIGHT; ++y) {
        for (int x = 0; x < WIDTH; ++x) {
          const double angle = 6.283185307179586 * ((double)row * y / HEIGHT + (double)column * x / WIDTH);
          re += input[y * WIDTH + x] * lround(32767 * cos(angle));
          im += input[y * WIDTH + x] * lround(32767 * sin(angle));
        }
      }
      printf("bin[%d][%d] = %d, %d\n", row, column, (int)(re / (1 << 22)), (int)(im / (1 << 22)));
    }
  }
}

/* The fault: the ring is written before it is read. */
static void print_delay(void) {
  for (int y = 0; y < HEIGHT; ++y) {
    int16_t ring[DELAY] = {0};
    printf("%04x:", y * WIDTH);
    for (int x = 0; x < WIDTH; ++x) {
      ring[x % DELAY] = input[y * WIDTH + x];
      printf(" %04x", (unsigned)(uint16_t)ring[(x + 1) % DELAY]);
    }
    printf("\n");
  }
}

/* Of the vector (input, input). The fault: the sum is narrowed, and not saturated. */
static void print_magnitude(void) {
  for (int i = 0; i < INPUT_LENGTH; ++i) {
    const int32_t size = input[i] < 0 ? -input[i] : input[i];
    printf("%d\n", (int16_t)(size + size));
  }
}

int main(int count, char** words) {
  const char* test = count > 1 ? words[1] : "";
  printf("self-test of %s starts\n", test);
  if (strcmp(test, "rfft2d") == 0) print_rfft2d();
  if (strcmp(test, "delay") == 0) print_delay();
  if (strcmp(test, "magnitude") == 0) print_magnitude();
  printf("done\n");
  return 0;
}

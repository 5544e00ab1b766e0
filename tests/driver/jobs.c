// jobs OPERATION PACE TOGETHER: runs each line of hexadecimal operands, as one batch or one by one, in a turn.
// Prints each result, and then the status, the turn's cost, and all the cycles that the fabric has run.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "montsweep.h"

void montsweep_board_set_pace(void* board, uint32_t cycles);
uint64_t montsweep_board_cycles(void* board);

enum { MOST = 64 };
static montsweep_product products[MOST];
static montsweep_power powers[MOST];
static montsweep_private privates[MOST];
static montsweep_multiple multiples[MOST];
static montsweep_curve curves[MOST];

static montsweep_number next(void) {
  static char text[2048];
  montsweep_number x = {{0}};
  if (scanf("%2047s", text) != 1) exit(2);
  for (size_t k = 0, size = strlen(text); k < size; k++)
    x.word[k / 8] |= (uint32_t)strtoul((char[]){text[size - 1 - k], 0}, NULL, 16) << k % 8 * 4;
  return x;
}

static void show(const montsweep_number* x) {
  for (int k = MONTSWEEP_NUMBER_WORDS; k--;) printf("%08x", x->word[k]);
  putchar(' ');
}

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  const bool is_product = !strcmp(argv[1], "montmul"), is_power = !strcmp(argv[1], "modexp");
  const bool is_private = !strcmp(argv[1], "rsa_private");
  const size_t count = next().word[0], step = atoi(argv[3]) ? count : 1;
  for (size_t i = 0; i < count; i++) {
    if (is_product) {
      products[i].a = next(), products[i].b = next(), products[i].n = next();
    } else if (is_power) {
      powers[i].x = next(), powers[i].e = next(), powers[i].n = next(), powers[i].is_public = next().word[0];
    } else if (is_private) {
      privates[i].x = next(), privates[i].d = next(), privates[i].p = next(), privates[i].q = next();
      privates[i].e = next();
    } else {
      multiples[i].scalar = next(), multiples[i].x = next(), multiples[i].y = next(), multiples[i].curve = &curves[i];
      curves[i].bits = next().word[0], curves[i].modulus = next(), curves[i].a = next(), curves[i].b = next();
    }
  }
  montsweep_device device;
  montsweep_cost cost;
  montsweep_open(&device, &montsweep_overlay);
  if (montsweep_begin(&device) == MONTSWEEP_OK) montsweep_board_set_pace(device.board, atoi(argv[2]));
  for (size_t i = 0; i < count; i += step) {
    is_product   ? montsweep_montmul(&device, products + i, step)
    : is_power   ? montsweep_modexp(&device, powers + i, step)
    : is_private ? montsweep_rsa_private(&device, privates + i, step)
                 : montsweep_scalar_mul(&device, multiples + i, step);
  }
  const montsweep_status status = montsweep_end(&device, &cost);
  for (size_t i = 0; i < count; i++, putchar('\n')) {
    if (is_product || is_power || is_private)
      show(is_product ? &products[i].result : is_power ? &powers[i].result : &privates[i].result);
    else if (!multiples[i].is_infinity)
      show(&multiples[i].result_x), show(&multiples[i].result_y);
  }
  printf("%x %llx %llx %llx %llx\n", status, (unsigned long long)cost.calls, (unsigned long long)cost.cycles,
         (unsigned long long)cost.bus_words,
         device.board ? (unsigned long long)montsweep_board_cycles(device.board) : 0);
  montsweep_close(&device);
  return 0;
}

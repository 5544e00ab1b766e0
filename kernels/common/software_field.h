// GF(2^m) in C, for a 32-bit processor alone. The methods are those of Hankerson, Menezes and Vanstone, "Guide to
// Elliptic Curve Cryptography", section 2.3. The tables are indexed by the operands, so the time may depend on them.
#ifndef SOFTWARE_FIELD_H
#define SOFTWARE_FIELD_H

#include "firmware.h"

enum { M = KNOB_OPERAND_BITS, N = (M + 31) / 32 };

#define UNROLLED _Pragma("GCC unroll 16")
#define EACH_WORD(k) UNROLLED for (int k = 0; k < N; k++)

// c += word * x^at. Where `at` is below 0, the word has no bit that would be lost.
MONTSWEEP_INLINE void add_at(uint32_t* c, uint32_t word, int at) {
  if (at >= 0) c[at / 32] ^= word << at % 32;
  if (at < 0) c[0] ^= word >> -at;
  if (at >= 0 && at % 32) c[at / 32 + 1] ^= word >> (32 - at % 32);
}

// Each word from x^m up is added again at each lower term of the polynomial.
MONTSWEEP_INLINE void reduce(uint32_t c[2 * N]) {
  UNROLLED for (int k = (2 * M - 2) / 32; k >= N - 1; k--) {
    const uint32_t high = k >= N ? c[k] : c[k] >> M % 32 << M % 32;
    const int at = 32 * k - M;
    c[k] ^= high;
    add_at(c, high, at), add_at(c, high, at + (M == 163 ? 7 : M == 193 ? 15 : 74));
    if (M == 163) add_at(c, high, at + 6), add_at(c, high, at + 3);
  }
}

// The comb of Lopez and Dahab, on four bits of each word of a at a time. The sum stays in registers.
static void software_multiply(uint32_t* result, const uint32_t* a, const uint32_t* b) {
  _Static_assert(M + 3 <= 32 * N, "a multiple of b fits an element's words");
  uint32_t multiples[16][8], c[2 * N];
  uint32_t below = 0;
  EACH_WORD(k) {
    uint32_t column[16] = {0};
    UNROLLED for (int bit = 0; bit < 4; bit++) {
      const uint32_t shifted = b[k] << bit | (bit ? below >> (32 - bit) : 0);
      UNROLLED for (int u = 0; u < 1 << bit; u++) column[u + (1 << bit)] = column[u] ^ shifted;
    }
    below = b[k];
    UNROLLED for (int u = 0; u < 16; u++) multiples[u][k] = column[u];
    c[k] = c[N + k] = 0;
  }
#pragma GCC unroll 1
  for (int at = 28;; at -= 4) {
    EACH_WORD(j) {
      const uint32_t* row = multiples[((const volatile uint32_t*)a)[j] >> at & 15];
      EACH_WORD(k) c[j + k] ^= row[k];
      __asm__("" ::: "memory");  // Or clang loads all the rows first, and runs out of registers.
    }
    if (at == 0) break;
    UNROLLED for (int k = 2 * N - 1; k >= 0; k--) c[k] = c[k] << 4 | (k ? c[k - 1] >> 28 : 0);
  }
  reduce(c);
  EACH_WORD(k) result[k] = c[k];
}

// A square has the same bits, with a zero between each two.
#define SPREAD_2(x) x, x + 1, x + 4, x + 5
#define SPREAD_4(x) SPREAD_2(x), SPREAD_2(x + 16), SPREAD_2(x + 64), SPREAD_2(x + 80)
#define SPREAD_6(x) SPREAD_4(x), SPREAD_4(x + 256), SPREAD_4(x + 1024), SPREAD_4(x + 1280)
static const uint16_t spread[256] = {SPREAD_6(0), SPREAD_6(4096), SPREAD_6(16384), SPREAD_6(20480)};

static void software_square(uint32_t* result, const uint32_t* a, int times) {
  uint32_t c[2 * N];
  EACH_WORD(k) c[k] = a[k];
  while (times--) {
    UNROLLED for (int k = 2 * N - 1; k >= 0; k--) {
      const uint32_t half = 32 * k < 2 * M ? c[k / 2] >> k % 2 * 16 : 0;
      c[k] = spread[half & 255] | (uint32_t)spread[half >> 8 & 255] << 16;
    }
    reduce(c);
  }
  EACH_WORD(k) result[k] = c[k];
}

#endif

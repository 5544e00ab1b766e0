// A Montgomery product for firmware, on a row kernel or in software. The file that includes it defines ROWS, and
// MULTIPLIERS as the offsets of the kernel's words y. With words of other than 32 bits, it leaves all to driver.c.
#include "firmware.h"

#if KNOB_WORD_BITS == 32
enum { S = MONTSWEEP_RADIX_BITS / 32 };

// -1 / n mod 2^64, for odd n. Each of Newton's steps doubles the bits that are right, and n has three.
static uint64_t negative_inverse(uint64_t n) {
  uint64_t inverse = n;
  for (int right = 3; right < 32 * ROWS; right *= 2) inverse *= 2 - n * inverse;
  return -inverse;
}

// result = t mod n, for t < 2n.
static void reduce(uint32_t* result, const uint32_t t[S + 1], const uint32_t* n) {
  uint32_t borrow = 0;
  for (int j = 0; j < S; j++) {
    const uint64_t difference = (uint64_t)t[j] - n[j] - borrow;
    result[j] = difference, borrow = difference >> 63;
  }
  if (borrow > t[S])
    for (int j = 0; j < S; j++) result[j] = t[j];
}

#if KNOB_COUPLING_NONE
// Both rows in one pass, which loads and stores t once for the two.
void firmware(montsweep_device* device, montsweep_job* job) {
  const uint32_t *a = job->a.word, *n = job->n.word, n_prime = negative_inverse(n[0]);
  uint32_t t[S + 1] = {0};
  for (int i = 0; i < S; i++) {
    const uint32_t y = job->b.word[i];
    uint64_t product = (uint64_t)a[0] * y + t[0];
    const uint32_t m = (uint32_t)product * n_prime;
    uint64_t reduced = (uint64_t)n[0] * m + (uint32_t)product;
#pragma GCC unroll 8
    for (int j = 1; j < S; j++) {
      product = (uint64_t)a[j] * y + t[j] + (product >> 32);
      t[j - 1] = reduced = (uint64_t)n[j] * m + (uint32_t)product + (reduced >> 32);
    }
    const uint64_t top = t[S] + (product >> 32) + (reduced >> 32);
    t[S - 1] = top, t[S] = top >> 32;
  }
  reduce(job->result.word, t, n);
}

#else
MONTSWEEP_INLINE void add_rows(montsweep_device* device, const uint32_t* x, uint64_t y) {
  const uint32_t multipliers[ROWS] = {MULTIPLIERS};
  montsweep_write_words(device, MONTSWEEP_OFFSET_x, x, S);
  for (int k = 0; k < ROWS; k++) montsweep_store(device, multipliers[k], y >> 32 * k);
  montsweep_run(device);
}

// Moves t down by ROWS words inside the kernel's RAM. Each word passes through a register alone.
MONTSWEEP_INLINE void shift_down(montsweep_device* device) {
#pragma GCC unroll 8
  for (int first = 0; first <= S; first += 8) {
    uint32_t held[8];
    const int count = S + 1 - first < 8 ? S + 1 - first : 8;
    montsweep_read_words(device, MONTSWEEP_OFFSET_t + 4 * (first + ROWS), held, count);
    montsweep_write_words(device, MONTSWEEP_OFFSET_t + 4 * first, held, count);
  }
  for (int k = 1; k <= ROWS; k++) montsweep_store(device, MONTSWEEP_OFFSET_t + 4 * (S + k), 0);
}

MONTSWEEP_INLINE uint64_t lowest(const uint32_t* words) { return words[0] | (ROWS > 1 ? (uint64_t)words[1] << 32 : 0); }

void firmware(montsweep_device* device, montsweep_job* job) {
  const uint64_t n_prime = negative_inverse(lowest(job->n.word));
  uint32_t t[S + 1];
#pragma GCC unroll 64
  for (int j = 0; j <= S + ROWS; j++) montsweep_store(device, MONTSWEEP_OFFSET_t + 4 * j, 0);
  for (int i = 0; i < S; i += ROWS) {
    uint32_t low[ROWS];
    if (i) shift_down(device);
    add_rows(device, job->a.word, lowest(&job->b.word[i]));
    montsweep_read_words(device, MONTSWEEP_OFFSET_t, low, ROWS);
    add_rows(device, job->n.word, lowest(low) * n_prime);
  }
  montsweep_read_words(device, MONTSWEEP_OFFSET_t + 4 * ROWS, t, S + 1);
  reduce(job->result.word, t, job->n.word);
}
#endif

#elif KNOB_COUPLING_NONE
#error "software alone needs word_bits = 32"

#else
void firmware(montsweep_device* device, montsweep_job* job) {
  montsweep_product product = {job->a, job->b, job->n};
  montsweep_montmul(device, &product, 1);
  job->result = product.result;
}
#endif

// GF(2^m) for firmware: on field_unit.h, or in software where the coupling is "none". Both couplings run this one text.
// A result may be one of the operands.
#ifndef FIRMWARE_FIELD_H
#define FIRMWARE_FIELD_H

#include "software_field.h"

typedef uint32_t element[N];

__attribute__((noinline)) static void add(element result, const element a, const element b) {
  element sum;
  EACH_WORD(k) sum[k] = a[k] ^ b[k];
  EACH_WORD(k) result[k] = sum[k];
}

MONTSWEEP_INLINE void copy(element result, const element a) { EACH_WORD(k) result[k] = a[k]; }

MONTSWEEP_INLINE bool is_zero(const element a) {
  uint32_t any = 0;
  EACH_WORD(k) any |= a[k];
  return !any;
}

#if KNOB_COUPLING_NONE || KNOB_OFFLOAD_FIELD
// result = a * b, squared so many times.
__attribute__((noinline)) static void multiply(montsweep_device* device, element result, const element a,
                                               const element b, int squarings) {
#if KNOB_COUPLING_NONE
  software_multiply(result, a, b);
  if (squarings) software_square(result, result, squarings);
#else
  montsweep_write_words(device, MONTSWEEP_OFFSET_a, a, N);
  montsweep_write_words(device, MONTSWEEP_OFFSET_b, b, N);
  montsweep_store(device, MONTSWEEP_OFFSET_order, 2 * squarings + 1);
  montsweep_run(device);
  montsweep_read_words(device, MONTSWEEP_OFFSET_return, result, N);
#endif
}

__attribute__((noinline)) static void square(montsweep_device* device, element result, const element a, int times) {
#if KNOB_COUPLING_NONE
  software_square(result, a, times);
#else
  montsweep_write_words(device, MONTSWEEP_OFFSET_a, a, N);
  montsweep_store(device, MONTSWEEP_OFFSET_order, 2 * times);
  montsweep_run(device);
  montsweep_read_words(device, MONTSWEEP_OFFSET_return, result, N);
#endif
}

// result = d^(2^m - 2), which is 1 / d or 0, by Itoh and Tsujii's chain. The two must not be the same element.
// At the top of the loop result = d^(2^k - 1), where k is the bits of m - 1 from bit `at` up.
static void invert(montsweep_device* device, element result, const element d) {
  _Static_assert((M - 1) >> 7 == 1 && M % 2, "m - 1 is even, and has eight bits");
  element shifted;
  copy(result, d);
#pragma GCC unroll 1
  for (int at = 7; at > 0; at--) {
    const bool takes_bit = (M - 1) >> (at - 1) & 1;
    square(device, shifted, result, (M - 1) >> at);
    multiply(device, result, shifted, result, takes_bit || at == 1);
    if (takes_bit) multiply(device, result, result, d, 0);
  }
}

#else
// Runs a kernel that has the whole operation. Its `results` are x, y, and a number that is 0 at infinity.
MONTSWEEP_INLINE void finish(montsweep_device* device, montsweep_point* result) {
  element z;
  montsweep_run(device);
  montsweep_read_words(device, MONTSWEEP_OFFSET_results, result->x.word, N);
  montsweep_read_words(device, MONTSWEEP_OFFSET_results + MONTSWEEP_STRIDE_results, result->y.word, N);
  montsweep_read_words(device, MONTSWEEP_OFFSET_results + 2 * MONTSWEEP_STRIDE_results, z, N);
  result->is_infinity = is_zero(z);
}

MONTSWEEP_INLINE void give(montsweep_device* device, int index, const montsweep_number* value) {
  montsweep_write_words(device, MONTSWEEP_OFFSET_given + index * MONTSWEEP_STRIDE_given, value->word, N);
}
#endif

#endif

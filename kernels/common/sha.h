// What SHA-1 and SHA-256 share (FIPS 180-4). Word 0 of a state is its most significant.
#ifndef SHA_H
#define SHA_H

#include <ap_int.h>
#include <stdint.h>

const int kUnroll = KNOB_UNROLL;  // The rounds in each step.

inline uint32_t rotate_right(uint32_t x, int by) { return x >> by | x << (32 - by); }
inline uint32_t choose(uint32_t x, uint32_t y, uint32_t z) { return (x & y) ^ (~x & z); }
inline uint32_t majority(uint32_t x, uint32_t y, uint32_t z) { return (x & y) ^ (x & z) ^ (y & z); }

// The last 16 words of the message schedule.
struct Schedule {
  ap_uint<512> words = 0;
  uint32_t back(int rounds) const { return words >> 32 * (rounds - 1); }
  uint32_t push(uint32_t word) { return words = words << 32 | word; }
};

template <int Bits>
uint32_t word(ap_uint<Bits> state, int i) {
  return state >> (Bits - 32 - 32 * i);
}

template <int Bits>
ap_uint<Bits> add_words(ap_uint<Bits> a, ap_uint<Bits> b) {
  ap_uint<Bits> sum = 0;
  for (int i = 0; i < Bits / 32; i++) {
#pragma HLS unroll
    sum = sum << 32 | uint32_t(word(a, i) + word(b, i));
  }
  return sum;
}

#endif

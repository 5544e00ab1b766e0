// SHA-256's compression of one block into the state (FIPS 180-4, section 6.2.2).
#include "sha.h"

// The first 32 bits of the fractions of the cube roots of the first 64 primes.
const uint32_t kConstants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

inline uint32_t small_sigma(uint32_t x, int a, int b, int c) {
  return rotate_right(x, a) ^ rotate_right(x, b) ^ x >> c;
}
inline uint32_t big_sigma(uint32_t x, int a, int b, int c) {
  return rotate_right(x, a) ^ rotate_right(x, b) ^ rotate_right(x, c);
}

// Adds up any number of words with one carry chain. Before it, each three words become two with the same sum.
inline uint32_t sum(uint32_t x, uint32_t y) { return x + y; }
template <class... Rest>
uint32_t sum(uint32_t x, uint32_t y, uint32_t z, Rest... rest) {
  return sum(rest..., x ^ y ^ z, majority(x, y, z) << 1);
}

void sha256(const uint32_t block[16], ap_uint<256>& state) {
#pragma HLS array_partition variable = block cyclic factor = KNOB_UNROLL
  Schedule w;
  uint32_t a = word(state, 0), b = word(state, 1), c = word(state, 2), d = word(state, 3);
  uint32_t e = word(state, 4), f = word(state, 5), g = word(state, 6), h = word(state, 7);
rounds:
  for (int t = 0; t < 64; t++) {
#pragma HLS pipeline
#pragma HLS unroll factor = KNOB_UNROLL
    const uint32_t next =
        sum(w.back(7), w.back(16), small_sigma(w.back(15), 7, 18, 3), small_sigma(w.back(2), 17, 19, 10));
    const uint32_t given = kConstants[t] + w.push(t < 16 ? block[t % 16] : next), early = given + h;
    const uint32_t of_e = big_sigma(e, 6, 11, 25), chosen = choose(e, f, g);
    const uint32_t new_e = sum(early + d, of_e, chosen),
                   new_a = sum(early, of_e, chosen, big_sigma(a, 2, 13, 22), majority(a, b, c));
    h = g, g = f, f = e, e = new_e, d = c, c = b, b = a, a = new_a;
  }
  typedef ap_uint<32> W;
  state = add_words<256>(state, (W(a), W(b), W(c), W(d), W(e), W(f), W(g), W(h)));
}

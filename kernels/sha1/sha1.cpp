// SHA-1's compression of one block into the state (FIPS 180-4, section 6.1.2). SHA-1 has known collisions.
#include "sha.h"

void sha1(const uint32_t block[16], ap_uint<160>& state) {
#pragma HLS array_partition variable = block cyclic factor = KNOB_UNROLL
  Schedule w;
  uint32_t a = word(state, 0), b = word(state, 1), c = word(state, 2), d = word(state, 3), e = word(state, 4);
rounds:
  for (int t = 0; t < 80; t++) {
#pragma HLS pipeline
#pragma HLS unroll factor = KNOB_UNROLL
    const uint32_t next = rotate_right(w.back(3) ^ w.back(8) ^ w.back(14) ^ w.back(16), 31);
    const uint32_t constant = t < 20 ? 0x5a827999 : t < 40 ? 0x6ed9eba1 : t < 60 ? 0x8f1bbcdc : 0xca62c1d6;
    const uint32_t mixed = t < 20 ? choose(b, c, d) : t >= 40 && t < 60 ? majority(b, c, d) : b ^ c ^ d;
    const uint32_t sum = constant + w.push(t < 16 ? block[t % 16] : next) + e + mixed + rotate_right(a, 27);
    e = d, d = c, c = rotate_right(b, 2), b = a, a = sum;
  }
  typedef ap_uint<32> W;
  state = add_words<160>(state, (W(a), W(b), W(c), W(d), W(e)));
}

// Modular division by the binary extended Euclidean algorithm, which takes subtractions and shifts alone.
#ifndef DIVIDER_H
#define DIVIDER_H

#include "interleaved.h"

// a / b mod n in kSteps steps. Needs n odd, a, b < n, and b coprime to n; a b of 0 gives 0.
//
// Throughout, x = u * a / b and y = v * a / b (mod n), and v is odd. A step halves u, after taking the smaller of u and
// v from the larger if u is odd. So u and v lose a bit between them each time, until u is 0 and v is 1.
struct Divider {
  static const int kSteps = 2 * kBits;
  typedef ap_int<kBits + 1> Signed;
  typedef ap_int<kBits + 2> Double;
  Residue u, v;
  Signed x, y;  // Above -n and below n.

  void start(Residue a, Residue b, Residue n) { u = b, v = n, x = a, y = 0; }

  void step(Residue n) {
    const ap_uint<kBits + 1> u_less_v = u - v;  // The top bit is its sign.
    const bool odd = u[0], swaps = odd && u_less_v[kBits];
    const Residue even = swaps ? Residue(v - u) : odd ? Residue(u_less_v) : Residue(u);
    if (swaps) v = u;
    u = even >> 1;

    // n makes an odd difference even. Against the sign of `first`, it leaves it above -2n and below 2n. So this
    // addition need not wait for the subtraction's carry.
    const Signed first = swaps ? +y : +x, second = swaps ? +x : odd ? +y : Signed(0);
    const bool needs_n = x[0] != (odd && y[0]);
    const Double plus_n = n, minus_n = ~plus_n | 1;
    const Double sum = Double(first - second) + (!needs_n ? Double(0) : first[kBits] ? plus_n : minus_n);
    if (swaps) y = x;
    x = sum >> 1;
  }

  Residue quotient(Residue n) const { return y + (y[kBits] ? n : Residue(0)); }
};

#endif

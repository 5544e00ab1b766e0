// GF(2^m) in a polynomial basis, with the polynomials of SEC 2. Bit i of a number is its coefficient of x^i.
#ifndef BINARY_FIELD_H
#define BINARY_FIELD_H

#include <ap_int.h>

const int kBits = KNOB_OPERAND_BITS;
typedef ap_uint<kBits> Element;
typedef ap_uint<2 * kBits> Unreduced;

// Returns a polynomial that is congruent to a, and at least kBits - 74 bits shorter unless it is reduced already.
inline Unreduced fold(Unreduced a) {
  static_assert(kBits == 163 || kBits == 193 || kBits == 233, "this field needs its polynomial here");
  const Unreduced high = a >> kBits;
  const Unreduced middle = kBits == 163 ? high << 7 ^ high << 6 ^ high << 3 : high << (kBits == 193 ? 15 : 74);
  return Element(a) ^ high ^ middle;
}

inline Element reduce(Unreduced a) { return fold(fold(a)); }

inline Element square(Element a) {
  Unreduced spread = 0;
  for (int i = 0; i < kBits; i++) {
#pragma HLS unroll
    spread[2 * i] = a[i];
  }
  return reduce(spread);
}

// Returns a * b with no carries. One LUT adds up three partial products, and another adds up six of those sums.
template <int Long, int Short>
ap_uint<Long + Short> schoolbook(ap_uint<Long> a, ap_uint<Short> b) {
  typedef ap_uint<Long + Short + 18> Sum;
  const ap_uint<Short + 18> padded = b;
  Sum total = 0;
  for (int first = 0; first < Short; first += 18) {
#pragma HLS unroll
    Sum of_six = 0;
    for (int group = first; group < first + 18; group += 3) {
#pragma HLS unroll
      Sum of_three = 0;
      for (int i = group; i < group + 3; i++) {
#pragma HLS unroll
        of_three ^= padded[i] ? Sum(Sum(a) << i) : Sum(0);
      }
      of_six ^= of_three;
    }
    total ^= of_six;
  }
  return total;
}

#endif

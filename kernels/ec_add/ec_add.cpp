// The hardware of a point addition over GF(2^m): its field operations, or all of it.
#include "field_unit.h"

#if KNOB_OFFLOAD_FIELD
// `order` is 1 for a product, plus twice the number of squarings. It is not 0.
Element ec_add(Element a, Element b, ap_uint<9> order) { return field_unit(a, b, order[0], order >> 1); }

#else
// The slope is n / d, plus x1 for a tangent. With s = x1 + x2:
//   x3 = slope^2 + slope + s + a,  y3 = slope (x1 + x3) + x3 + y1
// Each turn of the loop squares `value` some times, and then multiplies it by one of these.
enum Factor { kItself, kDenominator, kNumerator, kRun };

// `given` is x1, y1, x2, y2 and a. `results` is x3, y3, and a number that is 0 if the sum is infinity.
void ec_add(const Element given[5], Element results[3]) {
  const Element x1 = given[0], y1 = given[1], s = x1 ^ given[2], t = y1 ^ given[3];
  const bool is_tangent = s == 0 && t == 0;
  const Element d = is_tangent ? x1 : s, n = is_tangent ? y1 : t;
  // Itoh and Tsujii's inversion: value = d^(2^k - 1), where k is the bits of m - 1 above `at`.
  Element value = d, x3 = 0;
  ap_uint<3> at = 7;
  Factor factor = kItself;
  static_assert((kBits - 1) >> 7 == 1, "m - 1 has eight bits");
turn:
  while (true) {
#pragma HLS loop_tripcount min = 9 max = 16
    const Element other = factor == kItself        ? value
                          : factor == kDenominator ? d
                          : factor == kNumerator   ? n
                                                   : Element(x1 ^ x3);
    const ap_uint<8> squarings = factor == kItself ? (kBits - 1) >> at : factor != kRun;
  square:
    for (ap_uint<8> i = 0; i < squarings; i++) {
#pragma HLS pipeline
#pragma HLS loop_tripcount min = 0 max = 116
      value = square(value);
    }
    Multiplier multiplier;
    multiplier.clear();
  multiply:
    for (int i = 0; i < Multiplier::kSteps; i++) {
#pragma HLS pipeline
      multiplier.step(value, other, i);
    }
    value = multiplier.product();
    if (factor == kRun) break;
    if (factor == kNumerator) {
      value ^= is_tangent ? x1 : Element(0);
      x3 = square(value) ^ value ^ s ^ given[4];
      factor = kRun;
    } else {
      const bool takes_bit = factor == kItself && (kBits - 1) >> --at & 1;
      factor = takes_bit ? kDenominator : at == 0 ? kNumerator : kItself;
    }
  }
  results[0] = x3, results[1] = value ^ x3 ^ y1, results[2] = d;
}
#endif

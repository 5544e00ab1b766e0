// The hardware of a scalar multiplication over GF(2^m): its field operations, or all of it.
#if KNOB_OFFLOAD_FIELD
#include "field_unit.h"

// `order` is 1 for a product, plus twice the number of squarings. It is not 0.
Element ec_multiply(Element a, Element b, ap_uint<9> order) { return field_unit(a, b, order[0], order >> 1); }

#else
#define KNOB_LATENCY 4
#include "binary_ladder.cpp"

void ec_multiply(const ap_uint<8> scalar[kScalarBits / 8 + 1], const Element given[3], Element results[3]) {
  binary_ladder(scalar, given, results);
}
#endif

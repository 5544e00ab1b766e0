// The field operations that a processor hands over: a product, and squares of it or of one operand.
#ifndef FIELD_UNIT_H
#define FIELD_UNIT_H

#include "binary_multipliers.h"

// Returns a * b, or a alone, squared so many times.
inline Element field_unit(Element a, Element b, bool multiplies, ap_uint<8> squarings) {
  const Step products = multiplies ? Multiplier::kSteps : 0;
  Multiplier multiplier;
  multiplier.clear();
  Element value = a;
  ap_uint<9> i = 0;
step:
  do {
#pragma HLS pipeline
#pragma HLS loop_tripcount min = 1 max = 255
    const bool is_product = i < products;
    multiplier.step(a, b, is_product ? Step(i) : Step(0));
    value = is_product ? multiplier.product() : square(value);
  } while (++i < products + squarings);
  return value;
}

#endif

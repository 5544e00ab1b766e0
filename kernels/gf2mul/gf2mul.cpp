// a * b in GF(2^m).
#include "binary_multipliers.h"

Element gf2mul(Element a, Element b) {
  Multiplier multiplier;
  multiplier.clear();
step:
  for (int i = 0; i < Multiplier::kSteps; i++) {
#pragma HLS pipeline
    multiplier.step(a, b, i);
  }
  return multiplier.product();
}

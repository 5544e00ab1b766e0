// One Montgomery product on whole operands: a*b/R mod n. Operands and result are below 2n * W^k, as orup.h explains.
#define MODULUS_BITS KNOB_OPERAND_BITS
#include "orup.h"

Value orup(Value a, Value b, Residue inverse) {
  Digit digits[kSteps];
#pragma HLS array_partition variable = digits complete
  for (int j = 0; j < kSteps; j++) {
#pragma HLS unroll
    digits[j] = j < kValueDigits ? Digit(b >> j * kDigitBits) : Digit(0);
  }

  Multiplier multiplier;
  multiplier.clear();
step:
  for (int i = 0; i < kSteps; i++) {
#pragma HLS pipeline
    multiplier.step(a, digits[i], inverse, true);
  }
  return multiplier.product();
}

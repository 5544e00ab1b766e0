// a * b mod n, one digit of b a cycle, with no Montgomery form and no DSP. Needs a, b < n.
#include "folding.h"

const int kDigitBits = KNOB_RADIX == 16 ? 4 : KNOB_RADIX == 8 ? 3 : KNOB_RADIX / 2;

Residue interleaved(Residue a, Residue b, Residue n) {
#if KNOB_CARRY_SAVE
  return folded_product<kDigitBits>(a, b, n);
#else
  typedef Interleaved<kDigitBits, KNOB_BOOTH, !KNOB_SERIAL> Multiplier;
  Multiplier multiplier;
  multiplier.start(a, b, n);
digit:
  for (int i = 0; i < Multiplier::kSteps; i++) {
#pragma HLS pipeline
    multiplier.step(n);
  }
  return multiplier.z;
#endif
}

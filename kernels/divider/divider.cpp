// a / b mod n, in two cycles for each bit. Needs n odd, a, b < n, and b coprime to n.
#include "divider.h"

Residue divider(Residue a, Residue b, Residue n) {
  Divider unit;
  unit.start(a, b, n);
halve:
  for (int i = 0; i < Divider::kSteps; i++) {
#pragma HLS pipeline
    unit.step(n);
  }
  return unit.quotient(n);
}

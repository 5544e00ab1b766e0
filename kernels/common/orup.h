// A Montgomery product in Orup's form, one digit of b a step, with every sum inside a DSP block. With W = 2^16,
//
//   t = t / W + a * b[i] * W + inverse * q[i - k]        q[i] = t mod W        inverse = W^-k mod n
//
// A low digit q that is dropped comes back k steps later, as q * W^-k, so no quotient has to be multiplied out.
// t is held in columns, which move down one place a step and take in a product wherever they pass a limb. A limb has
// 24 bits and a place 16, so the odd limbs need a second line of columns, 8 bits above the first.
//
// After s steps the result is a * b / W^(s - k - 1) mod n. If 2b is below that divisor and a < 2n * W^k, the result is
// below a / 2 + n * W^k < 2n * W^k too. So it is the next product's operand as it stands.
#ifndef ORUP_H
#define ORUP_H

#define AP_INT_MAX_W 4096  // AMD stops at 1024 bits unless told.
#include "carry_save.h"

constexpr int pieces(int total, int each) { return (total + each - 1) / each; }

const int kDigitBits = 16, kLimbBits = 24;
const int kModulusDigits = pieces(MODULUS_BITS, kDigitBits);  // The kernel defines MODULUS_BITS.
const int kDelay = KNOB_LOOKAHEAD + 1;                        // k
const int kValueDigits = kModulusDigits + kDelay + 1;
const int kSteps = kValueDigits + kDelay + 1;

typedef ap_uint<kDigitBits> Digit;
typedef ap_uint<kModulusDigits * kDigitBits> Residue;
typedef ap_uint<(kModulusDigits + kDelay) * kDigitBits + 1> Value;

struct Multiplier {
  static const int kLimbs = pieces(Value::width, kLimbBits), kPlaces = 3 * (kLimbs - 1) / 2 + 2;
  static_assert(kLimbs < 128, "a column passes one product for each limb, and has 7 bits to spare for them");
  typedef ap_uint<kLimbBits> Limb;
  typedef ap_uint<kLimbBits + kDigitBits + 7> Column;

  // t = carry + the sum of column[line][place] * 2^(16 * place + 8 * line).
  Column column[2][kPlaces];
  ap_uint<Column::width + 9 - kDigitBits> carry;
  Digit due[kDelay - 1];  // The digits that have been dropped and are still to come back, the oldest first.

  void clear() {
#pragma HLS inline
    for (int place = 0; place < kPlaces; place++) {
#pragma HLS unroll
      column[0][place] = column[1][place] = 0;
    }
    for (int k = 0; k < kDelay - 1; k++) {
#pragma HLS unroll
      due[k] = 0;
    }
    carry = 0;
  }

  // Returns the digit that it drops. Unless it `reduces`, those are the digits of a * b * W^2.
  Digit step(Value a, Digit b, Residue inverse, bool reduces) {
#pragma HLS inline
    const ap_uint<Column::width + 9> low = column[0][0] + (ap_uint<Column::width + 8>(column[1][0]) << 8) + carry;
    const Digit q = due[0];
    carry = low >> kDigitBits;
    for (int k = 0; k + 1 < kDelay - 1; k++) due[k] = due[k + 1];
    due[kDelay - 2] = reduces ? Digit(low) : Digit(0);

    for (int line = 0; line < 2; line++) {
      for (int place = 0; place + 1 < kPlaces; place++) column[line][place] = column[line][place + 1];
      column[line][kPlaces - 1] = 0;
    }
    for (int j = 0; j < kLimbs; j++) {
      column[j % 2][3 * j / 2 + 1] += limb(a, j) * b;
      column[j % 2][3 * j / 2] += limb(inverse, j) * q;
    }
    return low;
  }

  // The digits that are still due are the result's lowest, and t stands above them.
  Value product() const {
#pragma HLS inline
    typedef CarrySave<Value::width - (kDelay - 1) * kDigitBits> Upper;
    typedef Upper::Row Row;
    Row rows[6] = {0, 0, 0, 0, 0, carry};  // Columns three places apart do not overlap.
#pragma HLS array_partition variable = rows complete
    for (int k = 0; k < 2 * kPlaces; k++) {
#pragma HLS unroll
      if (8 * k < Row::width) rows[k % 6] |= Row(column[k % 2][k / 2]) << 8 * k;
    }
    const Upper upper = Upper::of(rows);
    Value result = Row(upper.sum + upper.carry);
    for (int k = kDelay - 2; k >= 0; k--) {
#pragma HLS unroll
      result = result << kDigitBits | due[k];
    }
    return result;
  }

  template <int Bits>
  static Limb limb(const ap_uint<Bits>& x, int j) {
#pragma HLS inline
    const int low = j * kLimbBits, high = low + kLimbBits < Bits ? low + kLimbBits : Bits;
    return low < Bits ? Limb(x.range(high - 1, low)) : Limb(0);
  }
};

#endif

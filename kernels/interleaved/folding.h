// Interleaved multiplication in carry-save form: no step adds or compares whole numbers. With r bits a digit,
//
//   z = (z mod 2^K) * 2^r + (z / 2^K) * fold + digit * a        K = kBits + 2        fold = 2^(K + r) mod n
//
// from the top digit of b down. The few bits that z has above K are folded back in place of a subtraction.
#ifndef FOLDING_H
#define FOLDING_H

#include "carry_save.h"
#include "interleaved.h"

// Returns (high * 2^Bits + low) mod n, for high < n, by long division.
template <int Bits>
Residue remainder(Residue high, ap_uint<Bits> low, Residue n) {
divide:
  for (int i = 0; i < Bits; i++) {
#pragma HLS pipeline
    high = reduce_once(ap_uint<kBits + 1>(high) << 1 | ap_uint<1>(low[Bits - 1]), n);
    low <<= 1;
  }
  return high;
}

// Returns a * b mod n. Needs the top bit of n set.
template <int DigitBits>
Residue folded_product(Residue a, Residue b, Residue n) {
  const int kLowBits = kBits + 2, kSteps = (kBits + DigitBits - 1) / DigitBits;
  // If excess <= 3 * 2^r, then z < 2 * 2^(K + r) + (3 + 1) * 2^r * 2^kBits = 3 * 2^(K + r): the next is no more.
  const int kExcessBits = DigitBits + 2, kRows = DigitBits + 2 + kExcessBits;
  typedef CarrySave<kLowBits + kExcessBits> Sum;
  typedef typename Sum::Row Row;

  const Residue fold = remainder<DigitBits + 4>(Residue(1) << (kBits - 2), 0, n);
  ap_uint<kSteps * DigitBits> digits = b;
  ap_uint<kLowBits> sum = 0, carry = 0;  // z = sum + carry + excess * 2^K
  ap_uint<kExcessBits> excess = 0;
digit:
  for (int i = 0; i < kSteps; i++) {
#pragma HLS pipeline
    const ap_uint<DigitBits> digit = digits >> (kSteps - 1) * DigitBits;
    digits <<= DigitBits;
    Row rows[kRows];
#pragma HLS array_partition variable = rows complete
    for (int k = 0; k < DigitBits; k++) rows[k] = digit[k] ? Row(Row(a) << k) : Row(0);
    rows[DigitBits] = Row(sum) << DigitBits;
    rows[DigitBits + 1] = Row(carry) << DigitBits;
    for (int k = 0; k < kExcessBits; k++) rows[DigitBits + 2 + k] = excess[k] ? Row(Row(fold) << k) : Row(0);
    const Sum z = Sum::of(rows);
    sum = z.sum, carry = z.carry;
    excess = (z.sum >> kLowBits) + (z.carry >> kLowBits);
  }

  const int kSpareBits = Row::width - (kBits - 1);
  const Row z = sum + (Row(excess) << kLowBits | carry);
  return remainder<kSpareBits>(z >> kSpareBits, z, n);
}

#endif

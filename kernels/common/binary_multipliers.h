// Two multipliers in GF(2^m). Each has clear(), then step(a, b, i) for i from 0 to kSteps - 1, and then product().
// Step 0 forgets what came before, so one product can follow another at once.
#ifndef BINARY_MULTIPLIERS_H
#define BINARY_MULTIPLIERS_H

#include "binary_field.h"

typedef ap_uint<8> Step;

// Horner's rule on the digits of b, from the top.
template <int DigitBits>
struct DigitSerial {
  static const int kSteps = (kBits + DigitBits - 1) / DigitBits;
  Element sum;

  void clear() { sum = 0; }

  void step(Element a, Element b, Step i) {
    ap_uint<DigitBits> digits[kSteps];
#pragma HLS array_partition variable = digits complete
    for (int k = 0; k < kSteps; k++) {
#pragma HLS unroll
      digits[k] = b >> (kSteps - 1 - k) * DigitBits;
    }
    const Unreduced before = i == 0 ? Element(0) : sum;
    sum = reduce(before << DigitBits ^ schoolbook(a, digits[i]));
  }

  Element product() const { return sum; }
};

// Karatsuba's rule without overlap (Fan, Sun, Gu and Lam, 2010) splits a polynomial into its even and odd terms:
//   (a0 + x a1)(b0 + x b1) = (1 + x) a0 b0 + x (a0 + a1)(b0 + b1) + (x + x^2) a1 b1
// So a polynomial is held as N words, of which word r has the coefficients of x^r, x^(r + N), x^(r + 2N) and so on.
const int kWords = 16, kWordBits = (kBits + kWords - 1) / kWords;
typedef ap_uint<kWordBits> Word;
typedef ap_uint<2 * kWordBits> LongWord;

// Word r of x^shift * a.
template <int N>
LongWord shifted(const LongWord (&a)[N], int shift, int r) {
  const int wraps = (shift - r + N - 1) / N;
  return a[r - shift + wraps * N] << wraps;
}

inline void karatsuba(const Word (&a)[1], const Word (&b)[1], LongWord (&c)[1]) { c[0] = schoolbook(a[0], b[0]); }

template <int N>
void karatsuba(const Word (&a)[N], const Word (&b)[N], LongWord (&c)[N]) {
  Word a0[N / 2], a1[N / 2], a01[N / 2], b0[N / 2], b1[N / 2], b01[N / 2];
  for (int r = 0; r < N / 2; r++) {
#pragma HLS unroll
    a0[r] = a[2 * r], a1[r] = a[2 * r + 1], a01[r] = a0[r] ^ a1[r];
    b0[r] = b[2 * r], b1[r] = b[2 * r + 1], b01[r] = b0[r] ^ b1[r];
  }
  LongWord even[N / 2], odd[N / 2], both[N / 2];
  karatsuba(a0, b0, even), karatsuba(a1, b1, odd), karatsuba(a01, b01, both);
  for (int r = 0; r < N / 2; r++) {
#pragma HLS unroll
    c[2 * r] = even[r] ^ shifted(odd, 1, r);
    c[2 * r + 1] = even[r] ^ odd[r] ^ both[r];
  }
}

// For each product of the rule: which parts of an operand add up to its factor, and what multiplies it. The rule is
// applied not at all, once, or twice.
const ap_uint<4> kParts[3][9] = {{1}, {1, 3, 2}, {1, 5, 4, 3, 15, 12, 2, 10, 8}};
const ap_uint<7> kWeights[3][9] = {{1}, {3, 2, 6}, {0x0F, 0x0C, 0x3C, 0x0A, 0x08, 0x28, 0x1E, 0x18, 0x78}};

// The outer levels of the rule take a step for each of their products.
template <int Steps>
struct Karatsuba {
  static_assert(Steps == 1 || Steps == 3 || Steps == 9, "each level has three products");
  static const int kSteps = Steps, kLevels = Steps / 3 - Steps / 9, kSplit = 1 << kLevels, kInner = kWords / kSplit;
  LongWord sum[kWords];

  void clear() {
    for (int r = 0; r < kWords; r++) {
#pragma HLS unroll
      sum[r] = 0;
    }
  }

  static void factor(Element a, ap_uint<4> parts, Word (&words)[kInner]) {
    for (int r = 0; r < kWords; r++) {
#pragma HLS unroll
      Word word = 0;
      for (int i = r; i < kBits; i += kWords) {
#pragma HLS unroll
        word[i / kWords] = a[i];
      }
      if (r % kSplit == 0) words[r / kSplit] = 0;
      words[r / kSplit] ^= parts[r % kSplit] ? word : Word(0);
    }
  }

  void step(Element a, Element b, Step i) {
    const ap_uint<4> parts = kParts[kLevels][Steps > 1 ? i : Step(0)];
    const ap_uint<7> weight = kWeights[kLevels][Steps > 1 ? i : Step(0)];
    Word left[kInner], right[kInner];
    LongWord inner[kInner];
    factor(a, parts, left), factor(b, parts, right);
    karatsuba(left, right, inner);
    for (int r = 0; r < kWords; r++) {
#pragma HLS unroll
      if (i == 0 || Steps == 1) sum[r] = 0;
      for (int term = r % kSplit; term < 2 * kSplit - 1; term += kSplit) {
#pragma HLS unroll
        sum[r] ^= weight[term] ? shifted(inner, term / kSplit, r / kSplit) : LongWord(0);
      }
    }
  }

  Element product() const {
    Unreduced whole = 0;
    for (int i = 0; i < 2 * kBits - 1; i++) {
#pragma HLS unroll
      whole[i] = sum[i % kWords][i / kWords];
    }
    return reduce(whole);
  }
};

#if KNOB_MULTIPLIER_KARATSUBA
typedef Karatsuba<KNOB_FOLD> Multiplier;
#else
typedef DigitSerial<KNOB_DIGIT_BITS> Multiplier;
#endif

#endif

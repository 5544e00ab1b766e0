// Sums of products modulo NIST's prime p = 2^256 - 2^224 + 2^192 + 2^96 - 1, one product a cycle.
#ifndef FIELD_H
#define FIELD_H

#include "carry_save.h"

const int kWords = 8, kWordBits = 32;
typedef ap_uint<256> Residue;
typedef ap_uint<257> Element;  // Below 2^256 + 2^233, and so below 2p.
typedef CarrySave<17 * kWordBits> Product;

// Row j is 2^(256 + 32j) mod p, as a small multiple of each power of 2^32.
const int kFold[9][kWords] = {
    {1, 0, 0, -1, 0, 0, -1, 1},  {1, 1, 0, -1, -1, 0, -1, 0}, {0, 1, 1, 0, -1, -1, 0, -1},
    {-1, 0, 1, 2, 0, -1, 0, -1}, {-1, -1, 0, 2, 2, 0, 0, -1}, {-1, -1, -1, 1, 2, 2, 1, -1},
    {-1, -1, -1, 0, 1, 2, 3, 0}, {0, -1, -1, -1, 0, 1, 2, 3}, {3, 0, -1, -4, -1, 0, -2, 5},
};
// The words of a multiple of p, each near 2^38.
const long long kOffset[kWords] = {
    (1LL << 38) - 64, (1LL << 38) - 64, (1LL << 38) - 64, (1LL << 38) + 0,
    (1LL << 38) - 64, (1LL << 38) - 64, (1LL << 38) + 0,  (1LL << 38) - 128,
};

// A DSP48E1 multiplies a limb of 24 bits by a digit of 16, or by the top digit's 17. Products of one weight add up
// along the DSPs' cascade, to under 2^44, so the sums of every sixth weight lie side by side in a row.
inline Product multiply(Element a, Element b) {
#pragma HLS inline
  const int kLimbs = 11, kDigits = 16;
  Product::Row rows[6] = {0, 0, 0, 0, 0, 0};
#pragma HLS array_partition variable = rows complete
  for (int weight = 0; weight <= 3 * (kLimbs - 1) + 2 * (kDigits - 1); weight++) {  // In bytes.
#pragma HLS unroll
    ap_uint<44> sum = 0;
    for (int i = weight % 2; i < kLimbs; i += 2) {
#pragma HLS unroll
      const int j = (weight - 3 * i) / 2;
      if (j < 0 || j >= kDigits) continue;
      const ap_uint<24> limb = a >> 24 * i;
      const ap_uint<17> digit = ap_uint<17>(b >> 16 * j) & (j == kDigits - 1 ? 0x1ffff : 0xffff);
      sum += limb * digit;
    }
    rows[weight % 6] |= Product::Row(sum) << 8 * weight;
  }
  return Product::of(rows);
}

// Up to four products, as words that keep their own carries. A product moves a word by less than 2^36 either way, so
// from the offset it stays above 2^8 and below 2^40.
struct Sum {
  typedef ap_uint<40> Word;
  Word word[kWords];

  void clear() {
#pragma HLS inline
    for (int i = 0; i < kWords; i++) {
#pragma HLS unroll
      word[i] = kOffset[i];
    }
  }

  // A product that `starts` a sum replaces what was there.
  void add(const Product& product, bool starts) {
#pragma HLS inline
    for (int i = 0; i < kWords; i++) {
#pragma HLS unroll
      Word folded = word_of(product, i);
      for (int j = 0; j < 9; j++) {
#pragma HLS unroll
        folded += kFold[j][i] * word_of(product, kWords + j);
      }
      word[i] = (starts ? Word(kOffset[i]) : word[i]) + folded;
    }
  }

  // What the top word holds beyond 2^256 is folded once more.
  Element total() const {
#pragma HLS inline
    const ap_uint<8> excess = word[kWords - 1] >> kWordBits;
    Element low = 0, high = 0;
    for (int i = 0; i < kWords; i++) {
#pragma HLS unroll
      const Word own = i == kWords - 1 ? Word(ap_uint<kWordBits>(word[i])) : word[i];
      const Word folded = own + kFold[0][i] * excess;
      low |= Element(ap_uint<kWordBits>(folded)) << i * kWordBits;
      high |= Element(folded >> kWordBits) << (i + 1) * kWordBits;
    }
    return low + high;
  }

  static ap_uint<kWordBits + 1> word_of(const Product& product, int i) {
#pragma HLS inline
    return ap_uint<kWordBits>(product.sum >> i * kWordBits) + ap_uint<kWordBits>(product.carry >> i * kWordBits);
  }
};

inline Residue reduce(Element x) {
#pragma HLS inline
  const Element one = 1, p = (one << 256) - (one << 224) + (one << 192) + (one << 96) - 1;
  const Element less = x - p;
  return less[256] ? Residue(x) : Residue(less);
}

#endif

// y = x^e mod n, by fixed windows of e, on one wide multiplier. Every call makes as many products as any other, and
// nothing branches on an argument, so the cycles are always the same. Only an exponent that the caller says is public
// is taken bit by bit, and costs no more than its length.
#include "wide.h"

const int kWindowBits = KNOB_WINDOW;
const int kWindows = pieces(KNOB_OPERAND_BITS, kWindowBits);
const int kPowers = 1 << kWindowBits;
const int kProducts = kPowers + 1 + (kWindows - 1) * (kWindowBits + 1) + 1;

// The slots of the register file. Slot k < kPowers comes to hold x^k * R. At first, slot 1 has x and kResult has R^2.
const int kResult = kPowers, kOne = kPowers + 1, kSlots = kPowers + 2;
typedef ap_uint<kWindowBits + 1> Slot;
typedef ap_uint<kWindowBits> Window;
typedef ap_uint<13> Count;

// Walks through the products, each of which is file[target] = file[left] * file[right] / R.
struct Program {
  Slot left = kResult, right = kOne, target = 0;
  Count window = 0;
  ap_uint<3> squarings_due = 0, bit = 0;
  bool is_x_due = false;

  bool is_last() const { return target == kResult && right == kOne; }

  void advance(const Window e[kWindows], bool is_public, Count& bits_left) {
#pragma HLS inline
    if (target < (is_public ? 1 : kPowers - 1)) {  // The next power of x. The first is R^2 * x / R.
      left = target == 0 ? Slot(kResult) : target;
      right = 1;
      target++;
      return;
    }
    left = target == kResult ? kResult : 0;  // The result starts from x^0.
    target = kResult;
    const Window digit = e[window == kWindows ? Count(0) : window];
    right = is_public ? by_bits(digit, bits_left) : by_windows(digit);
  }

  // Each of these gives the next right factor. The last is kOne, which takes the result out of Montgomery form.
  Slot by_windows(Window digit) {
#pragma HLS inline
    if (window == kWindows) return kOne;
    if (squarings_due != 0) return squarings_due--, kResult;
    window++, squarings_due = kWindowBits;
    return digit;
  }

  Slot by_bits(Window digit, Count& bits_left) {
#pragma HLS inline
    if (is_x_due) return is_x_due = false, 1;
    if (bits_left == 0) return kOne;
    is_x_due = digit[kWindowBits - 1 - bit];
    bits_left--;
    if (++bit == kWindowBits) window++, bit = 0;
    return left;
  }
};

// Needs n odd, x < n, r_squared = R^2 mod n and n_prime = -1/n. The windows of e come most significant first.
// If public_bits is not 0, the exponent is public, and is only so many of e's first bits.
void modexp(const Limb x[kLimbs], const Window e[kWindows], const Limb n[kLimbs], const Limb r_squared[kLimbs],
            Low n_prime, Limb y[kLimbs], Count public_bits) {
#if KNOB_SHARING > 1
#pragma HLS allocation operation instances = mul limit = kMultipliers
#endif
  Limb file[kSlots][kLimbs], modulus[kLimbs], a[kLimbs], b[kLimbs], product[kLimbs];
#pragma HLS array_partition variable = file complete dim = 2
#pragma HLS array_partition variable = modulus complete
#pragma HLS array_partition variable = a complete
#pragma HLS array_partition variable = b complete
#pragma HLS array_partition variable = product complete

load_n:
  for (int j = 0; j < kLimbs; j++) {
#pragma HLS pipeline
    modulus[j] = n[j];
  }
load:
  for (int k = 0; k < 3; k++) {
  load_slot:
    for (int j = 0; j < kLimbs; j++) {
#pragma HLS pipeline
      file[k == 0 ? 1 : k == 1 ? kResult : kOne][j] = k == 0 ? x[j] : k == 1 ? r_squared[j] : Limb(j == 0);
    }
  }

  Program program;
  Count bits_left = public_bits;
  bool is_last;
products:
  do {
#pragma HLS loop_tripcount min = 4 max = kProducts
    for (int j = 0; j < kLimbs; j++) {
#pragma HLS unroll
      a[j] = file[program.left][j];
      b[j] = file[program.right][j];
    }
    multiply(a, b, modulus, n_prime, product);
    for (int j = 0; j < kLimbs; j++) {
#pragma HLS unroll
      file[program.target][j] = product[j];
    }
    is_last = program.is_last();
    program.advance(e, public_bits != 0, bits_left);
  } while (!is_last);

  // The last product is (a + q*n)/R with a < 2n and q < R, so at most n. Only n itself is left to reduce.
  bool is_n = true;
store:
  for (int j = 0; j < kLimbs; j++) {
#pragma HLS pipeline
    const Limb result = file[kResult][j];
    y[j] = result;
    is_n &= result == n[j];
  }
reduce:
  for (int j = 0; j < kLimbs; j++) {
#pragma HLS pipeline
    if (is_n) y[j] = 0;
  }
}

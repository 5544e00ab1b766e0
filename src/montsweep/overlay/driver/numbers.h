// Natural numbers, for the little that a kernel leaves to its host. Results wrap round at the size of a number.
// These are written to be short: they are neither fast nor constant in time.
#ifndef MONTSWEEP_NUMBERS_H
#define MONTSWEEP_NUMBERS_H

#include "montsweep.h"

typedef montsweep_number number;
enum { WORDS = MONTSWEEP_NUMBER_WORDS };

static inline number small(uint32_t value) { return (number){{value}}; }

static inline bool bit(const number* x, unsigned at) { return at < 32 * WORDS && x->word[at / 32] >> at % 32 & 1; }

static inline unsigned bit_length(const number* x) {
  unsigned length = 32 * WORDS;
  while (length && !x->word[(length - 1) / 32]) length -= 32;
  while (length && !bit(x, length - 1)) length--;
  return length;
}

// x += y or x -= y, in their lowest words. Returns the carry or the borrow.
static inline bool add_to(number* x, const number* y, bool subtracts, int words) {
  uint64_t sum = subtracts;
  for (int k = 0; k < words; k++, sum >>= 32)
    x->word[k] = sum += (uint64_t)x->word[k] + (y->word[k] ^ -(uint32_t)subtracts);
  return sum != subtracts;
}

static inline number add(number x, number y) { return add_to(&x, &y, false, WORDS), x; }
static inline number subtract(number x, number y) { return add_to(&x, &y, true, WORDS), x; }
static inline bool is_less(number x, number y) { return add_to(&x, &y, true, WORDS); }
static inline bool is_zero(number x) { return !bit_length(&x); }
static inline bool is_equal(number x, number y) { return is_zero(subtract(x, y)); }

// x * 2^by, rounded down.
static inline number shift(number x, int by) {
  number result;
  for (int k = 0; k < WORDS; k++) {
    const int low = 32 * k - by, rest = (low % 32 + 32) % 32, at = (low - rest) / 32;
    const uint64_t lower = at >= 0 && at < WORDS ? x.word[at] : 0,
                   upper = at >= -1 && at < WORDS - 1 ? x.word[at + 1] : 0;
    result.word[k] = (upper << 32 | lower) >> rest;
  }
  return result;
}

static inline number low_bits(number x, int bits) { return subtract(x, shift(shift(x, -bits), bits)); }

// x * y mod 2^bits.
static inline number multiply(number x, number y, int bits) {
  const int words = bits < 32 * WORDS ? (bits + 31) / 32 : WORDS;
  number result = small(0);
  for (int i = 0; i < words; i++) {
    uint64_t sum = 0;
    for (int k = i; k < words; k++, sum >>= 32)
      result.word[k] = sum += (uint64_t)x.word[i] * y.word[k - i] + result.word[k];
  }
  return low_bits(result, bits);
}

// x = 2x + low mod n, for x < n, where `words` hold 2n.
static inline void double_mod(number* x, bool low, const number* n, int words) {
  add_to(x, x, false, words);
  x->word[0] |= low;
  if (add_to(x, n, true, words)) add_to(x, n, false, words);
}

static inline number mod(number x, number n) {
  const int length = bit_length(&n), extra = (int)bit_length(&x) - length;
  if (extra < 0) return x;
  number rest = shift(x, -extra - 1);
  for (int at = extra; at >= 0; at--) double_mod(&rest, bit(&x, at), &n, length / 32 + 1);
  return rest;
}

// x * 2^by mod n, for odd n and x < n. `by` may be negative.
static inline number scale(number x, int by, number n) {
  const int words = bit_length(&n) / 32 + 1;
  for (; by > 0; by--) double_mod(&x, false, &n, words);
  for (; by < 0; by++) x = shift(bit(&x, 0) ? add(x, n) : x, -1);
  return x;
}

static inline number power_of_two(int exponent, number n) { return scale(mod(small(1), n), exponent, n); }

// 1 / x mod n, for odd n and x < n; or 0 if there is none. Throughout, u = a x and v = b x mod n.
static inline number invert(number x, number n) {
  number u = x, v = n, a = small(1), b = small(0);
  while (!is_zero(u)) {
    if (bit(&u, 0) && is_less(u, v)) {
      const number old_u = u, old_a = a;
      u = v, a = b, v = old_u, b = old_a;
    }
    if (bit(&u, 0)) u = subtract(u, v), a = subtract(is_less(a, b) ? add(a, n) : a, b);
    u = shift(u, -1), a = scale(a, -1, n);
  }
  return bit_length(&v) == 1 ? b : small(0);
}

// -1 / n mod 2^bits, for odd n. Each of Newton's steps doubles the bits that are right.
static inline number negative_inverse(number n, int bits) {
  number result = small(1);
  for (int right = 1; right < bits; right *= 2)
    result = multiply(result, add(multiply(result, n, bits), small(2)), bits);
  return result;
}

#endif

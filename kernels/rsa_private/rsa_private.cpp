// y = x^d mod pq, by the Chinese remainder theorem, and given out only if y^e is x again.
//
// Each prime has a memory of digits and a list of products, which host.py works out from the key. Every product
// multiplies one running value, by itself or by a number from the memory. The secret exponent only says where in the
// memory that number lies, so all keys take the same cycles. The check is a second list for the same machine.
#define MODULUS_BITS ((KNOB_OPERAND_BITS + 1) / 2)
#include "orup.h"

const int kLanes = KNOB_LANES, kWindow = KNOB_WINDOW;
const int kPrimeDigits = kModulusDigits, kDigits = 2 * kPrimeDigits;
const int kTotalDigits = kDigits + kDelay + 1;  // Of a Value times a prime, or of two such added.
const int kLag = 3;                             // The steps before a plain product's first digit is stored.
const int kLongSteps = kTotalDigits + kLag;

// A prime's memory: `inverse`, more constants, then the input, the plain product and the powers of the input.
const int kInput = kPrimeDigits + 3 * kSteps + kLongSteps, kProduct = kInput + kLongSteps;
const int kMemory = kProduct + kLongSteps + ((1 << kWindow) - 1) * kSteps;
// Its lists: that of d, then that of an e of up to 256 bits.
const int kPublic = (1 << kWindow) + pieces(kPrimeDigits * kDigitBits, kWindow) * (kWindow + 1) + 3;
const int kProgram = kPublic + 2 * 256 + 4;

typedef ap_uint<32> Word;
typedef ap_uint<14> Address;

struct Instruction {
  Address from, to;  // Where the factor is read; and where the value is first saved, unless that is 0.
  bool squares;      // The factor is the value itself.
  bool is_long;      // The factor is as long as pq.
  bool is_last;      // The product is not reduced, and is saved in place of the value.
};

inline Instruction decode(Word word) {
#pragma HLS inline
  const Instruction instruction = {word, word >> 14, word[28], word[29], word[30]};
  return instruction;
}

// The key, which no call gives out.
static Digit memory[kMemory][2], modulus[kTotalDigits], n_prime;
static Word program[kProgram][2];
static bool has_key;

template <class T>
void move(T from[2], T to[2]) {
#pragma HLS inline
  to[0] = from[0], to[1] = from[1];
  from[0] = from[1] = 0;
}

// Takes the key in, and wipes it from the arguments, which the bus can read.
inline void load_key(Digit constants[kInput][2], Word lists[kProgram][2], const Digit n[kDigits + 1]) {
#pragma HLS inline
  for (int j = 0; j < kInput; j++) move(constants[j], memory[j]);
  for (int j = kInput; j < kMemory; j++) memory[j][0] = memory[j][1] = 0;  // New lists could read the old powers.
  for (int j = 0; j < kProgram; j++) move(lists[j], program[j]);
  for (int j = 0; j < kDigits; j++) modulus[j] = n[j];
  n_prime = n[kDigits];
  has_key = true;
}

// Runs a list for each of the primes from `first` on that have a lane. They differ only in where their factors lie.
inline void run(int first, Address at) {
#pragma HLS inline
  Residue inverse[kLanes];
  Value value[kLanes];
  Instruction next[kLanes];
  for (int lane = 0; lane < kLanes; lane++) {
#pragma HLS unroll
    inverse[lane] = 0, value[lane] = 1;
    next[lane] = decode(program[at][first + lane]);
  }
inverse:
  for (int j = kPrimeDigits - 1; j >= 0; j--) {
#pragma HLS pipeline
    for (int lane = 0; lane < kLanes; lane++) inverse[lane] = inverse[lane] << kDigitBits | memory[j][first + lane];
  }

  bool is_last;
products:
  do {
#pragma HLS loop_tripcount min = 6 max = kPublic
    const Instruction now = next[0];
    Multiplier multiplier[kLanes];
    Value unread[kLanes];
    Digit dropped[kLanes];
    Address from[kLanes], to = now.to;
    for (int lane = 0; lane < kLanes; lane++) {
#pragma HLS unroll
      multiplier[lane].clear();
      from[lane] = next[lane].from, unread[lane] = value[lane], dropped[lane] = 0;
    }

    ap_uint<9> steps_left = now.is_long ? kLongSteps : kSteps;
    bool goes_on, next_goes_on = true;  // Known a step ahead, since this loop's enable reaches every column.
  step:
    do {
#pragma HLS pipeline
#pragma HLS loop_tripcount min = kSteps max = kLongSteps
#pragma HLS dependence variable = memory inter false
#pragma HLS dependence variable = memory intra false
      for (int lane = 0; lane < kLanes; lane++) {
        const Digit mine = unread[lane], stored = memory[from[lane]++][first + lane];
        unread[lane] >>= kDigitBits;
        if (now.to != 0) memory[to][first + lane] = now.is_last ? dropped[lane] : mine;
        dropped[lane] = multiplier[lane].step(value[lane], now.squares ? mine : stored, inverse[lane], !now.is_last);
      }
      to++;
      goes_on = next_goes_on, next_goes_on = steps_left-- != 2;
    } while (goes_on);

    at++;
    for (int lane = 0; lane < kLanes; lane++) {
#pragma HLS unroll
      next[lane] = decode(program[at][first + lane]);
      value[lane] = multiplier[lane].product();
    }
    is_last = now.is_last;
  } while (!is_last);
}

// t = (the sum of the two plain products) / W^(k + 1) mod pq. That sum is below 4 * W^k * pq, so Montgomery's
// reduction leaves less than 2pq.
inline void join(Digit t[kTotalDigits]) {
#pragma HLS inline
  ap_uint<1> bit = 0;
add:
  for (int j = 0; j < kTotalDigits; j++) {
#pragma HLS pipeline
    const ap_uint<kDigitBits + 1> sum = memory[kProduct + kLag + j][0] + memory[kProduct + kLag + j][1] + bit;
    t[j] = sum, bit = sum[kDigitBits];
  }
  for (int i = 0; i < kDelay + 1; i++) {
    const Digit q = t[0] * n_prime;
    Digit carry = 0;
  reduce:
    for (int j = 0; j < kTotalDigits; j++) {
#pragma HLS pipeline
      const ap_uint<2 * kDigitBits> sum = q * modulus[j] + t[j] + carry;
      if (j > 0) t[j - 1] = sum;
      carry = sum >> kDigitBits;
    }
    t[kTotalDigits - 1] = carry;
  }

  // The first turn only learns whether t is below pq.
  bool is_below = true;
  for (int turn = 0; turn < 2; turn++) {
    ap_uint<1> borrow = 0;
  subtract:
    for (int j = 0; j <= kDigits; j++) {
#pragma HLS pipeline
      const ap_uint<kDigitBits + 1> difference = t[j] - modulus[j] - borrow;
      if (!is_below) t[j] = difference;
      borrow = difference[kDigitBits];
    }
    is_below = borrow;
  }
}

// With `loads`, takes in a key: n is pq, and then -1/pq mod W. Otherwise needs x < pq, and returns whether y is given.
bool rsa_private(bool loads, Digit constants[kInput][2], Word lists[kProgram][2], const Digit n[kDigits + 1],
                 const Digit x[kDigits], Digit y[kDigits]) {
#pragma HLS array_partition variable = memory complete dim = 2
#pragma HLS array_partition variable = program complete dim = 2
#pragma HLS bind_storage variable = memory type = ram_s2p
  if (loads) load_key(constants, lists, n);
  if (loads || !has_key) return false;

  Digit t[kTotalDigits], answer[kLongSteps];
  for (int pass = 0; pass < 2; pass++) {
  input:
    for (int j = 0; j < kLongSteps; j++) {
#pragma HLS pipeline
      const Digit digit = j >= kDigits ? Digit(0) : pass == 0 ? x[j] : t[j];
      answer[j] = memory[kInput + j][0] = memory[kInput + j][1] = digit;
    }
    for (int first = 0; first < 2; first += kLanes) run(first, pass == 0 ? 0 : kPublic);
    join(t);
  }

  bool is_right = true;
compare:
  for (int j = 0; j < kDigits; j++) {
#pragma HLS pipeline
    is_right &= t[j] == x[j];
  }
output:
  for (int j = 0; j < kDigits; j++) {
#pragma HLS pipeline
    y[j] = is_right ? answer[j] : Digit(0);
  }
  return is_right;
}

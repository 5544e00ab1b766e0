// The kernel's registers and instructions, and a notation in which a program reads like its formulas:
//
//   set(t3, squared(c * Z1 + X1))
//
// An instruction adds up a product, a register and the last result, any of which may be missing. It may then square.
#ifndef INSTRUCTIONS_H
#define INSTRUCTIONS_H

#include <stdint.h>

#include "binary_multipliers.h"

// clang-format off
enum Register : uint8_t {
  zero, x, c, t1, t2, t3, none,
  X1 = 8, X2, Z1, Z2,  // The ladder doubles point 1, and makes point 2 the sum. The scalar's bit says which is which.
  Xd, Xs, Zd, Zs,      // The same four registers, as the bit before named them: its double and its sum.
  given_x, given_y, given_b,              // These can only be added,
  result_x = given_x, result_y, result_z  // and these only be set.
};
// clang-format on

// A register can be a factor kLatency cycles after it is set, and can be added after kAddLatency.
const int kLatency = KNOB_LATENCY, kAddLatency = 3;
const int kProduct = Multiplier::kSteps;

struct Instruction {
  Register target, left, right, addend;
  bool multiplies, adds_last, squares;
  uint8_t cycles;  // A product takes them all. Anything else is repeated in each.
  uint8_t final;   // The number of its last cycle, after any in which it only waits.
};

constexpr Instruction last = {none, zero, zero, zero, false, true, false, 1, 0};

constexpr Instruction just(Register a) { return {none, zero, zero, a, false, false, false, 1, 0}; }

constexpr Instruction operator*(Register a, Register b) {
  return {none, a, b, zero, true, false, false, kProduct, kProduct - 1};
}

constexpr Instruction operator+(Instruction i, Register a) {
  return {none, i.left, i.right, a, i.multiplies, i.adds_last, false, i.cycles, i.final};
}

constexpr Instruction plus_last(Instruction i) {
  return {none, i.left, i.right, i.addend, i.multiplies, true, false, i.cycles, i.final};
}

constexpr Instruction squared(Instruction i, bool squares = true) {
  return {none, i.left, i.right, i.addend, i.multiplies, i.adds_last, squares, i.cycles, i.final};
}

constexpr Instruction last_squared(uint8_t times) {
  return {none, zero, zero, zero, false, true, true, times, uint8_t(times - 1)};
}

// If a register is a factor only `between` cycles after this instruction, it waits for the rest of kLatency.
constexpr Instruction set(Register target, Instruction i, int between = kLatency) {
  return {target,    i.left,       i.right,
          i.addend,  i.multiplies, i.adds_last,
          i.squares, i.cycles,     uint8_t(i.final + (between < kLatency ? kLatency - 1 - between : 0))};
}

#endif

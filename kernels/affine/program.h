// The sum of two points in affine coordinates, as a program for an arithmetic unit.
#ifndef PROGRAM_H
#define PROGRAM_H

#include <stdint.h>

// Point 2 is P. Point 1, which the sum replaces, is P in a unit that doubles and Q in one that adds.
enum Register : uint8_t { zero, a, X2, Y2, QX, QY, rise, run, slope, t, X3, X1, Y1 };
const int kRegisters = 16, kGiven = QX;

enum Condition : uint8_t {
  always,
  compares,   // Always, and it notes whether its operands are equal.
  if_same,    // The points are equal.
  if_finite,  // The sum is wanted, and neither point is infinity.
  if_first,   // The sum is wanted, and point 1 is infinity.
};

// target = left sign right. The sign '=' takes `left` from unit 0.
struct Instruction {
  Register target, left;
  char sign;
  Register right;
  Condition condition;
};

// slope = (y2 - y1) / (x2 - x1), or (3 x1^2 + a) / 2 y1.  x3 = slope^2 - (x1 + x2),  y3 = slope (x1 - x3) - y1
// No instruction reads the sum that the one before it makes, so one starts in each cycle.
// clang-format off
const Instruction kProgram[] = {
    {t,     X1,    '+', X1,    always},
    {run,   X2,    '-', X1,    compares},
    {t,     t,     '+', X1,    always},
    {rise,  Y2,    '-', Y1,    compares},
    {t,     t,     '*', X1,    if_same},

    {rise,  t,     '+', a,     if_same},
    {run,   Y1,    '+', Y1,    if_same},
    {X3,    X1,    '+', X2,    always},
    {slope, rise,  '/', run,   always},

    {t,     slope, '*', slope, always},

    {X3,    t,     '-', X3,    always},
    {Y1,    Y2,    '+', zero,  if_first},
    {t,     X1,    '-', X3,    always},
    {X1,    X3,    '+', zero,  if_finite},
    {t,     t,     '*', slope, always},

    {Y1,    t,     '-', Y1,    if_finite},
    {X1,    X2,    '+', zero,  if_first},
    {X2,    X2,    '=', zero,  always},  // The unit that adds gets the new P from the one that doubles.
    {Y2,    Y2,    '=', zero,  always},
};
// clang-format on
const int kInstructions = sizeof kProgram / sizeof *kProgram;

#endif

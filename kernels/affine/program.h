// The sum of two points in affine coordinates, as a program for an arithmetic unit.
#ifndef PROGRAM_H
#define PROGRAM_H

#include <stdint.h>

// Point 2 is P. Point 1, which the sum replaces, is P in a unit that doubles and Q in one that adds.
enum Register : uint8_t { zero, a, x2, y2, qx, qy, rise, run, slope, t, x3, x1, y1 };
const int kRegisters = 16, kGiven = qx;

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
    {t,     x1,    '+', x1,    always},
    {run,   x2,    '-', x1,    compares},
    {t,     t,     '+', x1,    always},
    {rise,  y2,    '-', y1,    compares},
    {t,     t,     '*', x1,    if_same},

    {rise,  t,     '+', a,     if_same},
    {run,   y1,    '+', y1,    if_same},
    {x3,    x1,    '+', x2,    always},
    {slope, rise,  '/', run,   always},

    {t,     slope, '*', slope, always},

    {x3,    t,     '-', x3,    always},
    {y1,    y2,    '+', zero,  if_first},
    {t,     x1,    '-', x3,    always},
    {x1,    x3,    '+', zero,  if_finite},
    {t,     t,     '*', slope, always},

    {y1,    t,     '-', y1,    if_finite},
    {x1,    x2,    '+', zero,  if_first},
    {x2,    x2,    '=', zero,  always},  // The unit that adds gets the new P from the one that doubles.
    {y2,    y2,    '=', zero,  always},
};
// clang-format on
const int kInstructions = sizeof kProgram / sizeof *kProgram;

#endif

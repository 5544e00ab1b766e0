// A scalar multiplication on y^2 + xy = x^3 + ax^2 + b. No formula has a in it: the point says which curve it is on.
// Simulation checks that no register is read too soon after it is set.
#ifndef PROGRAM_H
#define PROGRAM_H

#include "instructions.h"

constexpr bool has_bit(int i) { return (kBits - 1) >> i & 1; }
static_assert((kBits - 1) >> 7 == 1 && !has_bit(0), "the inversion takes the seven lower bits of an even m - 1");

// clang-format off
// Itoh and Tsujii's inversion of t1. The last result is t2 = t1^(2^k - 1), where k is the bits of m - 1 above bit i.
// This takes bit i into k. After bit 0 it squares once more, which gives t1^(2^m - 2).
#define TAKE_BIT(i)                                                                    \
  set(t3, last_squared((kBits - 1) >> (i + 1)), 0),                                    \
  set(t2, squared(t3 * t2, has_bit(i) || i == 0), has_bit(i) || i == 0 ? 0 : kLatency), \
  has_bit(i) ? set(t2, t1 * t2) : last

const int kFirstOfLadder = 7, kLastOfLadder = 14;

constexpr Instruction kProgram[] = {
    // c is the fourth root of b. Point 1 starts as infinity, (c : 0), and point 2 as (x c : c).
    set(x, just(given_x)),
    set(Z1, just(zero)),
    just(given_b),
    set(c, last_squared(kBits - 2), 2),
    set(X1, last),
    set(Z2, last),
    set(X2, x * c, 0),

    // The formulas of Lopez and Dahab, which hold for infinity and for x = 0 too:
    //   twice point 1: X = (X1 + c Z1)^4,         Z = (X1 Z1)^2
    //   the sum:       X = x Z + (X1 Z2)(X2 Z1),  Z = (X1 Z2 + X2 Z1)^2
    // Xs is the last to be set, so the two instructions that can do without it as a factor come first.
    set(t1, Xd * Zs),
    set(t3, squared(c * Z1 + X1)),
    set(t2, Xs * Zd),
    set(Z2, squared(last + t1)),
    set(Z1, squared(X1 * Z1)),
    set(X1, squared(just(t3)), kProduct + 2),  // This waits for t2.
    t1 * t2,
    set(X2, plus_last(x * Z2), 2 * kProduct),

    // Point 1 is now kP, and point 2 is (k + 1)P. With d = x Z1 Z2 and u = (X1 + x Z1) x Z2 / d, kP is
    //   x1 = x + u,  y1 = y + u n / d,  where n = (X1 + x Z1)(X2 + x Z2) + (x^2 + y) Z1 Z2
    set(result_z, just(Z1), 0),
    set(X1, x * Z1 + X1),
    set(Z1, Z1 * Z2),
    set(Z2, x * Z2),
    set(X2, last + X2),
    set(t3, x * x + given_y, 0),
    t3 * Z1,
    set(X2, plus_last(X1 * X2)),  // n
    set(X1, X1 * Z2),             // u d
    set(t1, x * Z1),              // d
    set(t2, last),
    TAKE_BIT(6), TAKE_BIT(5), TAKE_BIT(4), TAKE_BIT(3), TAKE_BIT(2), TAKE_BIT(1), TAKE_BIT(0),

    // t2 is 1 / d, or 0 if d is. Then kP is infinity, which result_z shows, or else (k + 1)P is, and kP = (x, x + y).
    // So y1 = x + y + (x d + u n) / d in either case.
    set(X1, X1 * t2),
    set(result_x, last + x, kProduct + 1),  // This waits for X1.
    x * t1,
    set(t3, plus_last(X1 * X2), 0),
    t3 * t2 + x,
    set(result_y, last + given_y),
    last,  // This is fetched, and never run.
};
// clang-format on
const int kLastOfAll = sizeof kProgram / sizeof *kProgram - 2;

#endif

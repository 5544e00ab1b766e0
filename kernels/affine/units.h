// The arithmetic units. Each has an adder, a multiplier, a divider and registers, and all run program.h in step.
#ifndef UNITS_H
#define UNITS_H

#include "divider.h"
#include "program.h"

const int kUnits = KNOB_UNITS;
typedef Interleaved<2, false, true> Multiplier;  // Javeed's R4PIM.
typedef Residue Registers[kUnits][kRegisters];

// What a unit knows of the sum that it is making.
struct Task {
  bool doubles, is_finite, is_first;
  bool is_same, is_vertical;  // The program finds these. A vertical line makes the sum infinity.

  ap_uint<4> place(Register name) const { return name < X1 ? name : name - X1 + (doubles ? X2 : QX); }

  bool meets(Condition wanted) const {
    return wanted == if_same ? is_same : wanted == if_finite ? is_finite : wanted == if_first ? is_first : true;
  }
};

inline bool is_slow(Instruction i) { return i.sign == '*' || i.sign == '/'; }

inline void multiply_or_divide(Instruction now, bool multiplies, const Residue left[kUnits],
                               const Residue right[kUnits], Residue p, Registers registers) {
  Multiplier multiplier[kUnits];
  Divider divider[kUnits];
  for (int k = 0; k < kUnits; k++) {
#pragma HLS unroll
    multiplier[k].start(left[k], right[k], p), divider[k].start(left[k], right[k], p);
  }
  if (multiplies) {
  multiply:
    for (int step = 0; step < Multiplier::kSteps; step++) {
#pragma HLS pipeline
      for (int k = 0; k < kUnits; k++) multiplier[k].step(p);
    }
  } else if (now.sign == '/') {
  divide:
    for (int step = 0; step < Divider::kSteps; step++) {
#pragma HLS pipeline
      for (int k = 0; k < kUnits; k++) divider[k].step(p);
    }
  }
  for (int k = 0; k < kUnits; k++) {
#pragma HLS unroll
    const Residue result = multiplies ? Residue(multiplier[k].z) : divider[k].quotient(p);
    if (is_slow(now)) registers[k][ap_uint<4>(now.target)] = result;
  }
}

// A round is some additions, and then a product or a quotient. Only a lone unit leaves out one that it does not need.
inline void add_points(Registers registers, Task task[kUnits], Residue p) {
  ap_uint<5> at = 0;
round:
  do {
#pragma HLS loop_tripcount min = 5 max = 5
    Instruction now;
    Residue left[kUnits], right[kUnits];
  add:
    do {
#pragma HLS pipeline
#pragma HLS loop_tripcount min = 1 max = 5
#pragma HLS dependence variable = registers inter RAW distance = 2 true
      now = kProgram[at];
      for (int k = 0; k < kUnits; k++) {
#pragma HLS unroll
        left[k] = registers[k][task[k].place(now.left)], right[k] = registers[k][task[k].place(now.right)];
        const Residue sum = add_or_subtract_mod(left[k], right[k], now.sign == '-', p);
        if (!is_slow(now) && task[k].meets(now.condition)) {
          registers[k][task[k].place(now.target)] = k > 0 && now.sign == '=' ? Residue(left[0]) : Residue(sum);
        }
        if (now.condition == compares) task[k].is_same &= left[k] == right[k];
        if (now.sign == '/') task[k].is_vertical = right[k] == 0;
      }
    } while (++at != kInstructions && !is_slow(now));
    multiply_or_divide(now, now.sign == '*' && (kUnits > 1 || task[0].meets(now.condition)), left, right, p, registers);
  } while (at != kInstructions);
}

#endif

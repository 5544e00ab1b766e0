// A whole scalar multiplication over the prime of P-256, on one multiplier that starts a product every cycle.
//
// Every step of it has the form target = a sum of products of registers. host.py holds the formulas, and spaces them so
// that no register is read within kLatency products of being written. A bit of the scalar only chooses which registers
// are read, so every scalar takes the same cycles.
#include "field.h"

const int kLatency = KNOB_LATENCY;
enum Phase { kSetUp, kLadder, kRecoverY, kInvert, kFinish, kPhases };
const int kProgram = 16 * kLatency + 96, kRepeats = 257 + 256 + 3;

// The registers: three pairs that a choice swaps as they are read, the constants, then the results among the rest.
const int kRegisters = 32, kPaired = 6, kConstants = 7, kResults = 3;
const int kNone = kRegisters - 1;  // The target of a sum that goes on.
typedef ap_uint<5> Register;
typedef ap_uint<15> Instruction;  // From bit 0: two factors, and the target of the sum before their product.
typedef ap_uint<10> Count;

inline Register source(Register name, bool choice) { return name ^ (choice && name < kPaired); }

// A phase is repeated, and ends at program[lasts[phase]]. `choices` has a bit for each repeat of each phase.
void p256(const Instruction program[kProgram], const Count lasts[kPhases], const ap_uint<8> choices[kRepeats / 8 + 1],
          const Residue constants[kConstants], Residue results[kResults]) {
  Element left[kRegisters], right[kRegisters];  // Two copies, for two reads and a write each cycle.
#pragma HLS bind_storage variable = left type = ram_s2p
#pragma HLS bind_storage variable = right type = ram_s2p
load:
  for (int i = 0; i < kConstants; i++) {
#pragma HLS pipeline
    left[kPaired + i] = right[kPaired + i] = constants[i];
  }

  Count first = 0, repeat = 0;
phase:
  for (int phase = 0; phase < kPhases; phase++) {
    const Count last = lasts[phase], length = last + 1 - first;
    ap_uint<16> products = phase == kLadder ? 257 * length : phase == kInvert ? 256 * length : 1 * length;
    Count at = first;
    Sum sum;
    sum.clear();
  product:
    do {
#pragma HLS pipeline
#pragma HLS loop_tripcount min = 1 max = 257 * 4 * kLatency
#pragma HLS dependence variable = left inter RAW distance = kLatency true
#pragma HLS dependence variable = right inter RAW distance = kLatency true
      const Instruction instruction = program[at];
      const bool choice = choices[repeat / 8][repeat % 8];
      const Register target = instruction >> 10;
      const Product product = multiply(left[source(instruction, choice)], right[source(instruction >> 5, choice)]);
      left[target] = right[target] = sum.total();
      sum.add(product, target != kNone);

      const bool wraps = at == last;
      at = wraps ? first : Count(at + 1);
      repeat += wraps;
    } while (products-- != 1);
    first = last + 1;
  }

result:
  for (int i = 0; i < kResults; i++) results[i] = reduce(left[kPaired + kConstants + i]);
}

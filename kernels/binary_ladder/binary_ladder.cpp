// A whole scalar multiplication on a curve over GF(2^m): the ladder of Lopez and Dahab, then the inversion.
//
// It is a small processor, which runs program.h in one pipeline. A bit of the scalar only chooses which registers are
// read and written, so every scalar takes the same cycles.
#include "program.h"

const int kScalarBits = kBits + 1;  // A scalar may have one bit more than an element, as an order may.
const int kRegisters = Z2 + 1;

// Where a register lies. A bit of 1 exchanges the two points.
inline ap_uint<4> place(ap_uint<4> name, bool bit, bool bit_before) {
  return name[3] ? ap_uint<4>(X1 | ((name & 3) ^ (name[2] ? bit_before : bit))) : name;
}

// Walks through the program, a cycle at a time. Each instruction is fetched during the one before.
struct Sequencer {
  Instruction now = kProgram[0];
  ap_uint<6> at = 0, next = 1;
  Step cycle = 0;
  ap_uint<8> index = kScalarBits - 1;  // Of the scalar's bit.

  void advance() {
    if (cycle++ != now.final) return;
    const bool repeats = next == kLastOfLadder && index != 0;
    if (at == kLastOfLadder) index--;
    now = kProgram[next], at = next, cycle = 0;
    next = repeats ? ap_uint<6>(kFirstOfLadder) : ap_uint<6>(next + 1);
  }
};

// `given` is x, y and b. `results` is x and y of the multiple, and a number that is 0 if it is infinity.
void binary_ladder(const ap_uint<8> scalar[kScalarBits / 8 + 1], const Element given[3], Element results[3]) {
  // Three copies of the registers, for three reads and a write each cycle. `zero` keeps its first value.
  static Element left[kRegisters], right[kRegisters], addends[kRegisters];
#pragma HLS bind_storage variable = left type = ram_s2p
#pragma HLS bind_storage variable = right type = ram_s2p
#pragma HLS bind_storage variable = addends type = ram_s2p
  Sequencer sequencer;
  Multiplier multiplier;
  multiplier.clear();
  Element result = 0;
  bool bit_before = false, is_done;
run:
  do {
#pragma HLS pipeline
#pragma HLS loop_tripcount min = 2000 max = 400000
#pragma HLS dependence variable = left inter RAW distance = kLatency true
#pragma HLS dependence variable = right inter RAW distance = kLatency true
#pragma HLS dependence variable = addends inter RAW distance = kAddLatency true
    const Instruction now = sequencer.now;
    const Step cycle = sequencer.cycle;
    const bool in_ladder = sequencer.at >= kFirstOfLadder && sequencer.at <= kLastOfLadder;
    const bool bit = in_ladder && scalar[sequencer.index / 8][sequencer.index % 8];
    const bool works = cycle < now.cycles, finishes = now.multiplies ? cycle == kProduct - 1 : works;

    const Element a = left[place(works ? now.left : zero, bit, bit_before)];
    const Element b = right[place(works ? now.right : zero, bit, bit_before)];
    multiplier.step(a, b, now.multiplies && works ? cycle : Step(0));
    const Element addend = addends[place(finishes && now.addend < given_x ? now.addend : zero, bit, bit_before)];
    const Element input = now.addend >= given_x ? given[now.addend % 4] : Element(0);
    const Element sum = multiplier.product() ^ addend ^ input ^ (now.adds_last ? result : Element(0));
    const Element value = now.squares ? square(sum) : sum;
    if (finishes) {
      result = value;
      const ap_uint<4> target = place(now.target, bit, bit_before);
      if (now.target < result_x) left[target] = value, right[target] = value, addends[target] = value;
      if (now.target >= result_x) results[now.target % 4] = value;
    }
    if (sequencer.at == kLastOfLadder) bit_before = bit;
    is_done = sequencer.at == kLastOfAll;
    sequencer.advance();
  } while (!is_done);
}

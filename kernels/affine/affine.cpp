// A whole scalar multiplication in affine coordinates, after chapter 5 of Javeed's thesis.
//
// From the scalar's lowest bit up: Q += P if the bit is set, and then P = 2P. One arithmetic unit does those in turn,
// and leaves out the sum for a 0, so its time gives the scalar away. Two units do both at once, whatever the bit.
#include "units.h"

const int kScalarBits = kBits + 1;  // A scalar may have one bit more than p, as an order may.

// `given` is 0, a, x and y. Returns whether the multiple is finite, and if so leaves its x and y in `results`.
bool affine(const ap_uint<8> scalar[kScalarBits / 8 + 1], Residue p, const Residue given[kGiven], Residue results[2]) {
  Registers registers;
#pragma HLS array_partition variable = registers dim = 1 complete
#pragma HLS bind_storage variable = registers type = ram_1wnr
load:
  for (int i = 0; i < kRegisters; i++) {
    for (int k = 0; k < kUnits; k++) {
#pragma HLS unroll
      registers[k][i] = given[i % kGiven];  // No register is left unset.
    }
  }

  bool p_is_finite = true, q_is_finite = false, has_added = false;
  ap_uint<10> index = 0;
scan:
  do {
#pragma HLS loop_tripcount min = kScalarBits max = 2 * kScalarBits
    const bool bit = scalar[index / 8][index % 8];
    const bool only_adds = kUnits == 1 && bit && !has_added, adds = p_is_finite && bit;
    const Task doubling = {true, p_is_finite, false, true, false};
    const Task adding = {false, adds && q_is_finite, adds && !q_is_finite, true, false};
    Task task[2] = {only_adds ? Task(adding) : Task(doubling), adding};
    add_points(registers, task, p);

    if (!only_adds && task[0].is_vertical) p_is_finite = false;
    if (adds && (kUnits > 1 || only_adds)) q_is_finite = !q_is_finite || !task[kUnits - 1].is_vertical;
    has_added = only_adds;
    index += !only_adds;
  } while (index != kScalarBits);

  results[0] = registers[kUnits - 1][QX], results[1] = registers[kUnits - 1][QY];
  return q_is_finite;
}

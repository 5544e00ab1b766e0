// A number kept as two that add up to it, so that another can be added with no carry travelling.
#ifndef CARRY_SAVE_H
#define CARRY_SAVE_H

#include <ap_int.h>

template <int Bits>
struct CarrySave {
  typedef ap_uint<Bits> Row;
  Row sum, carry;

  // x + y + z, modulo 2^Bits.
  static CarrySave of(Row x, Row y, Row z) {
#pragma HLS inline
    const CarrySave result = {x ^ y ^ z, Row((x & y) | (x & z) | (y & z)) << 1};
    return result;
  }

  // The sum of the rows, modulo 2^Bits. They are taken three at a time, and each pair that results goes to the back,
  // so the last rows pass through the fewest gates.
  template <int Count>
  static CarrySave of(const Row (&rows)[Count]) {
#pragma HLS inline
    Row queue[3 * Count - 4];
#pragma HLS array_partition variable = queue complete
    for (int k = 0; k < Count; k++) {
#pragma HLS unroll
      queue[k] = rows[k];
    }
    for (int k = 0; k < Count - 2; k++) {
#pragma HLS unroll
      const CarrySave pair = of(queue[3 * k], queue[3 * k + 1], queue[3 * k + 2]);
      queue[Count + 2 * k] = pair.sum;
      queue[Count + 2 * k + 1] = pair.carry;
    }
    const CarrySave result = {queue[3 * Count - 6], queue[3 * Count - 5]};
    return result;
  }
};

#endif

// Sends three bytes through the kernel STREAMS of tests/ports, and prints what comes out.
#include <stdio.h>

#include "montsweep.h"

// Every argument has a master, so their numbers are the same.
static void* buffer(montsweep_device* device, int argument, uint32_t words) {
  uint32_t address;
  void* memory = montsweep_simulated_memory(device, argument, 4 * words, &address);
  montsweep_set_buffer(device, argument, 0, address, words);
  return memory;
}

int main(void) {
  montsweep_device device;
  uint32_t taken, given;
  montsweep_open(&device, &montsweep_overlay);
  montsweep_begin(&device);
  uint16_t *in = buffer(&device, MONTSWEEP_ARG_in, 3), *out = buffer(&device, MONTSWEEP_ARG_out, 8);
  buffer(&device, MONTSWEEP_ARG_taps, 5), buffer(&device, MONTSWEEP_ARG_sums, 5);
  *(uint8_t*)buffer(&device, MONTSWEEP_ARG_k, 1) = 3;
  in[0] = 20, in[1] = 7, in[2] = 30 | 1 << 10;
  montsweep_call(&device);
  montsweep_moved(&device, MONTSWEEP_ARG_in, 0, &taken);
  montsweep_moved(&device, MONTSWEEP_ARG_out, 0, &given);
  const montsweep_status status = montsweep_end(&device, NULL);
  printf("%d %d %d %d %d\n", status, (int)taken, (int)given, out[0], out[1]);
  montsweep_close(&device);
  return 0;
}

// Uses the kernels of test_several.py's overlay through its one driver. With an argument, it dies in a turn.
#include <stdio.h>
#include <stdlib.h>

#include "montsweep.h"

static unsigned product(const montsweep_design* design, uint32_t a) {
  montsweep_device device;
  montsweep_power job = {.x = {{a}}, .e = {{2}}, .n = {{101}}};
  montsweep_open(&device, design);
  montsweep_begin(&device);
  montsweep_modexp(&device, &job, 1);
  const montsweep_status status = montsweep_end(&device, NULL);
  montsweep_close(&device);
  return status ? 0 : job.result.word[0];
}

int main(int argc, char** argv) {
  (void)argv;
  montsweep_device zoo;
  uint8_t cells[6] = {0, 30, 0, 0, 12, 0};
  if (argc == 1) printf("%u %u ", product(&montsweep_overlay, 11), product(&montsweep_kernel_fios_b128_w16, 12));
  montsweep_open(&zoo, &montsweep_kernel_zoo);
  montsweep_begin(&zoo);
  montsweep_write(&zoo, MONTSWEEP_zoo_ARG_cells, 0, 6, cells);
  if (argc > 1) _Exit(0);
  montsweep_call(&zoo);
  montsweep_read(&zoo, MONTSWEEP_zoo_ARG_cells, 0, 6, cells);
  printf("%d %d\n", cells[1], montsweep_end(&zoo, NULL));
  return 0;
}

// From the core's reset to the firmware and back: one job in one turn. machine.h takes the reports.
#include "firmware.h"

enum { STARTS, ENDS, EXITS, TRAPS_AT, TRAPS };
static volatile uint32_t* const reports = (volatile uint32_t*)0xC0000000;

montsweep_job montsweep_the_job;

// Bit 31 of the CSR 0xBC0 lets the core run custom instructions.
__asm__(
    ".section .start, \"ax\"\n"
    ".globl _start\n"
    "_start: la sp, _start\n"
    "la t0, montsweep_trap\n"
    "csrw mtvec, t0\n"
#if MONTSWEEP_KNOB_COUPLING_TIGHT
    "li t0, 0x80000000\n"
    "csrs 0xBC0, t0\n"
#endif
    "j montsweep_main\n"
    ".text");

__attribute__((used, aligned(4))) void montsweep_trap(void) {
  uint32_t at, cause;
  __asm__ volatile("csrr %0, mepc; csrr %1, mcause" : "=r"(at), "=r"(cause));
  reports[TRAPS_AT] = at, reports[TRAPS] = cause;
  for (;;) continue;
}

// Static variables are never set up anew: they last from job to job, as a kernel's do.
static void construct(void) {
  extern void (*__init_array_start[])(void), (*__init_array_end[])(void);
  static bool is_done;
  for (void (**each)(void) = __init_array_start; !is_done && each != __init_array_end; each++) (*each)();
  is_done = true;
}

static void timed(montsweep_device* device) {
  reports[STARTS] = 0;
  firmware(device, &montsweep_the_job);
  reports[ENDS] = 0;
}

__attribute__((used)) void montsweep_main(void) {
  construct();
#if MONTSWEEP_KNOB_COUPLING_NONE
  timed(NULL);
  reports[EXITS] = MONTSWEEP_OK;
#else
  montsweep_device device;
  montsweep_open(&device, &montsweep_overlay);
  montsweep_begin(&device);
  timed(&device);
  reports[EXITS] = montsweep_end(&device, NULL);
#endif
  for (;;) continue;
}

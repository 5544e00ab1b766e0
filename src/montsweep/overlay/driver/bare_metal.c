// No operating system: the fabric is at its physical address, and time is the Cortex-A9's global timer.
//
// For another processor, define MONTSWEEP_MILLISECONDS() as its clock. Under an RTOS, define MONTSWEEP_LOCK() and
// MONTSWEEP_UNLOCK() as a mutex's, since the lock here spins. Never begin a turn in an interrupt handler.
#if !defined(__linux__) || defined(MONTSWEEP_BARE_METAL)
#include "internal.h"

#ifndef MONTSWEEP_MILLISECONDS
// Its two halves, then its control register (UG585, appendix B.24). It counts at a quarter of the ARM's PLL.
static volatile uint32_t* const global_timer = (volatile uint32_t*)0xF8F00200;

static uint32_t timer_milliseconds(void) {
  uint32_t high, low;
  global_timer[2] |= 1;
  do high = global_timer[1], low = global_timer[0];
  while (high != global_timer[1]);
  return ((uint64_t)high << 32 | low) / (MONTSWEEP_ARM_PLL_KHZ / 4);
}
#define MONTSWEEP_MILLISECONDS() timer_milliseconds()
#endif

#ifndef MONTSWEEP_LOCK
static int is_taken;
#define MONTSWEEP_LOCK() \
  while (__sync_lock_test_and_set(&is_taken, 1)) continue
#define MONTSWEEP_UNLOCK() __sync_lock_release(&is_taken)
#endif

static uint32_t turns;

bool montsweep_map(montsweep_device* device) {
  device->words = (volatile uint32_t*)(uintptr_t)(MONTSWEEP_BASE_ADDRESS + device->design->offset);
  device->turns = &turns;
  return true;
}

void montsweep_unmap(montsweep_device* device) { device->words = NULL; }

bool montsweep_lock(montsweep_device* device) {
  MONTSWEEP_LOCK();
  return device->words;
}

void montsweep_unlock(montsweep_device* device) {
  (void)device;
  MONTSWEEP_UNLOCK();
}

uint32_t montsweep_milliseconds(void) { return MONTSWEEP_MILLISECONDS(); }
#endif

typedef int montsweep_bare_metal;  // C has no empty files.

// The shortest way to the kernel, for inner loops. Use it in a turn, and not in a batch.
//
// Nothing here is checked, counted or timed out. Offsets are in bytes, such as the MONTSWEEP_OFFSET_ of overlay.h.
// With constants for the offset and the count, a word costs one transfer and no other instruction.
#ifndef MONTSWEEP_DIRECT_H
#define MONTSWEEP_DIRECT_H

#include "montsweep.h"

#define MONTSWEEP_BUSY 0x80000000u
#define MONTSWEEP_INLINE static inline __attribute__((always_inline))

#if defined(MONTSWEEP_SIMULATED)
uint32_t montsweep_load(montsweep_device* device, uint32_t offset);
void montsweep_store(montsweep_device* device, uint32_t offset, uint32_t value);
#elif defined(MONTSWEEP_ACCESS)
#include MONTSWEEP_ACCESS  // These two, for a processor that does not reach the kernel as memory.
#else
MONTSWEEP_INLINE uint32_t montsweep_load(montsweep_device* device, uint32_t offset) {
  return device->words[offset / 4];
}
MONTSWEEP_INLINE void montsweep_store(montsweep_device* device, uint32_t offset, uint32_t value) {
  device->words[offset / 4] = value;
}
#endif

// Both move eight words at a time through registers, so that no instruction waits for the one before.
MONTSWEEP_INLINE void montsweep_write_words(montsweep_device* device, uint32_t offset, const uint32_t* words,
                                            size_t count) {
#pragma GCC unroll 8
  for (size_t first = 0; first < count; first += 8) {
    uint32_t held[8] = {0};
#pragma GCC unroll 8
    for (size_t k = 0; k < 8; k++)
      if (first + k < count) held[k] = words[first + k];
#pragma GCC unroll 8
    for (size_t k = 0; k < 8; k++)
      if (first + k < count) montsweep_store(device, offset + 4 * (first + k), held[k]);
  }
}

MONTSWEEP_INLINE void montsweep_read_words(montsweep_device* device, uint32_t offset, uint32_t* words, size_t count) {
#pragma GCC unroll 8
  for (size_t first = 0; first < count; first += 8) {
    uint32_t held[8] = {0};
#pragma GCC unroll 8
    for (size_t k = 0; k < 8; k++)
      if (first + k < count) held[k] = montsweep_load(device, offset + 4 * (first + k));
#pragma GCC unroll 8
    for (size_t k = 0; k < 8; k++)
      if (first + k < count) words[first + k] = held[k];
  }
}

// Runs the kernel once, and waits for it.
MONTSWEEP_INLINE void montsweep_run(montsweep_device* device) {
  montsweep_store(device, MONTSWEEP_COMMAND, MONTSWEEP_START);
  while (montsweep_load(device, MONTSWEEP_STATUS) & MONTSWEEP_BUSY) continue;
}

#endif

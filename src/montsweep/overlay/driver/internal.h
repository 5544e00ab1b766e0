// What the driver's files share.
#ifndef MONTSWEEP_INTERNAL_H
#define MONTSWEEP_INTERNAL_H

#include "direct.h"

typedef enum { NO_OPERATION, MONTMUL, MODEXP, RSA_PRIVATE, SCALAR_MUL } montsweep_operation;

typedef struct {
  uint32_t offset, stride, bytes;  // In bytes: where it starts, from one element to the next, and the whole.
  uint32_t elements, bits;
  bool is_signed, is_secret, is_buffer;
  uint32_t* answers;  // Where a batch keeps it, if it is a result.
} montsweep_argument;

struct montsweep_design {
  uint32_t identity;
  uint32_t offset;      // From MONTSWEEP_BASE_ADDRESS.
  unsigned keep_shift;  // The four address bits from here up name the bytes that a write keeps.
  const montsweep_argument* arguments;
  int argument_count;
  bool has_queue, names_its_secrets;
  montsweep_operation operation;
  montsweep_step *send, *receive;
  void (*forget)(void);  // Wipes what driver.c remembers of a key.
  unsigned modulus_bits, radix_bits;
  const montsweep_curve* curves;
  size_t curve_count;
  bool takes_any_prime;
};

// All the overlay's kernels, and then NULL.
extern const montsweep_design* const montsweep_designs[];

// linux.c, simulated.c or bare_metal.c has these. Mapping sets `turns`, which counts as in montsweep's Python driver.
bool montsweep_map(montsweep_device* device);
void montsweep_unmap(montsweep_device* device);
bool montsweep_lock(montsweep_device* device);
void montsweep_unlock(montsweep_device* device);
uint32_t montsweep_milliseconds(void);

// Whether the turn goes on. The first failure is kept.
static inline bool montsweep_is_well(const montsweep_device* device) { return device->has_turn && !device->status; }
static inline montsweep_status montsweep_state(const montsweep_device* device) {
  return device->has_turn || device->status ? device->status : MONTSWEEP_BAD_INPUT;
}
static inline montsweep_status montsweep_fail(montsweep_device* device, montsweep_status status) {
  if (montsweep_is_well(device)) device->status = status;
  return montsweep_state(device);
}

// Zeros, which no compiler leaves out.
static inline void montsweep_erase(void* memory, size_t bytes) {
  for (volatile uint8_t* at = memory; bytes--;) *at++ = 0;
}

// Move elements that lie `step` bits apart in `size` bytes. Bits beyond those are zeros.
void montsweep_put(montsweep_device* device, int argument, size_t first, size_t count, const void* from, size_t size,
                   size_t step);
void montsweep_get(montsweep_device* device, int argument, size_t first, size_t count, void* to, size_t size,
                   size_t step);

// Takes in a call's status and cycles.
void montsweep_count_call(montsweep_device* device, uint32_t status, uint32_t cycles);
void montsweep_forget_key(montsweep_device* device);

// batch.c has these, for while device->queue is set.
void montsweep_queue_store(montsweep_device* device, uint32_t offset, uint32_t value);
void montsweep_queue_call(montsweep_device* device);
bool montsweep_queue_has_answers(const montsweep_device* device);

#endif

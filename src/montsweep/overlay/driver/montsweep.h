// The C99 driver of a montsweep overlay, for a little-endian processor. Compile all the .c files in this folder.
//
//   montsweep_device device;
//   montsweep_open(&device, &montsweep_overlay);
//   montsweep_begin(&device);
//   montsweep_write(&device, MONTSWEEP_ARG_x, 0, 4, x);
//   montsweep_call(&device);
//   montsweep_read(&device, MONTSWEEP_ARG_y, 0, 4, y);
//   if (montsweep_end(&device, NULL) != MONTSWEEP_OK) ...
//
// All use of the fabric lies in a turn, from montsweep_begin to montsweep_end, and threads and processes wait for each
// other's turns. After a failure the rest of the turn does nothing, reads give zeros, and montsweep_end returns it.
#ifndef MONTSWEEP_H
#define MONTSWEEP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "overlay.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  MONTSWEEP_OK,
  MONTSWEEP_BAD_INPUT,
  MONTSWEEP_NO_BOARD,
  MONTSWEEP_WRONG_DESIGN,
  MONTSWEEP_TIMEOUT,
  MONTSWEEP_WRONG_RESULT
} montsweep_status;

// What a turn has cost. A wait counts as one bus word. Those of the wipes and checks are among them.
typedef struct {
  uint64_t calls, cycles, bus_words;
} montsweep_cost;

typedef struct montsweep_design montsweep_design;
// The overlay's first kernel. overlay.h names any others. Open a device for each, and end one's turn before the next.
extern const montsweep_design montsweep_overlay;

typedef struct {
  uint32_t timeout_ms;  // For each call: 10 s, or 600 s simulated, until you change it. The rest is the driver's own.
  const montsweep_design* design;
  volatile uint32_t *words, *turns;
  void* board;
  char lock_path[128];
  int lock, board_file;
  uint32_t left_at, owner;
  bool has_turn, is_known, is_prepared, has_secret, has_given_a_key;
  montsweep_status status;
  montsweep_cost cost;
  struct montsweep_queue* queue;
} montsweep_device;

const char* montsweep_message(montsweep_status status);

// The fabric must have been programmed with this overlay, and its clock set. Opening does not touch it.
montsweep_status montsweep_open(montsweep_device* device, const montsweep_design* design);
// Wipes a key that is on chip. Call it outside a turn.
void montsweep_close(montsweep_device* device);

// If this fails, there is no turn, and the calls that follow fail too.
montsweep_status montsweep_begin(montsweep_device* device);
// Wipes the secrets. `cost` may be NULL.
montsweep_status montsweep_end(montsweep_device* device, montsweep_cost* cost);

// `argument` is a MONTSWEEP_ARG_ of overlay.h. In `elements`, each takes 1 byte if it has up to 8 bits, 2 bytes up to
// 16, and otherwise as many uint32_t as it needs, lowest first. Bits above its width are dropped.
montsweep_status montsweep_write(montsweep_device* device, int argument, size_t first, size_t count,
                                 const void* elements);
montsweep_status montsweep_read(montsweep_device* device, int argument, size_t first, size_t count, void* elements);
// Runs the kernel once. One that passes timeout_ms is reset.
montsweep_status montsweep_call(montsweep_device* device);

// For an m_axi array or a stream, which the fabric reaches in memory: the buffer's physical address, and the words that
// it holds or has room for. `stream` is 0, but in an array of streams. The memory and its cache are yours to manage.
montsweep_status montsweep_set_buffer(montsweep_device* device, int argument, size_t stream, uint32_t address,
                                      uint32_t words);
// After a call, waits for a stream's DMA, and gives the words that it has moved.
montsweep_status montsweep_moved(montsweep_device* device, int argument, size_t stream, uint32_t* words);

// For each job, `send` writes and calls, and `receive` reads. Where the wrapper has a queue, one job is sent while the
// one before is computed. Then `send` must not read, and `receive` must only read.
typedef void montsweep_step(montsweep_device* device, void* job);
montsweep_status montsweep_batch(montsweep_device* device, montsweep_step* send, montsweep_step* receive, void* jobs,
                                 size_t job_size, size_t count);

// The operations of kernels that have a driver.c. Each takes an array of jobs, as a batch, and fills in their results.

typedef struct {
  uint32_t word[MONTSWEEP_NUMBER_WORDS];  // Lowest first.
} montsweep_number;

// result = a * b / 2^MONTSWEEP_RADIX_BITS mod n, for odd n and a, b < n.
typedef struct {
  montsweep_number a, b, n, result;
} montsweep_product;
montsweep_status montsweep_montmul(montsweep_device* device, montsweep_product* jobs, size_t count);

// result = x^e mod n, for odd n and x < n. A kernel for montmul serves too.
typedef struct {
  montsweep_number x, e, n, result;
  bool is_public;  // Whether the time may depend on e.
} montsweep_power;
montsweep_status montsweep_modexp(montsweep_device* device, montsweep_power* jobs, size_t count);

// result = x^d mod pq. It is MONTSWEEP_WRONG_RESULT if the kernel finds that result^e is not x.
typedef struct {
  montsweep_number x, d, p, q, e, result;
} montsweep_private;
montsweep_status montsweep_rsa_private(montsweep_device* device, montsweep_private* jobs, size_t count);

typedef struct {
  const char *name, *sec_name;
  unsigned bits;
  montsweep_number modulus;  // The prime, or a binary field's polynomial.
  montsweep_number a, b, x, y, order;
} montsweep_curve;
// The named curves that this overlay serves, one for each index from 0, and then NULL.
const montsweep_curve* montsweep_curve_at(const montsweep_design* design, size_t index);

// (result_x, result_y) = scalar * (x, y). You must check that the point is on the curve, and so is the result.
typedef struct {
  const montsweep_curve* curve;
  montsweep_number scalar, x, y, result_x, result_y;
  bool is_infinity;
} montsweep_multiple;
montsweep_status montsweep_scalar_mul(montsweep_device* device, montsweep_multiple* jobs, size_t count);

#ifdef MONTSWEEP_SIMULATED
// Memory that the simulated fabric can reach, for the wrapper's AXI master of that number. Sets its physical address.
void* montsweep_simulated_memory(montsweep_device* device, int master, size_t bytes, uint32_t* address);
#endif

#ifdef __cplusplus
}
#endif
#endif

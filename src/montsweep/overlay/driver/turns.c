// Opening the device, and taking turns at it.
#include "internal.h"

const char* montsweep_message(montsweep_status status) {
  switch (status) {
    case MONTSWEEP_OK:
      return "no error";
    case MONTSWEEP_BAD_INPUT:
      return "this overlay does not take that operation, argument or operand, or the call is outside a turn";
    case MONTSWEEP_NO_BOARD:
#ifdef MONTSWEEP_SIMULATED
      return "the simulated board cannot be opened: MONTSWEEP_BOARD must name a new file, or a board of this overlay";
#else
      return "the fabric or its lock cannot be opened: run as root, on the board";
#endif
    case MONTSWEEP_WRONG_DESIGN:
      return "the fabric does not hold this overlay: program it again";
    case MONTSWEEP_TIMEOUT:
      return "the kernel did not finish in time, and has been reset";
    default:
      return "the accelerator gave a wrong result, which was held back: does it meet its clock?";
  }
}

montsweep_status montsweep_open(montsweep_device* device, const montsweep_design* design) {
  *device = (montsweep_device){.timeout_ms = 10000, .design = design};
  if (montsweep_map(device)) return MONTSWEEP_OK;
  device->turns = NULL;
  return device->status = MONTSWEEP_NO_BOARD;
}

void montsweep_close(montsweep_device* device) {
  if (!device->turns) return;
  if (device->has_given_a_key && montsweep_begin(device) == MONTSWEEP_OK) {
    montsweep_forget_key(device);
    montsweep_end(device, NULL);
  }
  if (device->design->forget) device->design->forget();
  montsweep_unmap(device);
  device->turns = NULL, device->status = MONTSWEEP_NO_BOARD;
}

static void reset(montsweep_device* device) {
  montsweep_store(device, MONTSWEEP_ANSWER, 0);
  montsweep_store(device, MONTSWEEP_COMMAND, MONTSWEEP_ABORT);
  device->cost.bus_words += 2;
}

static void wipe(montsweep_device* device, bool wipes_all) {
  for (int k = 0; k < device->design->argument_count; k++) {
    const montsweep_argument* argument = &device->design->arguments[k];
    if (wipes_all || argument->is_secret) montsweep_put(device, k, 0, argument->elements, NULL, 0, 0);
  }
  device->is_prepared &= !wipes_all;
}

// A turn that never ended may have been at any of the overlay's kernels.
static void clear_the_others(const montsweep_device* device) {
  for (const montsweep_design* const* design = montsweep_designs; *design; design++) {
    if (*design == device->design) continue;
    montsweep_device other = *device;
    other.design = *design;
    if (other.words) other.words = other.words - device->design->offset / 4 + other.design->offset / 4;
    reset(&other), wipe(&other, true);
  }
}

// After another's turn, which may have loaded any overlay, or died in a call.
static void come_back(montsweep_device* device, bool was_cut_short) {
  if (was_cut_short) montsweep_store(device, MONTSWEEP_ANSWER, 0);
  device->is_prepared = false;
  device->is_known = montsweep_load(device, MONTSWEEP_MAGIC) == MONTSWEEP_MAGIC_VALUE &&
                     montsweep_load(device, MONTSWEEP_IDENTITY) == device->design->identity;
  if (!device->is_known) {
    device->status = MONTSWEEP_WRONG_DESIGN;
    return;
  }
  // Programming the fabric clears this register, so each status shows whether anybody has.
  if (!(device->owner = montsweep_load(device, MONTSWEEP_OWNER)))
    montsweep_store(device, MONTSWEEP_OWNER, ++device->owner);
  device->cost.bus_words += 3;
  if (was_cut_short) reset(device), wipe(device, true), clear_the_others(device);
}

montsweep_status montsweep_begin(montsweep_device* device) {
  if (!device->turns || !montsweep_lock(device)) return MONTSWEEP_NO_BOARD;
  const uint32_t found = *device->turns;
  *device->turns = (found + 1) | 1;
  device->has_turn = true, device->has_secret = false;
  device->status = MONTSWEEP_OK, device->cost = (montsweep_cost){0, 0, 0};
  if (!device->is_known || found != device->left_at) come_back(device, found % 2);
  return MONTSWEEP_OK;
}

montsweep_status montsweep_end(montsweep_device* device, montsweep_cost* cost) {
  if (cost) *cost = (montsweep_cost){0, 0, 0};
  if (!device->has_turn) return montsweep_state(device);
  const montsweep_status status = device->status;
  device->status = MONTSWEEP_OK;
  device->is_known &= status != MONTSWEEP_WRONG_DESIGN;
  if (device->is_known) {
    if (status) reset(device), device->is_prepared = false;
    wipe(device, device->has_secret && (status || !device->design->names_its_secrets));
  }
  if (cost) *cost = device->cost;
  device->has_turn = false;
  device->left_at = *device->turns += 1;
  montsweep_unlock(device);
  return status;
}

// What a kernel's driver.c has to work with, beside numbers.h. It does what host.py does, in two functions:
//
//   static void send(montsweep_device* device, JOB* job)     writes the operands, and makes the calls
//   static void receive(montsweep_device* device, JOB* job)  reads the result
#ifndef MONTSWEEP_HOST_H
#define MONTSWEEP_HOST_H

#include "internal.h"
#include "numbers.h"

// As device.write(name, to_words(value, width, count), first), where width is that of the argument's elements.
static inline void put(montsweep_device* device, int argument, size_t first, size_t count, number value) {
  montsweep_put(device, argument, first, count, &value, sizeof value, device->design->arguments[argument].bits);
}

static inline void put_all(montsweep_device* device, int argument, number value) {
  put(device, argument, 0, device->design->arguments[argument].elements, value);
}

// As device.write(name, values), for elements that are whole numbers.
static inline void put_each(montsweep_device* device, int argument, size_t count, const number values[]) {
  montsweep_put(device, argument, 0, count, values, count * sizeof *values, 8 * sizeof *values);
}

// As from_words(device.read(name, first, count), width).
static inline number get(montsweep_device* device, int argument, size_t first, size_t count) {
  number value;
  montsweep_get(device, argument, first, count, &value, sizeof value, device->design->arguments[argument].bits);
  return value;
}

static inline number get_all(montsweep_device* device, int argument) {
  return get(device, argument, 0, device->design->arguments[argument].elements);
}

// For an argument that holds x, y, and a number that is 0 at infinity.
static inline void get_point(montsweep_device* device, int argument, montsweep_multiple* job) {
  job->result_x = get(device, argument, 0, 1);
  job->result_y = get(device, argument, 1, 1);
  job->is_infinity = is_zero(get(device, argument, 2, 1));
}

// Whether this is the first job since the fabric may have lost what driver.c left in it.
static inline bool must_prepare(montsweep_device* device) {
  const bool was_prepared = device->is_prepared;
  device->is_prepared = true;
  return !was_prepared;
}

#endif

// Moves elements over the bus, and makes calls.
#include "internal.h"

static void store(montsweep_device* device, uint32_t offset, uint32_t value) {
  device->cost.bus_words++;
  device->queue ? montsweep_queue_store(device, offset, value) : montsweep_store(device, offset, value);
}

static uint32_t load(montsweep_device* device, const montsweep_argument* argument, uint32_t offset) {
  if (device->queue) return argument->answers[(offset - argument->offset) / 4];
  device->cost.bus_words++;
  return montsweep_load(device, offset);
}

static uint32_t lowest(uint64_t value, uint32_t bits) { return bits < 32 ? value & ((1u << bits) - 1) : value; }

// Up to 32 bits, from bit `at` on.
static uint32_t field(const uint8_t* bytes, size_t size, size_t at, uint32_t bits) {
  uint64_t five = 0;
  for (size_t k = at / 8 + 5; k-- > at / 8;) five = five << 8 | (k < size ? bytes[k] : 0);
  return lowest(five >> at % 8, bits);
}

static void add_field(uint8_t* bytes, size_t size, size_t at, uint32_t value) {
  uint64_t five = (uint64_t)value << at % 8;
  for (size_t k = at / 8; k < at / 8 + 5 && k < size; k++, five >>= 8) bytes[k] |= (uint8_t)five;
}

// The argument, if the turn goes on and it has those elements.
static const montsweep_argument* checked(montsweep_device* device, int number, size_t first, size_t count) {
  if (number >= 0 && number < device->design->argument_count && montsweep_is_well(device)) {
    const montsweep_argument* argument = &device->design->arguments[number];
    if (first <= argument->elements && count <= argument->elements - first) return argument;
  }
  montsweep_fail(device, MONTSWEEP_BAD_INPUT);
  return NULL;
}

// Of an element in the caller's array.
static size_t bytes_of(const montsweep_argument* argument) {
  return argument->stride < 4 ? argument->stride : (argument->bits + 31) / 32 * 4;
}

typedef uint32_t __attribute__((may_alias)) any_word;

// The words that these elements fill, if they lie in `memory` just as they do on the bus; or else 0.
static size_t whole_words(const montsweep_argument* argument, size_t first, size_t count, const void* memory,
                          size_t size, size_t step) {
  const size_t stride = argument->stride, used = bytes_of(argument);
  const size_t bytes = count * used;
  const bool is_alike = step == 8 * used && (count == 1 || used == stride) && bytes <= size;
  return is_alike && (first * stride | bytes | (uintptr_t)memory) % 4 == 0 ? bytes / 4 : 0;
}

void montsweep_put(montsweep_device* device, int number, size_t first, size_t count, const void* from, size_t size,
                   size_t step) {
  const montsweep_argument* argument = checked(device, number, first, count);
  const size_t words = argument && !device->queue ? whole_words(argument, first, count, from, size, step) : 0;
  if (words) {
    const uint32_t offset = argument->offset + first * argument->stride;
#pragma GCC unroll 4
    for (size_t k = 0; k < words; k++) montsweep_store(device, offset + 4 * k, ((const any_word*)from)[k]);
    device->cost.bus_words += words;
    return;
  }
  uint32_t word = 0, filled = 0;  // A bit for each of the word's bytes.
  for (size_t i = 0; argument && i < count; i++) {
    for (uint32_t low = 0; low < argument->bits; low += 32) {
      const uint32_t offset = argument->offset + (first + i) * argument->stride + low / 8, byte = offset % 4;
      word |= field(from, size, i * step + low, argument->bits - low) << 8 * byte;
      filled |= lowest(15, argument->stride) << byte;
      if (filled < 8 && i < count - 1) continue;
      store(device, (offset - byte) | (15 - filled) << device->design->keep_shift, word);
      word = filled = 0;
    }
  }
}

void montsweep_get(montsweep_device* device, int number, size_t first, size_t count, void* to, size_t size,
                   size_t step) {
  const montsweep_argument* argument = checked(device, number, first, count);
  const bool is_plain = argument && !device->queue && !(argument->is_signed && argument->bits % 32);
  const size_t words = is_plain ? whole_words(argument, first, count, to, size, step) : 0;
  if (words) {
    const uint32_t offset = argument->offset + first * argument->stride;
#pragma GCC unroll 4
    for (size_t k = 0; k < words; k++) ((any_word*)to)[k] = montsweep_load(device, offset + 4 * k);
    montsweep_erase((any_word*)to + words, size - 4 * words);
    device->cost.bus_words += words;
    return;
  }
  montsweep_erase(to, size);
  if (argument && device->queue && !(argument->answers && montsweep_queue_has_answers(device)))
    montsweep_fail(device, MONTSWEEP_BAD_INPUT);
  uint32_t word = 0;
  for (size_t i = 0; montsweep_is_well(device) && i < count; i++) {
    for (uint32_t low = 0; low < argument->bits; low += 32) {
      const uint32_t offset = argument->offset + (first + i) * argument->stride + low / 8, byte = offset % 4;
      const uint32_t bits = argument->bits - low;
      if (i == 0 || byte == 0) word = load(device, argument, offset - byte);
      const uint32_t sign = argument->is_signed && bits < 32 ? 1u << (bits - 1) : 0;
      add_field(to, size, i * step + low, lowest((lowest(word >> 8 * byte, bits) ^ sign) - sign, step - low));
    }
  }
}

// As bytes_of, or 0 for an argument that has no elements on the bus.
static size_t element_size(montsweep_device* device, int number) {
  if (number < 0 || number >= device->design->argument_count) return 0;
  const montsweep_argument* argument = &device->design->arguments[number];
  if (argument->is_buffer) montsweep_fail(device, MONTSWEEP_BAD_INPUT);
  return argument->is_buffer ? 0 : bytes_of(argument);
}

montsweep_status montsweep_write(montsweep_device* device, int argument, size_t first, size_t count,
                                 const void* elements) {
  const size_t size = element_size(device, argument);
  montsweep_put(device, argument, first, count, elements, count * size, 8 * size);
  if (device->has_turn) device->is_prepared = false;
  return montsweep_state(device);
}

montsweep_status montsweep_read(montsweep_device* device, int argument, size_t first, size_t count, void* elements) {
  const size_t size = element_size(device, argument);
  const bool exists = size && count <= device->design->arguments[argument].elements;
  montsweep_get(device, argument, first, count, elements, exists ? count * size : 0, 8 * size);
  return montsweep_state(device);
}

// Reads a register until its busy bit is clear.
static uint32_t wait_for(montsweep_device* device, uint32_t offset) {
  device->cost.bus_words++;
  for (const uint32_t start = montsweep_milliseconds();;) {
    const bool is_late = montsweep_milliseconds() - start > device->timeout_ms;
    const uint32_t value = montsweep_load(device, offset);
    if (is_late && value & MONTSWEEP_BUSY) montsweep_fail(device, MONTSWEEP_TIMEOUT);
    if (is_late || !(value & MONTSWEEP_BUSY)) return value;
  }
}

void montsweep_count_call(montsweep_device* device, uint32_t status, uint32_t cycles) {
  if ((status >> 16 & 0x7FFF) != device->owner) montsweep_fail(device, MONTSWEEP_WRONG_DESIGN);
  device->cost.calls++, device->cost.cycles += cycles;
}

montsweep_status montsweep_call(montsweep_device* device) {
  if (!montsweep_is_well(device)) return montsweep_state(device);
  store(device, MONTSWEEP_COMMAND, MONTSWEEP_START);
  if (device->queue) {
    montsweep_queue_call(device);
    return device->status;
  }
  const uint32_t status = wait_for(device, MONTSWEEP_STATUS), cycles = status & 0xFFFF;
  montsweep_count_call(device, status, cycles == 0xFFFF ? montsweep_load(device, MONTSWEEP_CYCLES) : cycles);
  return device->status;
}

// Where a buffer's registers are, or 0.
static uint32_t buffer_offset(montsweep_device* device, int number, size_t stream) {
  const montsweep_argument* argument = checked(device, number, 0, 0);
  if (argument && argument->is_buffer && stream < argument->bytes / MONTSWEEP_BUFFER_BYTES)
    return argument->offset + MONTSWEEP_BUFFER_BYTES * stream;
  montsweep_fail(device, MONTSWEEP_BAD_INPUT);
  return 0;
}

montsweep_status montsweep_set_buffer(montsweep_device* device, int argument, size_t stream, uint32_t address,
                                      uint32_t words) {
  const uint32_t offset = buffer_offset(device, argument, stream);
  if (offset)
    store(device, offset + MONTSWEEP_BUFFER_ADDRESS, address), store(device, offset + MONTSWEEP_BUFFER_COUNT, words);
  return montsweep_state(device);
}

montsweep_status montsweep_moved(montsweep_device* device, int argument, size_t stream, uint32_t* words) {
  const uint32_t offset = buffer_offset(device, argument, stream);
  *words = offset ? wait_for(device, offset + MONTSWEEP_BUFFER_MOVED) & ~MONTSWEEP_BUSY : 0;
  return montsweep_state(device);
}

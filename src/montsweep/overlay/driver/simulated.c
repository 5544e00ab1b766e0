// The simulated board: the overlay's own Verilog, which `montsweep cc --simulate` links in.
//
// The fabric lies in a file: the count of turns, the overlay's identity, and from byte 64 the model. Each opening makes
// a new one in memory, unless MONTSWEEP_BOARD names a file for processes to share.
#ifdef MONTSWEEP_SIMULATED
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "internal.h"

enum { FABRIC_AT = 64 };

size_t montsweep_board_size(void);
void montsweep_board_program(void* board);
void montsweep_board_add_memory(void* board, int master, void* cells, size_t bytes, size_t address);
const char* montsweep_board_fault(void* board, uint64_t* at);
bool montsweep_board_read(void* board, const uint32_t* words, uint32_t* data, uint32_t count);
bool montsweep_board_write(void* board, const uint32_t* words, const uint32_t* data, uint32_t count);

static bool attach(montsweep_device* device) {
  const size_t bytes = FABRIC_AT + montsweep_board_size();
  uint32_t start[2] = {0, 0};
  const bool is_new = pread(device->board_file, start, sizeof start, 0) <= 4;
  if (is_new ? ftruncate(device->board_file, bytes) != 0 : start[1] != device->design->identity) return false;
  uint32_t* file = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, device->board_file, 0);
  if (file == MAP_FAILED) return false;
  device->turns = file, device->board = (char*)file + FABRIC_AT;
  if (is_new) montsweep_board_program(device->board), file[1] = device->design->identity;
  return true;
}

bool montsweep_map(montsweep_device* device) {
  const char* shared = secure_getenv("MONTSWEEP_BOARD");
  device->timeout_ms = 600000;
  device->board_file =
      shared && *shared ? open(shared, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : memfd_create("board", MFD_CLOEXEC);
  snprintf(device->lock_path, sizeof device->lock_path, "/proc/self/fd/%d", device->board_file);
  if (!montsweep_lock(device)) return false;
  const bool is_attached = attach(device);
  montsweep_unlock(device);
  if (!is_attached) close(device->board_file);
  return is_attached;
}

void montsweep_unmap(montsweep_device* device) {
  munmap((void*)device->turns, FABRIC_AT + montsweep_board_size());
  close(device->board_file);
}

// A real board would hang, or spoil memory.
static void require(montsweep_device* device, bool has_answered) {
  uint64_t at;
  if (has_answered && !montsweep_board_fault(device->board, &at)) return;
  fputs("montsweep: the simulated wrapper did not answer, or reached outside its buffers\n", stderr);
  abort();
}

uint32_t montsweep_load(montsweep_device* device, uint32_t offset) {
  uint32_t word = (device->design->offset + offset) / 4, value;
  require(device, montsweep_board_read(device->board, &word, &value, 1));
  return value;
}

void montsweep_store(montsweep_device* device, uint32_t offset, uint32_t value) {
  const uint32_t word = (device->design->offset + offset) / 4;
  require(device, montsweep_board_write(device->board, &word, &value, 1));
}

void* montsweep_simulated_memory(montsweep_device* device, int master, size_t bytes, uint32_t* address) {
  void* cells = calloc(bytes / 4 + 1, 4);
  *address = 0x1000000u * (master + 1);
  montsweep_board_add_memory(device->board, master, cells, bytes, *address);
  return cells;
}
#endif

typedef int montsweep_simulated;  // C has no empty files.

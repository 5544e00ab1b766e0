// Linux: the fabric is mapped from /dev/mem, and a turn is a lock on a file.
#if defined(__linux__) && !defined(MONTSWEEP_BARE_METAL)
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "internal.h"

// The file is opened anew for each turn, since threads and forked processes would share an older one's lock.
bool montsweep_lock(montsweep_device* device) {
  const int file = open(device->lock_path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  while (flock(file, LOCK_EX))
    if (errno != EINTR) return close(file), false;
  device->lock = file;
  return true;
}

void montsweep_unlock(montsweep_device* device) {
  const int file = device->lock;
  flock(file, LOCK_UN);
  close(file);
}

uint32_t montsweep_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint32_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#ifndef MONTSWEEP_SIMULATED
#ifndef MONTSWEEP_MEMORY_FILE
#define MONTSWEEP_MEMORY_FILE "/dev/mem"
#endif
#ifndef MONTSWEEP_LOCK_FILE
#define MONTSWEEP_LOCK_FILE "/run/lock/montsweep"
#endif

static uint32_t* map(const char* path, int flags, size_t bytes, off_t offset) {
  const int file = open(path, O_RDWR | O_CLOEXEC | flags, 0644);
  if (file < 0) return NULL;
  const bool is_long_enough = !(flags & O_CREAT) || !posix_fallocate(file, 0, bytes);
  void* mapped = is_long_enough ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset) : MAP_FAILED;
  close(file);
  return mapped == MAP_FAILED ? NULL : mapped;
}

bool montsweep_map(montsweep_device* device) {
  snprintf(device->lock_path, sizeof device->lock_path, "%s", MONTSWEEP_LOCK_FILE);
  uint32_t* const all = map(MONTSWEEP_MEMORY_FILE, O_SYNC, MONTSWEEP_BYTES, MONTSWEEP_BASE_ADDRESS);
  if (!all) return false;
  device->words = all + device->design->offset / 4;
  device->turns = map(device->lock_path, O_CREAT | O_NOFOLLOW, sizeof *device->turns, 0);
  if (!device->turns) montsweep_unmap(device);
  return device->turns;
}

void montsweep_unmap(montsweep_device* device) {
  munmap((char*)device->words - device->design->offset, MONTSWEEP_BYTES);
  if (device->turns) munmap((void*)device->turns, sizeof *device->turns);
}
#endif
#endif

typedef int montsweep_linux;  // C has no empty files.

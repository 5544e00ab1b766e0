// Drives the zoo, which has an argument of every kind. Exits at the first expectation that fails.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "montsweep.h"

#define EXPECT(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))
#define WRITE(name, first, count, ...) montsweep_write(device, MONTSWEEP_ARG_##name, first, count, __VA_ARGS__)
#define READ(name, first, count, to) montsweep_read(device, MONTSWEEP_ARG_##name, first, count, to)

static montsweep_device shared, *const device = &shared;

static void every_kind(void) {
  int16_t shorts[5];
  uint8_t cells[6];
  uint32_t wide[3], result;
  montsweep_cost cost;
  EXPECT(montsweep_call(device) == MONTSWEEP_BAD_INPUT);
  montsweep_begin(device);
  WRITE(bytes, 0, 7, (uint8_t[]){2, 0, 0, 0, 0, 9, 0});
  WRITE(shorts, 0, 5, (int16_t[]){-2000, 1, -2, 3, 4});
  WRITE(wide, 1, 1, (uint32_t[]){0xFFFFFFFF, 1, 0x3E});
  WRITE(big, 0, 1, (uint32_t[]){1, 0, 1, 0});
  WRITE(cells, 0, 6, (uint8_t[]){1, 2, 3, 4, 5, 6});
  WRITE(cells, 1, 2, (uint8_t[]){20, 30});
  WRITE(spin, 0, 1, (uint32_t[]){70000});
  montsweep_call(device);
  READ(shorts, 0, 5, shorts), READ(cells, 0, 6, cells), READ(wide, 2, 1, wide), READ(return, 0, 1, &result);
  EXPECT(montsweep_end(device, &cost) == MONTSWEEP_OK && cost.calls == 1 && cost.cycles == 70003);
  EXPECT(!memcmp(shorts, (int16_t[]){-2000, 1, -2, 3, -2009}, sizeof shorts));
  EXPECT(!memcmp(cells, (uint8_t[]){1, 25, 30, 4, 5, 6}, sizeof cells));
  EXPECT(wide[0] == 0 && wide[1] == 2 && wide[2] == 0x3F && result == 0x330000);

  montsweep_begin(device);
  EXPECT(WRITE(cells, 5, 2, cells) == MONTSWEEP_BAD_INPUT && montsweep_call(device) == MONTSWEEP_BAD_INPUT);
  EXPECT(montsweep_end(device, &cost) == MONTSWEEP_BAD_INPUT && cost.calls == 0);
}

typedef struct {
  uint8_t cells[6];
  uint32_t big[4];
} sum;

static void send(montsweep_device* device, void* job) {
  WRITE(cells, 0, 6, ((sum*)job)->cells), WRITE(big, 0, 1, ((sum*)job)->big), WRITE(spin, 0, 1, (uint32_t[]){5});
  montsweep_call(device);
}

static void receive(montsweep_device* device, void* job) { READ(cells, 0, 6, ((sum*)job)->cells); }

// Adds `addend` to each of so many numbers, in a turn. The kernel hangs on the last, if it is to.
static montsweep_status add(uint8_t addend, int count, bool hangs) {
  sum jobs[100] = {{{0}, {0}}};
  for (int k = 0; k < count; k++) jobs[k].cells[1] = k, jobs[k].cells[4] = addend;
  jobs[count - 1].big[0] = hangs ? 0xDEAD : 0;
  montsweep_begin(device);
  montsweep_batch(device, send, receive, jobs, sizeof *jobs, count);
  const montsweep_status status = montsweep_end(device, NULL);
  for (int k = 0; !status && k < count; k++) EXPECT(jobs[k].cells[1] == (uint8_t)(k + addend));
  return status;
}

static void* keep_adding(void* addend) {
  for (int k = 0; k < 200; k++) EXPECT(add(*(uint8_t*)addend, 1 + k % 3, false) == MONTSWEEP_OK);
  return NULL;
}

int main(int argc, char** argv) {
  const char* task = argv[argc - 1];
  const montsweep_status opened = montsweep_open(device, &montsweep_overlay);
  if (opened) return puts(montsweep_message(opened)), 0;
  if (!strcmp(task, "kinds")) every_kind();
  if (!strcmp(task, "batch")) EXPECT(add(7, 100, false) == MONTSWEEP_OK);
  if (!strcmp(task, "hang")) {
    device->timeout_ms = 200;
    for (int count = 1; count < 4; count += 2)
      EXPECT(add(1, count, true) == MONTSWEEP_TIMEOUT && add(2, count, false) == MONTSWEEP_OK);
  }
  if (!strcmp(task, "threads")) {
    pthread_t other;
    pthread_create(&other, NULL, keep_adding, &(uint8_t){10});
    keep_adding(&(uint8_t){20});
    pthread_join(other, NULL);
  }
  if (!strcmp(task, "die")) montsweep_begin(device), WRITE(cells, 0, 1, (uint8_t[]){99}), _Exit(0);
  if (!strcmp(task, "look")) device->timeout_ms = 20, puts(montsweep_message(add(1, 1, false)));
  montsweep_close(device);
  return 0;
}

// Runs many jobs through the wrapper's queue, so that one's operands move while another is computed.
//
// A job's answers are the status and cycles of each of its calls, and then the words of each result. They are due once
// the job before has been received, which is after this one has been sent.
#include "internal.h"

struct montsweep_queue {
  uint32_t room;
  uint32_t calls_sent, call_words_due, status;
  int argument;  // The result that is due next, and how many of its words have come.
  uint32_t words;
  bool is_receiving;
};

static bool is_due(montsweep_device* device) {
  struct montsweep_queue* queue = device->queue;
  for (; queue->argument < device->design->argument_count; queue->argument++, queue->words = 0) {
    const montsweep_argument* argument = &device->design->arguments[queue->argument];
    if (argument->answers && 4 * queue->words < argument->bytes) return true;
  }
  return false;
}

static void take_answer(montsweep_device* device) {
  struct montsweep_queue* queue = device->queue;
  const uint32_t answer = montsweep_load(device, MONTSWEEP_ANSWER);
  device->cost.bus_words++;
  if (!queue->call_words_due) {
    device->design->arguments[queue->argument].answers[queue->words++] = answer;
  } else if (--queue->call_words_due % 2) {
    queue->status = answer;
  } else {
    montsweep_count_call(device, queue->status, answer);
  }
}

// Takes the answers that are due as they come, until there is room for an order; or until the last has come.
static void wait_for(montsweep_device* device, bool wants_room) {
  struct montsweep_queue* queue = device->queue;
  uint32_t start = montsweep_milliseconds();
  device->cost.bus_words++;
  while (montsweep_is_well(device) && (wants_room ? !queue->room : is_due(device))) {
    const bool is_late = montsweep_milliseconds() - start > device->timeout_ms;
    const uint32_t counts = montsweep_load(device, MONTSWEEP_STATUS), room = MONTSWEEP_QUEUE_WORDS - (counts & 0x3FF);
    bool has_moved = room > queue->room;
    queue->room = room;
    for (uint32_t ready = counts >> 16 & 0x3FF; ready && is_due(device); ready--) take_answer(device), has_moved = true;
    if (has_moved) start = montsweep_milliseconds();
    if (!has_moved && is_late) montsweep_fail(device, MONTSWEEP_TIMEOUT);
  }
}

void montsweep_queue_store(montsweep_device* device, uint32_t offset, uint32_t value) {
  if (device->queue->is_receiving) montsweep_fail(device, MONTSWEEP_BAD_INPUT);
  if (!device->queue->room) wait_for(device, true);
  if (montsweep_is_well(device)) device->queue->room--, montsweep_store(device, offset, value);
}

static void order_run(montsweep_device* device, uint32_t offset, uint32_t bytes, bool clears) {
  device->cost.bus_words++;
  montsweep_queue_store(device, offset | 15u << device->design->keep_shift, (uint32_t)clears << 31 | (bytes / 4 - 1));
}

void montsweep_queue_call(montsweep_device* device) {
  order_run(device, MONTSWEEP_STATUS, 8, false);
  device->queue->calls_sent++;
}

bool montsweep_queue_has_answers(const montsweep_device* device) { return device->queue->is_receiving; }

// Ends the job that has just been sent.
static void order_results(montsweep_device* device) {
  struct montsweep_queue* queue = device->queue;
  const montsweep_argument *first = device->design->arguments, *end = first + device->design->argument_count;
  queue->call_words_due = 2 * queue->calls_sent, queue->calls_sent = 0, queue->argument = 0, queue->words = 0;
  for (const montsweep_argument* each = first; each < end; each++)
    if (each->answers) order_run(device, each->offset, each->bytes, false);
  for (const montsweep_argument* each = first; each < end; each++)
    if (each->is_secret) order_run(device, each->offset, each->bytes, true);
}

montsweep_status montsweep_batch(montsweep_device* device, montsweep_step* send, montsweep_step* receive, void* jobs,
                                 size_t job_size, size_t count) {
  const montsweep_design* design = device->design;
  char* const job = jobs;
  if (!design->has_queue || count < 2 || !montsweep_is_well(device)) {
    for (size_t i = 0; i < count; i++) send(device, job + i * job_size), receive(device, job + i * job_size);
    return montsweep_state(device);
  }
  struct montsweep_queue queue = {.room = MONTSWEEP_QUEUE_WORDS, .argument = design->argument_count};
  montsweep_store(device, MONTSWEEP_QUEUE, 0);
  device->queue = &queue;
  send(device, job);
  for (size_t i = 0; i < count; i++) {
    order_results(device);
    if (i + 1 < count) send(device, job + (i + 1) * job_size);
    wait_for(device, false);
    queue.is_receiving = true;
    receive(device, job + i * job_size);
    queue.is_receiving = false;
  }
  device->queue = NULL, device->cost.bus_words += 2;
  montsweep_store(device, MONTSWEEP_ANSWER, 0);
  for (int k = 0; k < design->argument_count; k++)
    if (design->arguments[k].answers) montsweep_erase(design->arguments[k].answers, design->arguments[k].bytes);
  return device->status;
}

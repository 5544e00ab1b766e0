// The system's surroundings in simulation: the loader, and what counts its cycles. machine.py has the same struct.

struct Tally {
  uint64_t cycles, calls, call_cycles, bus_words, kernel_cycles;  // Of the timed part of the program.
  uint64_t all_cycles, this_call, unspent;
  uint32_t is_timed, value, trapped_at, pc, first_pc, pc_count;
  uint32_t* by_pc;  // The cycles of each instruction while the kernel was idle.
};

enum Outcome { STARTS, ENDS, EXITS, TRAPS_AT, TRAPS, STRAYS, RUNS };  // The first five are start.c's reports.

#define PIN(name) (*words(top.p_##name))

__attribute__((noinline)) static void evaluate(Top& top) { top.evaluate(); }

static void idle(Top& top, int cycles) {
  while (cycles--) evaluate(top), top.commit();
}

EXPORT Top* create() {
  Top& top = *new Top();
  PIN(reset) = PIN(halt) = 1;
  idle(top, 4);
  PIN(reset) = 0;
  return &top;
}

EXPORT void destroy(Top* top) { delete top; }

EXPORT void move(Top& top, uint32_t address, uint32_t* data, uint32_t count, bool writes) {
  PIN(halt) = 1;
  idle(top, 4);
  for (uint32_t k = 0; k < count; k++) {
    PIN(loader__address) = address + 4 * k, PIN(loader__data) = data[k], PIN(loader__writes) = writes;
    idle(top, writes ? 1 : 2);
    if (!writes) data[k] = PIN(loader__answer);
  }
  PIN(loader__writes) = PIN(halt) = 0;
}

// A cycle in which no instruction is in the last stage is charged to the next that is.
static void count(Top& top, Tally& tally) {
  tally.cycles++, tally.bus_words += PIN(moves);
  tally.this_call = PIN(busy) ? tally.this_call + 1 : 0;
  tally.calls += tally.this_call == 1;
  if (tally.this_call > tally.call_cycles) tally.call_cycles = tally.this_call;
  PIN(busy) ? tally.kernel_cycles++ : tally.unspent++;
  const uint32_t index = (tally.pc - tally.first_pc) / 4;
  if (PIN(core_2e_lastStageIsValid) && index < tally.pc_count) tally.by_pc[index] += tally.unspent, tally.unspent = 0;
}

EXPORT Outcome run(Top& top, Tally& tally, uint64_t until) {
  for (; tally.all_cycles < until; tally.all_cycles++, top.commit()) {
    evaluate(top);
    if (PIN(core_2e_lastStageIsValid)) tally.pc = PIN(core_2e_lastStagePc);
    if (tally.is_timed) count(top, tally);
    const uint32_t report = PIN(address) % (1 << 30) / 4;
    if (PIN(strays) || (PIN(reports) && report > TRAPS)) return tally.value = PIN(address), STRAYS;
    if (!PIN(reports)) continue;
    if (report == TRAPS_AT) tally.trapped_at = PIN(data);
    if (report == EXITS || report == TRAPS) return tally.value = PIN(data), Outcome(report);
    tally.is_timed = report == STARTS;
  }
  return RUNS;
}

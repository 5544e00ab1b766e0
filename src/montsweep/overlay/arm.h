// The ARM's side of the simulated board: an AXI4-Lite master that makes one 32-bit transfer at a time.
// _simulated.py defines STATUS_AT, BUSY and RANGE_WORDS before this, and `montsweep_board_add_memory` after it.

struct Board : Top {
  Run run;
  Part* memories;  // one behind each of the wrapper's AXI masters
  uint32_t pace;   // the least cycles that a transfer takes
};

#define PIN(name) (*words(top.p_s__axi__##name))

// The cycles that a transfer may take before the bus counts as hung.
static const uint32_t PATIENCE = 64;
// The status reads that stand for one of the driver's. The fabric runs on between them, with no trip to Python.
static const int POLLS = 1 << 14;

// Runs a cycle, and drops each VALID that met its READY. Returns whether the response came.
__attribute__((noinline)) static bool tick(Board& top, uint32_t& read_data) {
  bool awready, wready, arready, response;
  cycle<Top>(top, [&] {
    awready = PIN(awready), wready = PIN(wready), arready = PIN(arready);
    response = PIN(bvalid) || PIN(rvalid);
    read_data = PIN(rdata);
    for (Part* part = top.memories; part; part = part->next) part->sample(top.run, true);
  });
  for (Part* part = top.memories; part; part = part->next) part->drive(top.run);
  top.run.cycles++;
  PIN(awvalid) &= !awready, PIN(wvalid) &= !wready, PIN(arvalid) &= !arready;
  return response;
}

static bool finish(Board& top, uint32_t& read_data) {
  for (uint32_t i = 1, ignored; i <= PATIENCE; i++) {
    if (!tick(top, read_data)) continue;
    for (; i < top.pace; i++) tick(top, ignored);
    return true;
  }
  return false;
}

EXPORT size_t montsweep_board_size() { return sizeof(Board); }

// Programs the fabric that lies at `place`. Without memories it holds no pointer, so processes can share it.
EXPORT void montsweep_board_program(void* place) {
  Board *fresh = new Board(), &top = *(Board*)memcpy(place, (void*)fresh, sizeof(Board));
  delete fresh;
  uint32_t ignored;
  for (int i = 0; i < 8; i++) {
    PIN(aresetn) = i >= 4;
    tick(top, ignored);
  }
  PIN(wstrb) = 15, PIN(bready) = 1, PIN(rready) = 1;
}

EXPORT void montsweep_board_free_memories(Board& top) {
  while (Part* part = top.memories) top.memories = part->next, delete part;
}

#ifdef HAS_MASTERS
static void add_memory(Board& top, const size_t* row, size_t fields) {
  Memories* part = new Memories;
  part->fill(row, 1, fields);
  part->next = top.memories, top.memories = part;
}
#endif

// What a memory has had to refuse, if anything.
EXPORT const char* montsweep_board_fault(Board& top, uint64_t& at) {
  at = top.run.at;
  return top.run.fault;
}

EXPORT void montsweep_board_set_pace(Board& top, uint32_t cycles) { top.pace = cycles; }

EXPORT uint64_t montsweep_board_cycles(Board& top) { return top.run.cycles; }

EXPORT bool montsweep_board_write(Board& top, const uint32_t* addresses, const uint32_t* data, uint32_t count) {
  uint32_t ignored;
  for (uint32_t i = 0; i < count; i++) {
    PIN(awaddr) = 4 * addresses[i], PIN(wdata) = data[i], PIN(awvalid) = 1, PIN(wvalid) = 1;
    if (!finish(top, ignored)) return false;
  }
  return true;
}

EXPORT bool montsweep_board_read(Board& top, const uint32_t* addresses, uint32_t* data, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    int polls = 0;
    do {
      PIN(araddr) = 4 * addresses[i], PIN(arvalid) = 1;
      if (!finish(top, data[i])) return false;
    } while (addresses[i] % RANGE_WORDS == STATUS_AT && data[i] & BUSY && ++polls < POLLS);
  }
  return true;
}

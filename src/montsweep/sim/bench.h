// The test bench around a module with Vitis HLS's ports: the ap_ctrl_hs or ap_ctrl_chain handshake, and a part for each
// argument. simulation.py puts the parts' headers before this, and `list_ports` and `new_part` after it.

// Each struct has its mirror in simulation.py.
struct Port {
  uint32_t* words;
  size_t width;
};

struct Bench {
  Run run;
  uint32_t *reset, *start, *done, *ready, *proceed;
  Part* parts;
  Top* top;
  void (*on_cycle)();  // Sees the signals just before each rising edge.
  uint32_t still, was_done;
  Staller staller;
};

enum Outcome { RUNNING, DONE, FAULT };

template <class Signal>
static Port port(Signal& signal) {
  return {words(signal), Signal::bits};
}
// Optimising this would take ten seconds for a module with 500 ports.
__attribute__((optnone)) static void list_ports(Top& top, Port* ports);
static Part* new_part(int kind, const size_t* rows, size_t count, size_t fields);

template <class Kind>
static Part* filled(const size_t* rows, size_t count, size_t fields) {
  Kind* part = new Kind;
  part->fill(rows, count, fields);
  return part;
}

static Outcome fail(Bench& bench, const char* fault) {
  if (!bench.run.fault) bench.run.fault = fault;
  return FAULT;
}

__attribute__((noinline)) static Outcome tick(Bench& bench, bool busy, bool overlapped = false) {
  Run& run = bench.run;
  bool done, ready, proceed = !bench.proceed || (*bench.proceed = !bench.staller.waits(run));
  bool changed = cycle(*bench.top, [&] {
    if (bench.on_cycle) bench.on_cycle();
    done = *bench.done, ready = *bench.ready;
    if (*bench.reset) return;
    for (Part* part = bench.parts; part; part = part->next) part->sample(run, busy);
  });
  if (*bench.reset) return RUNNING;
  for (Part* part = bench.parts; part; part = part->next) part->drive(run);
  if (ready) *bench.start = 0;
  bench.still = changed ? 0 : bench.still + 1;
  if (run.fault || !busy) return run.fault ? FAULT : RUNNING;
  if (bench.was_done && !done) return fail(bench, "ap_done fell before ap_continue");
  if (done && proceed) return *bench.start && !overlapped ? fail(bench, "ap_done came before ap_ready") : DONE;
  bench.was_done = done;
  if (bench.still <= 1000) return RUNNING;
  for (Part* part = bench.parts; part; part = part->next) part->hang(run);
  return fail(bench, "the hardware hangs: nothing has changed for 1,000 cycles, and ap_done is still low");
}

// Makes the module, and lists where its ports are.
EXPORT void create(Bench* bench, Port* ports) { list_ports(*(bench->top = new Top), ports); }

EXPORT void add_part(Bench* bench, const char* name, int kind, const size_t* rows, size_t count, size_t fields) {
  Part* part = new_part(kind, rows, count, fields);
  part->name = name, part->next = bench->parts;
  bench->parts = part;
}

EXPORT void destroy(Bench* bench) {
  while (Part* part = bench->parts) bench->parts = part->next, delete part;
  delete bench->top;
}

EXPORT void reset(Bench* bench) {
  *bench->reset = 1, *bench->start = 0;
  for (int i = 0; i < 3; i++) tick(*bench, false);
  *bench->reset = 0;
}

// Starts a call if `cycles` is 0, and runs it until it ends or `cycles` reaches `until`.
EXPORT int run(Bench* bench, uint64_t until) {
  Run& run = bench->run;
  if (run.cycles == 0) {
    run.fault = run.culprit = nullptr;
    for (Part* part = bench->parts; part; part = part->next) part->begin(run);
    *bench->start = 1, bench->still = bench->was_done = 0;
  }
  Outcome outcome = RUNNING;
  for (; outcome == RUNNING && run.cycles < until; run.cycles++) outcome = tick(*bench, true);
  if (outcome != DONE) return outcome;
  for (Part* part = bench->parts; part; part = part->next) part->end(run);
  return tick(*bench, false) == FAULT ? FAULT : DONE;
}

// Offers each of `calls` calls as soon as the one before is taken, and notes when each ends. Gives how many did.
EXPORT int run_overlapped(Bench* bench, int calls, uint64_t until, uint64_t* ends) {
  Run& run = bench->run;
  run.fault = run.culprit = nullptr;
  for (Part* part = bench->parts; part; part = part->next) part->begin(run);
  bench->still = bench->was_done = 0;
  int offered = 0, ended = 0;
  for (run.cycles = 0; ended < calls && !run.fault && run.cycles < until; run.cycles++) {
    if (!*bench->start && offered < calls) *bench->start = 1, offered++;
    if (tick(*bench, true, true) == DONE) ends[ended++] = run.cycles;
  }
  return ended;
}

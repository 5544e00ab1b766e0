// The memory behind an AXI4 master. It answers after a fixed latency, and then moves a beat a cycle.
//
// A write takes effect only with its response, and a read sees the memory as it is when each beat leaves. So a master
// that counts on any order between the two gets wrong data.

template <class T, size_t N>
struct Ring {
  T slots[N];
  size_t head, tail;
  size_t size() { return tail - head; }
  bool has_room() { return size() < N; }
  T& operator[](size_t k) { return slots[(head + k) % N]; }
  T& push() { return slots[tail++ % N]; }
};

struct Burst {
  size_t element, beats;
  uint64_t time;
};
struct Beat {
  uint32_t data[32], strobes[4], last;
  uint64_t time;
};
struct AddressChannel {
  uint32_t *address, *length, *size, *burst, *valid, *ready;
};

struct Memory {
  AddressChannel ar, aw;
  uint32_t *rdata, *rlast, *rvalid, *rready, *wdata, *wstrb, *wlast, *wvalid, *wready, *bvalid, *bready, *offset;
  uint32_t* cells;  // Each element has `width` bits, and starts `stride` bits after the one before.
  size_t count, stride, width, element_bytes, bus_bytes, base, latency;
  Ring<Burst, 16> reads, writes;
  Ring<Beat, 256> beats;
  uint32_t offers[3][38];  // What AR, AW and W showed when they were last kept waiting.
  bool waiting[3], read_taken, response_taken;
  Staller stallers[5];
};

struct Memories : PartOf<Memory> {
  void begin(Run& run) override {
    for (Memory& memory : items) {
      memory.reads.head = memory.reads.tail, memory.writes.head = memory.writes.tail;
      memory.beats.head = memory.beats.tail;
      *memory.rvalid = *memory.bvalid = memory.waiting[0] = memory.waiting[1] = memory.waiting[2] = 0;
      if (memory.offset) *memory.offset = memory.base;
    }
  }

  void sample(Run& run, bool busy) override {
    for (Memory& memory : items) {
      if (!busy && (*memory.ar.valid || *memory.aw.valid || *memory.wvalid))
        return fail(run, "the hardware reaches for {name} after ap_done");
      take_address(run, memory, memory.ar, memory.reads, 0);
      take_address(run, memory, memory.aw, memory.writes, 1);
      take_beat(run, memory);
      memory.read_taken = *memory.rvalid && *memory.rready;
      memory.response_taken = *memory.bvalid && *memory.bready;
    }
  }

  // Whether the transfer happens. One that is kept waiting must stay as it is.
  bool moves(Run& run, Memory& memory, int channel, bool valid, bool ready, const void* offer, size_t size) {
    if (memory.waiting[channel] && (!valid || memcmp(offer, memory.offers[channel], size)))
      fail(run, "the hardware changes a transfer to {name} before it is taken");
    if ((memory.waiting[channel] = valid && !ready)) memcpy(memory.offers[channel], offer, size);
    return valid && ready;
  }

  void take_address(Run& run, Memory& memory, AddressChannel& pins, Ring<Burst, 16>& bursts, int channel) {
    uint32_t offer[] = {*pins.address, *pins.length, *pins.size, *pins.burst};
    if (!moves(run, memory, channel, *pins.valid, *pins.ready, offer, sizeof offer)) return;
    uint32_t address = *pins.address, beats = *pins.length + 1, size = memory.element_bytes;
    if (*pins.burst != 1 || 1u << *pins.size != size || address % size)
      return fail(run, "a burst of {name} does not step through its elements, at address {at}", address);
    if (address % 4096 + beats * size > 4096)
      return fail(run, "a burst of {name} crosses a 4 KB boundary, from address {at}", address);
    bursts.push() = {uint32_t(address - memory.base) / size, beats, run.cycles};
  }

  void take_beat(Run& run, Memory& memory) {
    if (!*memory.wvalid && !memory.waiting[2]) return;
    Beat beat = {};
    memcpy(beat.data, memory.wdata, memory.bus_bytes);
    copy_bits(beat.strobes, 0, memory.wstrb, 0, memory.bus_bytes);
    beat.last = *memory.wlast;
    if (!moves(run, memory, 2, *memory.wvalid, *memory.wready, &beat, offsetof(Beat, time))) return;
    beat.time = run.cycles;
    memory.beats.push() = beat;
  }

  // Where on the bus an element's bytes are.
  static size_t lane(Memory& memory, size_t element) {
    return (memory.base + element * memory.element_bytes) % memory.bus_bytes;
  }

  void drive(Run& run) override {
    for (Memory& memory : items) {
      *memory.ar.ready = memory.reads.has_room() && !memory.stallers[0].waits(run);
      *memory.aw.ready = memory.writes.has_room() && !memory.stallers[1].waits(run);
      *memory.wready = memory.beats.has_room() && !memory.stallers[2].waits(run);
      if (!*memory.rvalid || memory.read_taken) answer_read(run, memory);
      if (!*memory.bvalid || memory.response_taken) answer_write(run, memory);
    }
  }

  void answer_read(Run& run, Memory& memory) {
    Burst& burst = memory.reads[0];
    *memory.rvalid =
        memory.reads.size() && run.cycles + 1 >= burst.time + memory.latency && !memory.stallers[3].waits(run);
    run.scramble(memory.rdata, 8 * memory.bus_bytes);
    if (!*memory.rvalid) return;
    size_t k = burst.element++;
    if (k < memory.count) copy_bits(memory.rdata, 8 * lane(memory, k), memory.cells, k * memory.stride, memory.width);
    bool last = --burst.beats == 0;
    *memory.rlast = last;
    if (last) memory.reads.head++;
  }

  void answer_write(Run& run, Memory& memory) {
    Burst& burst = memory.writes[0];
    const auto has_waited = [&](uint64_t since) { return run.cycles + 1 >= since + memory.latency; };
    *memory.bvalid = memory.writes.size() && memory.beats.size() >= burst.beats && has_waited(burst.time) &&
                     has_waited(memory.beats[burst.beats - 1].time) && !memory.stallers[4].waits(run);
    if (!*memory.bvalid) return;
    for (size_t k = 0; k < burst.beats; k++)
      store(run, memory, burst.element + k, memory.beats[k], k + 1 == burst.beats);
    memory.beats.head += burst.beats, memory.writes.head++;
  }

  void store(Run& run, Memory& memory, size_t element, Beat& beat, bool last) {
    if (beat.last != last) return fail(run, "WLAST of {name} is not on the last beat of its burst");
    if (element >= memory.count)
      return fail(run, "the hardware writes past the end of {name}, at element {at}", element);
    size_t first = lane(memory, element);
    for (size_t byte = 0; byte < memory.bus_bytes; byte++)
      if ((beat.strobes[byte / 32] >> byte % 32 & 1) != (byte - first < memory.element_bytes))
        return fail(run, "WSTRB of {name} does not name the bytes of element {at}", element);
    copy_bits(memory.cells, element * memory.stride, beat.data, 8 * first, memory.width);
  }

  void end(Run& run) override {
    for (Memory& memory : items)
      if (memory.writes.size() || memory.beats.size() || memory.reads.size() || *memory.rvalid || *memory.bvalid)
        fail(run, "ap_done came before the memory had answered every transfer of {name}");
  }
};

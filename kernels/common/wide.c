// wide.py in C.
static void start(montsweep_device* device, number n) {
  put_all(device, ARG_n, n);
  put_all(device, ARG_n_prime, negative_inverse(n, MONTSWEEP_BITS_n_prime));
  montsweep_call(device);
}

#ifndef KNOB_WINDOW
static void send(montsweep_device* device, montsweep_product* job) {
  put_all(device, ARG_a, job->a);
  put_all(device, ARG_b, job->b);
  start(device, job->n);
}

static void receive(montsweep_device* device, montsweep_product* job) {
  job->result = mod(get_all(device, ARG_t), job->n);
}

#else
// The bits of e, if it is public and takes fewer products bit by bit than by windows. Otherwise 0.
static int public_bits(const montsweep_power* job) {
  const int bits = is_zero(job->e) ? 1 : bit_length(&job->e);
  int products = bits;
  for (int at = 0; at < bits; at++) products += bit(&job->e, at);
  return products > (1 << KNOB_WINDOW) + KNOB_OPERAND_BITS + KNOB_OPERAND_BITS / KNOB_WINDOW ? 0 : bits;
}

static void send(montsweep_device* device, montsweep_power* job) {
  const int bits = job->is_public ? public_bits(job) : 0;
  const int count = ((bits ? bits : KNOB_OPERAND_BITS) + KNOB_WINDOW - 1) / KNOB_WINDOW;
  const number e = shift(job->e, bits ? count * KNOB_WINDOW - bits : 0);
  number windows = small(0);  // Most significant first.
  for (int at = 0; at < count * KNOB_WINDOW; at++)
    windows.word[at / 32] |= (uint32_t)bit(&e, (count - 1 - at / KNOB_WINDOW) * KNOB_WINDOW + at % KNOB_WINDOW)
                             << at % 32;
  put(device, ARG_e, 0, count, windows);
  put_all(device, ARG_public_bits, small(bits));
  put_all(device, ARG_x, job->x);
  put_all(device, ARG_r_squared, power_of_two(2 * MONTSWEEP_RADIX_BITS, job->n));
  start(device, job->n);
}

static void receive(montsweep_device* device, montsweep_power* job) { job->result = get_all(device, ARG_y); }
#endif

// host.py in C.
enum { K = KNOB_ROWS, ROWS_BITS = K * KNOB_WORD_BITS, S = MONTSWEEP_RADIX_BITS / KNOB_WORD_BITS };

#ifdef KNOB_ON_CHIP_ALL
static void send(montsweep_device* device, montsweep_product* job) {
  put(device, ARG_x, 0, S, job->a);
  put(device, ARG_x, S, S, job->n);
  put_all(device, ARG_b, job->b);
  put_all(device, ARG_n_prime, negative_inverse(job->n, ROWS_BITS));
  montsweep_call(device);
}

static void receive(montsweep_device* device, montsweep_product* job) { job->result = get_all(device, ARG_result); }

#else
static void add_rows(montsweep_device* device, number x, number y, int turn) {
#ifndef KNOB_ON_CHIP_A_N_T
  put_all(device, ARG_x, x);
#endif
  (void)x;
  put_all(device, ARG_y, y);
  put_all(device, ARG_turn, small(turn));
  montsweep_call(device);
}

static void send(montsweep_device* device, montsweep_product* job) {
  const number n_prime = negative_inverse(job->n, ROWS_BITS);
  int start = 0;  // Where t's lowest word is.
#ifdef KNOB_ON_CHIP_A_N_T
  put(device, ARG_x, 0, S, job->a);
  put(device, ARG_x, S, S, job->n);
#endif
  for (int i = 0; i < S / K; i++, start += K) {
#ifdef KNOB_ON_CHIP_NONE
    const int above = MONTSWEEP_ELEMENTS_t - start;
    if (start) put(device, ARG_t, 0, above, get(device, ARG_t, start, above)), start = 0;
#endif
    add_rows(device, job->a, shift(job->b, -i * ROWS_BITS), 2 * i);
    add_rows(device, job->n, multiply(get(device, ARG_t, start, K), n_prime, ROWS_BITS), 2 * i + 1);
  }
  job->result = get(device, ARG_t, start, MONTSWEEP_ELEMENTS_t - start);
}

static void receive(montsweep_device* device, montsweep_product* job) {
  (void)device;
  job->result = mod(job->result, job->n);
}
#endif

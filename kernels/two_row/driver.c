// host.py in C.
enum { W = KNOB_WORD_BITS, S = MONTSWEEP_RADIX_BITS / W };

static void add_rows(montsweep_device* device, number x, number y) {
  put_all(device, ARG_x, x);
  put_all(device, ARG_y0, y);
  put_all(device, ARG_y1, shift(y, -W));
  montsweep_call(device);
}

static void send(montsweep_device* device, montsweep_product* job) {
  const number n_prime = negative_inverse(job->n, 2 * W);
  job->result = small(0);
  for (int i = 0; i < S; i += 2) {
    put_all(device, ARG_t, job->result);
    add_rows(device, job->a, shift(job->b, -i * W));
    add_rows(device, job->n, multiply(get(device, ARG_t, 0, 2), n_prime, 2 * W));
    job->result = get(device, ARG_t, 2, S + 1);
  }
}

static void receive(montsweep_device* device, montsweep_product* job) {
  (void)device;
  job->result = mod(job->result, job->n);
}

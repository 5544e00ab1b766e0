// host.py in C.
enum { W = KNOB_WORD_BITS, S = MONTSWEEP_RADIX_BITS / W };

static void add_row(montsweep_device* device, number x, number y) {
  put_all(device, ARG_x, x);
  put_all(device, ARG_y, y);
  montsweep_call(device);
}

static void send(montsweep_device* device, montsweep_product* job) {
  const number n_prime = negative_inverse(job->n, W);
  job->result = small(0);
  for (int i = 0; i < S; i++) {
    put_all(device, ARG_t, job->result);
    add_row(device, job->a, shift(job->b, -i * W));
    add_row(device, job->n, multiply(get(device, ARG_t, 0, 1), n_prime, W));
    job->result = get(device, ARG_t, 1, S + 1);
  }
}

static void receive(montsweep_device* device, montsweep_product* job) {
  (void)device;
  job->result = mod(job->result, job->n);
}

// host.py in C.
enum { W = KNOB_WORD_BITS, S = MONTSWEEP_RADIX_BITS / W };

static void send(montsweep_device* device, montsweep_product* job) {
  const number n_prime = negative_inverse(job->n, W);
  put_all(device, ARG_x, job->a);
  put_all(device, ARG_n, job->n);
  put_all(device, ARG_t, small(0));
  for (int i = 0; i < S; i++) {
    const number y = shift(job->b, -i * W);
    put_all(device, ARG_y, y);
    put_all(device, ARG_m, multiply(add(get(device, ARG_t, 0, 1), multiply(job->a, y, W)), n_prime, W));
    montsweep_call(device);
  }
}

static void receive(montsweep_device* device, montsweep_product* job) {
  job->result = mod(get_all(device, ARG_t), job->n);
}

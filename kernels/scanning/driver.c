// host.py in C.
static void send(montsweep_device* device, montsweep_product* job) {
  put_all(device, ARG_a, job->a);
  put_all(device, ARG_b, job->b);
  put_all(device, ARG_n, job->n);
  put_all(device, ARG_n_prime, negative_inverse(job->n, KNOB_WORD_BITS));
  montsweep_call(device);
}

static void receive(montsweep_device* device, montsweep_product* job) { job->result = get_all(device, ARG_result); }

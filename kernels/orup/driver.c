// host.py in C.
static void send(montsweep_device* device, montsweep_product* job) {
  put_all(device, ARG_a, job->a);
  put_all(device, ARG_b, job->b);
  put_all(device, ARG_inverse, power_of_two(-16 * (KNOB_LOOKAHEAD + 1), job->n));
  montsweep_call(device);
}

static void receive(montsweep_device* device, montsweep_product* job) {
  job->result = mod(get_all(device, ARG_return), job->n);
}

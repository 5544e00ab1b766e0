// host.py in C.
static void send(montsweep_device* device, montsweep_multiple* job) {
  put_all(device, ARG_scalar, job->scalar);
  put_each(device, ARG_given, 4, (number[]){small(0), job->curve->a, job->x, job->y});
  put_all(device, ARG_p, job->curve->modulus);
  montsweep_call(device);
}

static void receive(montsweep_device* device, montsweep_multiple* job) {
  job->result_x = get(device, ARG_results, 0, 1);
  job->result_y = get(device, ARG_results, 1, 1);
  job->is_infinity = is_zero(get_all(device, ARG_return));
}

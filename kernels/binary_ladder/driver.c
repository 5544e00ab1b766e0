// host.py in C.
static void send(montsweep_device* device, montsweep_multiple* job) {
  put_all(device, ARG_scalar, job->scalar);
  put_each(device, ARG_given, 3, (number[]){job->x, job->y, job->curve->b});
  montsweep_call(device);
}

static void receive(montsweep_device* device, montsweep_multiple* job) { get_point(device, ARG_results, job); }

// host.py in C. The program comes from there, as tables.
static void send(montsweep_device* device, montsweep_multiple* job) {
  const number p = job->curve->modulus, doubled = shift(job->scalar, 1);
  number choices = shift(subtract(p, small(2)), 259);
  for (int at = 1; at < 259; at++)
    choices.word[at / 32] |= (uint32_t)(bit(&job->scalar, 258 - at) ^ bit(&doubled, 258 - at)) << at % 32;
  if (must_prepare(device)) put_tables(device);
  put_all(device, ARG_choices, choices);
  put_each(
      device, ARG_constants, 7,
      (number[]){small(0), small(1), subtract(p, small(1)), job->x, job->y, job->curve->a, scale(job->curve->b, 2, p)});
  montsweep_call(device);
}

static void receive(montsweep_device* device, montsweep_multiple* job) { get_point(device, ARG_results, job); }

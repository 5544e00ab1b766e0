// host.py in C. The program comes from there, as tables.
#ifdef KNOB_MULTIPLIER_MONTGOMERY
enum { RADIX_BITS = (KNOB_OPERAND_BITS + 30 + 16) / 17 * 17 };
#else
enum { RADIX_BITS = 0 };
#endif

static void send(montsweep_device* device, montsweep_multiple* job) {
  const number p = job->curve->modulus, r = power_of_two(RADIX_BITS, p), a = scale(job->curve->a, RADIX_BITS, p);
  const number b4 = scale(job->curve->b, RADIX_BITS + 2, p), top = shift(small(1), KNOB_OPERAND_BITS + 21);
  if (must_prepare(device)) put_tables(device);
  put_each(device, ARG_constants, 9,
           (number[]){small(0), small(1), r, scale(r, RADIX_BITS, p), a, scale(a, 1, p), b4, job->x, job->y});
  put_all(device, ARG_scalar, job->scalar);
  put_all(device, ARG_exponent, subtract(p, small(2)));
  put_all(device, ARG_p, p);
  put_all(device, ARG_inverse, power_of_two(-17, p));
  put_all(device, ARG_offset, add(top, subtract(p, mod(top, p))));
  montsweep_call(device);
}

static void receive(montsweep_device* device, montsweep_multiple* job) { get_point(device, ARG_results, job); }

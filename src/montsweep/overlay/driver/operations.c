// Checks the jobs of each operation, and runs them through the kernel's driver.c.
#include "internal.h"
#include "numbers.h"

static montsweep_status run(montsweep_device* device, montsweep_operation operation, bool is_valid, void* jobs,
                            size_t job_size, size_t count) {
  const montsweep_design* design = device->design;
  if (design->operation != operation || !is_valid) return montsweep_fail(device, MONTSWEEP_BAD_INPUT);
  if (!montsweep_is_well(device)) return montsweep_state(device);
  device->has_secret |= operation != MONTMUL;
  device->has_given_a_key |= operation == RSA_PRIVATE;
  return montsweep_batch(device, design->send, design->receive, jobs, job_size, count);
}

static bool is_residue(const number* x, const number* n, unsigned bits) {
  return bit(n, 0) && bit_length(n) <= bits && is_less(*x, *n);
}

montsweep_status montsweep_montmul(montsweep_device* device, montsweep_product* jobs, size_t count) {
  const unsigned bits = device->design->modulus_bits;
  bool is_valid = true;
  for (montsweep_product* job = jobs; job < jobs + count; job++)
    is_valid &= is_residue(&job->a, &job->n, bits) && is_residue(&job->b, &job->n, bits);
  return run(device, MONTMUL, is_valid, jobs, sizeof *jobs, count);
}

static number product(montsweep_device* device, number a, number b, number n) {
  montsweep_product job = {a, b, n, small(0)};
  montsweep_montmul(device, &job, 1);
  return job.result;
}

// By windows of four bits. A secret exponent takes as many products as any other that is no longer than n.
static void power_by_products(montsweep_device* device, montsweep_power* job) {
  const number n = job->n;
  const unsigned e_bits = bit_length(&job->e),
                 bits = job->is_public || e_bits > bit_length(&n) ? e_bits : bit_length(&n);
  number powers[16] = {power_of_two(device->design->radix_bits, n), scale(job->x, device->design->radix_bits, n)};
  for (int k = 2; k < 16; k++) powers[k] = product(device, powers[k - 1], powers[1], n);
  number result = powers[0];
  for (unsigned window = (bits + 3) / 4; window-- && montsweep_is_well(device);) {
    for (int k = 0; k < 4; k++) result = product(device, result, result, n);
    result = product(device, result, powers[job->e.word[window / 8] >> window % 8 * 4 & 15], n);
  }
  job->result = product(device, result, mod(small(1), n), n);
  montsweep_erase(powers, sizeof powers);
}

montsweep_status montsweep_modexp(montsweep_device* device, montsweep_power* jobs, size_t count) {
  const unsigned bits = device->design->modulus_bits;
  bool is_valid = true;
  for (montsweep_power* job = jobs; job < jobs + count; job++)
    is_valid &= is_residue(&job->x, &job->n, bits) && bit_length(&job->e) <= bits;
  if (device->design->operation != MONTMUL || !is_valid || !montsweep_is_well(device))
    return run(device, MODEXP, is_valid, jobs, sizeof *jobs, count);
  device->has_secret = true;
  for (size_t i = 0; i < count; i++) power_by_products(device, &jobs[i]);
  return device->status;
}

montsweep_status montsweep_rsa_private(montsweep_device* device, montsweep_private* jobs, size_t count) {
  const unsigned bits = device->design->modulus_bits;
  const number two = small(2);
  bool is_valid = true;
  for (montsweep_private* job = jobs; job < jobs + count; job++) {
    is_valid &= is_residue(&two, &job->p, (bits + 1) / 2) && is_residue(&two, &job->q, (bits + 1) / 2);
    is_valid &= is_residue(&two, &job->e, 256) && is_less(job->x, multiply(job->p, job->q, 32 * WORDS));
  }
  return run(device, RSA_PRIVATE, is_valid, jobs, sizeof *jobs, count);
}

// An operation with this key writes over all that the last key left.
void montsweep_forget_key(montsweep_device* device) {
  montsweep_private job = {.d = small(3), .p = small(5), .q = small(3), .e = small(3)};
  montsweep_rsa_private(device, &job, 1);
}

const montsweep_curve* montsweep_curve_at(const montsweep_design* design, size_t index) {
  return index < design->curve_count ? &design->curves[index] : NULL;
}

// The kernel's field is that of one of its named curves, unless it takes any prime.
static bool serves(const montsweep_design* design, const montsweep_curve* curve) {
  bool is_named = false;
  for (size_t k = 0; k < design->curve_count; k++) is_named |= is_equal(design->curves[k].modulus, curve->modulus);
  return is_named || (design->takes_any_prime && bit(&curve->modulus, 0) &&
                      bit_length(&curve->modulus) == curve->bits && curve->bits <= design->modulus_bits);
}

static bool is_coordinate(const number* x, const montsweep_curve* curve) {
  return bit_length(x) <= curve->bits && is_less(*x, curve->modulus);
}

montsweep_status montsweep_scalar_mul(montsweep_device* device, montsweep_multiple* jobs, size_t count) {
  bool is_valid = true;
  for (montsweep_multiple* job = jobs; job < jobs + count; job++) {
    is_valid &= job->curve && serves(device->design, job->curve) && is_coordinate(&job->x, job->curve) &&
                is_coordinate(&job->y, job->curve) && bit_length(&job->scalar) <= device->design->modulus_bits + 1;
  }
  return run(device, SCALAR_MUL, is_valid, jobs, sizeof *jobs, count);
}

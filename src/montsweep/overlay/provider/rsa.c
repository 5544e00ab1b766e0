// RSA's private operation, and the checking of signatures. A key that the overlay cannot hold stays with OpenSSL, which
// also does all padding and blinding.
#include <stdio.h>

#include "provider.h"

static RSA_METHOD* verifying;

static bool report_rsa(const char* operation, const BIGNUM* n, montsweep_status status, montsweep_cost cost) {
  char algorithm[20];
  snprintf(algorithm, sizeof algorithm, "RSA-%d", BN_num_bits(n));
  return report(operation, algorithm, status, cost);
}

static bool is_whole(void) { return montsweep_overlay.operation == RSA_PRIVATE; }

static bool is_modulus(const BIGNUM* n) {
  return n && BN_is_odd(n) &&
         BN_num_bits(n) <= (is_whole() ? (MONTSWEEP_MODULUS_BITS + 1) / 2 : MONTSWEEP_MODULUS_BITS);
}

static montsweep_status run_powers(montsweep_power* jobs, size_t count, montsweep_cost* cost) {
  const montsweep_status status = montsweep_begin(&accelerator);
  return status ? status : (montsweep_modexp(&accelerator, jobs, count), montsweep_end(&accelerator, cost));
}

static montsweep_status run_whole(BIGNUM* y, const BIGNUM* x, const RSA* key, montsweep_cost* cost) {
  montsweep_private job;
  const bool is_ready = to_number(&job.x, x) && to_number(&job.d, RSA_get0_d(key)) &&
                        to_number(&job.p, RSA_get0_p(key)) && to_number(&job.q, RSA_get0_q(key)) &&
                        to_number(&job.e, RSA_get0_e(key));
  montsweep_status status = is_ready ? montsweep_begin(&accelerator) : MONTSWEEP_BAD_INPUT;
  if (!status) montsweep_rsa_private(&accelerator, &job, 1), status = montsweep_end(&accelerator, cost);
  if (!status && !from_number(y, &job.result)) status = MONTSWEEP_BAD_INPUT;
  OPENSSL_cleanse(&job, sizeof job);
  return status;
}

// One power for each prime, joined by Garner's formula. `t` is scratch.
static montsweep_status run_halves(BIGNUM* y, const BIGNUM* x, const RSA* key, BIGNUM* t, BN_CTX* numbers,
                                   montsweep_cost* cost) {
  const BIGNUM *p = RSA_get0_p(key), *q = RSA_get0_q(key);
  montsweep_power jobs[2] = {{.is_public = false}, {.is_public = false}};
  bool is_well = true;
  for (int k = 0; k < 2; k++) {
    is_well = is_well && BN_nnmod(t, x, k ? q : p, numbers) && to_number(&jobs[k].x, t) &&
              to_number(&jobs[k].n, k ? q : p) && to_number(&jobs[k].e, k ? RSA_get0_dmq1(key) : RSA_get0_dmp1(key));
  }
  const montsweep_status status = is_well ? run_powers(jobs, 2, cost) : MONTSWEEP_BAD_INPUT;
  is_well = !status && from_number(y, &jobs[0].result) && from_number(t, &jobs[1].result) &&
            BN_mod_sub(y, y, t, p, numbers) && BN_mod_mul(y, y, RSA_get0_iqmp(key), p, numbers) &&
            BN_mul(y, y, q, numbers) && BN_add(y, y, t);
  OPENSSL_cleanse(jobs, sizeof jobs);
  return status || is_well ? status : MONTSWEEP_BAD_INPUT;
}

static int private_operation(BIGNUM* y, const BIGNUM* x, RSA* key, BN_CTX* given) {
  const BIGNUM *n = RSA_get0_n(key), *e = RSA_get0_e(key);
  if (IS_LEAKY || RSA_get_multi_prime_extra_count(key) || !is_modulus(RSA_get0_p(key)) ||
      !is_modulus(RSA_get0_q(key)) || !RSA_get0_d(key) || BN_num_bits(e) > 256)
    return RSA_meth_get_mod_exp(RSA_PKCS1_OpenSSL())(y, x, key, given);
  BN_CTX* numbers = new_numbers();
  BIGNUM* t = next_number(numbers);
  montsweep_cost cost = {0};
  montsweep_status status = MONTSWEEP_BAD_INPUT;
  if (t) status = is_whole() ? run_whole(y, x, key, &cost) : run_halves(y, x, key, t, numbers, &cost);
  // A result that is right modulo only one prime would reveal that prime.
  if (!status && !(BN_cmp(y, n) < 0 && BN_mod_exp_mont(t, y, e, n, numbers, NULL) && !BN_cmp(t, x)))
    status = MONTSWEEP_WRONG_RESULT;
  if (status) BN_clear(y);
  BN_CTX_free(numbers);
  return report_rsa("rsa_private", n, status, cost);
}

static int public_power(BIGNUM* y, const BIGNUM* x, const BIGNUM* e, const BIGNUM* n, BN_CTX* numbers,
                        BN_MONT_CTX* montgomery) {
  montsweep_power job = {.is_public = true};
  montsweep_cost cost = {0};
  const bool is_ready = to_number(&job.x, x) && to_number(&job.e, e) && to_number(&job.n, n);
  const montsweep_status status = is_ready ? run_powers(&job, 1, &cost) : MONTSWEEP_BAD_INPUT;
  return report_rsa("rsa_verify", n, status, cost) && from_number(y, &job.result);
}

// A method's public power also serves blinding and encryption, where a fault would go unseen and give secrets away.
// So only a copy of the key, made to check one signature, has it on the overlay.
static int open_signature(int size, const unsigned char* from, unsigned char* to, RSA* key, int padding) {
  if (is_whole() || !is_modulus(RSA_get0_n(key)))
    return RSA_meth_get_pub_dec(RSA_PKCS1_OpenSSL())(size, from, to, key, padding);
  RSA* copy = RSAPublicKey_dup(key);
  const int result = copy && RSA_set_method(copy, verifying) ? RSA_public_decrypt(size, from, to, copy, padding) : -1;
  RSA_free(copy);
  return result;
}

const RSA_METHOD* new_rsa_method(void) {
  RSA_METHOD* method = RSA_meth_dup(RSA_PKCS1_OpenSSL());
  if (!method || !(verifying = RSA_meth_dup(method))) return NULL;
  RSA_meth_set_bn_mod_exp(verifying, public_power);
  RSA_meth_set_mod_exp(method, private_operation);
  RSA_meth_set_pub_dec(method, open_signature);
  return method;
}

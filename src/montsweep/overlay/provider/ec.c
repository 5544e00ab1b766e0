// New keys, ECDH and ECDSA. On a curve that the overlay does not serve, each is OpenSSL's own.
#include "provider.h"

static int (*their_generate)(EC_KEY*);
static int (*their_exchange)(unsigned char**, size_t*, const EC_POINT*, const EC_KEY*);
static ECDSA_SIG* (*their_sign)(const unsigned char*, int, const BIGNUM*, const BIGNUM*, EC_KEY*);
static int (*their_verify)(const unsigned char*, int, const ECDSA_SIG*, EC_KEY*);

static bool multiply(const char* operation, const EC_GROUP* group, const BIGNUM* scalar, const EC_POINT* point,
                     EC_POINT* result) {
  montsweep_cost cost = {0};
  const montsweep_status status = multiply_points(group, 1, &scalar, &point, &result, &cost);
  return report(operation, served_curve(group, false)->name, status, cost);
}

static int generate(EC_KEY* key) {
  const EC_GROUP* group = EC_KEY_get0_group(key);
  if (!served_curve(group, true)) return their_generate(key);
  BN_CTX* numbers = new_numbers();
  BIGNUM* d = next_number(numbers);
  EC_POINT* q = EC_POINT_new(group);
  bool is_well = d;
  while (is_well && BN_is_zero(d)) is_well = BN_priv_rand_range_ex(d, EC_GROUP_get0_order(group), 0, numbers);
  is_well = is_well && multiply("ec_keygen", group, d, EC_GROUP_get0_generator(group), q) &&
            EC_KEY_set_private_key(key, d) && EC_KEY_set_public_key(key, q);
  EC_POINT_free(q), BN_CTX_free(numbers);
  return is_well;
}

static int exchange(unsigned char** secret, size_t* size, const EC_POINT* peer, const EC_KEY* key) {
  const EC_GROUP* group = EC_KEY_get0_group(key);
  const BIGNUM* d = EC_KEY_get0_private_key(key);
  if (!served_curve(group, true) || !d) return their_exchange(secret, size, peer, key);
  const BIGNUM* factor = EC_KEY_get_flags(key) & EC_FLAG_COFACTOR_ECDH ? EC_GROUP_get0_cofactor(group) : BN_value_one();
  BN_CTX* numbers = new_numbers();
  BIGNUM* x = next_number(numbers);
  EC_POINT* shared = EC_POINT_new(group);
  *size = (EC_GROUP_get_degree(group) + 7) / 8;
  const bool is_well =
      x && is_in_subgroup(group, peer) && BN_mod_mul(x, d, factor, EC_GROUP_get0_order(group), numbers) &&
      multiply("ecdh", group, x, peer, shared) && EC_POINT_get_affine_coordinates(group, shared, x, NULL, numbers) &&
      (*secret = OPENSSL_malloc(*size)) && BN_bn2binpad(x, *secret, *size) >= 0;
  EC_POINT_clear_free(shared), BN_CTX_free(numbers);
  return is_well;
}

// Sets `result` to k G, where k = t d. A fault in a scalar leaves its multiple on the curve, and would tell about d
// through the signature. So k G must also be t Q.
static bool commit(const EC_GROUP* group, const BIGNUM* k, const BIGNUM* t, const EC_POINT* q, EC_POINT* result) {
  EC_POINT* results[] = {result, EC_POINT_new(group)};
  montsweep_cost cost = {0};
  montsweep_status status = multiply_points(group, 2, (const BIGNUM*[]){k, t},
                                            (const EC_POINT*[]){EC_GROUP_get0_generator(group), q}, results, &cost);
  if (!status && EC_POINT_cmp(group, results[0], results[1], NULL)) status = MONTSWEEP_WRONG_RESULT;
  EC_POINT_clear_free(results[1]);
  return report("ecdsa_sign", served_curve(group, false)->name, status, cost);
}

// Finds r and 1 / k, from which OpenSSL makes the signature.
static ECDSA_SIG* sign(const unsigned char* digest, int size, const BIGNUM* given_inverse, const BIGNUM* given_r,
                       EC_KEY* key) {
  const EC_GROUP* group = EC_KEY_get0_group(key);
  const BIGNUM* d = EC_KEY_get0_private_key(key);
  if (!served_curve(group, true) || !d || given_r) return their_sign(digest, size, given_inverse, given_r, key);
  const BIGNUM* n = EC_GROUP_get0_order(group);
  BN_MONT_CTX* montgomery = EC_GROUP_get_mont_data(group);
  BN_CTX* numbers = new_numbers();
  BIGNUM *t = next_number(numbers), *k = next_number(numbers), *r = next_number(numbers);
  const EC_POINT* known = EC_KEY_get0_public_key(key);
  EC_POINT *point = EC_POINT_new(group), *q = known ? EC_POINT_dup(known, group) : EC_POINT_new(group);
  const bool is_well =
      r && q && (known || multiply("ec_keygen", group, d, EC_GROUP_get0_generator(group), q)) &&
      BN_generate_dsa_nonce(t, n, d, digest, size, numbers) && BN_to_montgomery(k, t, montgomery, numbers) &&
      BN_mod_mul_montgomery(k, k, d, montgomery, numbers) && commit(group, k, t, q, point) &&
      EC_POINT_get_affine_coordinates(group, point, r, NULL, numbers) && BN_nnmod(r, r, n, numbers) && !BN_is_zero(r) &&
      BN_copy(t, n) && BN_sub_word(t, 2) && BN_mod_exp_mont_consttime(k, k, t, n, numbers, montgomery);
  ECDSA_SIG* signature = is_well ? their_sign(digest, size, k, r, key) : NULL;
  EC_POINT_clear_free(point), EC_POINT_free(q), BN_CTX_free(numbers);
  return signature;
}

static bool is_scalar(const BIGNUM* x, const BIGNUM* n) { return BN_cmp(x, BN_value_one()) >= 0 && BN_cmp(x, n) < 0; }

// Gives 1 if the signature is right, 0 if it is wrong, and -1 after an error.
static int verify(const unsigned char* digest, int size, const ECDSA_SIG* signature, EC_KEY* key) {
  const EC_GROUP* group = EC_KEY_get0_group(key);
  const EC_POINT* q = EC_KEY_get0_public_key(key);
  const montsweep_curve* curve = served_curve(group, false);
  if (!curve || !q) return their_verify(digest, size, signature, key);
  const BIGNUM *n = EC_GROUP_get0_order(group), *r = ECDSA_SIG_get0_r(signature), *s = ECDSA_SIG_get0_s(signature);
  if (!is_scalar(r, n) || !is_scalar(s, n)) return 0;
  const int surplus = 8 * size > BN_num_bits(n) ? 8 * size - BN_num_bits(n) : 0;
  BN_CTX* numbers = new_numbers();
  BIGNUM *u = next_number(numbers), *v = next_number(numbers);
  EC_POINT* results[] = {EC_POINT_new(group), EC_POINT_new(group)};
  int verdict = -1;
  if (v && BN_bin2bn(digest, size, u) && BN_rshift(u, u, surplus) && BN_mod_inverse(v, s, n, numbers) &&
      BN_mod_mul(u, u, v, n, numbers) && BN_mod_mul(v, v, r, n, numbers)) {
    montsweep_cost cost = {0};
    const montsweep_status status = multiply_points(
        group, 2, (const BIGNUM*[]){u, v}, (const EC_POINT*[]){EC_GROUP_get0_generator(group), q}, results, &cost);
    if (report("ecdsa_verify", curve->name, status, cost) &&
        EC_POINT_add(group, results[0], results[0], results[1], numbers))
      verdict = !EC_POINT_is_at_infinity(group, results[0]) &&
                EC_POINT_get_affine_coordinates(group, results[0], u, NULL, numbers) && BN_nnmod(u, u, n, numbers) &&
                !BN_cmp(u, r);
  }
  EC_POINT_free(results[0]), EC_POINT_free(results[1]), BN_CTX_free(numbers);
  return verdict;
}

const EC_KEY_METHOD* new_ec_method(void) {
  int (*encode)(int, const unsigned char*, int, unsigned char*, unsigned*, const BIGNUM*, const BIGNUM*, EC_KEY*);
  int (*prepare)(EC_KEY*, BN_CTX*, BIGNUM**, BIGNUM**);
  int (*decode)(int, const unsigned char*, int, const unsigned char*, int, EC_KEY*);
  EC_KEY_METHOD* method = EC_KEY_METHOD_new(EC_KEY_OpenSSL());
  if (!method) return NULL;
  EC_KEY_METHOD_get_keygen(method, &their_generate);
  EC_KEY_METHOD_set_keygen(method, generate);
  EC_KEY_METHOD_get_compute_key(method, &their_exchange);
  EC_KEY_METHOD_set_compute_key(method, exchange);
  EC_KEY_METHOD_get_sign(method, &encode, &prepare, &their_sign);
  EC_KEY_METHOD_set_sign(method, encode, prepare, sign);
  EC_KEY_METHOD_get_verify(method, &decode, &their_verify);
  EC_KEY_METHOD_set_verify(method, decode, verify);
  return method;
}

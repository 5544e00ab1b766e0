// OpenSSL's curves and points on the overlay.
#include <string.h>

#include "provider.h"

static bool is_same(const BIGNUM* value, const montsweep_number* expected) {
  montsweep_number number;
  return to_number(&number, value) && !memcmp(&number, expected, sizeof number);
}

const montsweep_curve* served_curve(const EC_GROUP* group, bool has_secret) {
  if (!group || !EC_GROUP_get_curve_name(group) || (has_secret && IS_LEAKY)) return NULL;
  BN_CTX* numbers = new_numbers();
  BIGNUM *modulus = next_number(numbers), *a = next_number(numbers), *b = next_number(numbers);
  const montsweep_curve* curve = NULL;
  if (b && EC_GROUP_get_curve(group, modulus, a, b, numbers)) {
    for (size_t k = 0; (curve = montsweep_curve_at(&montsweep_overlay, k)); k++)
      if (is_same(modulus, &curve->modulus) && is_same(a, &curve->a) && is_same(b, &curve->b)) break;
  }
  BN_CTX_free(numbers);
  return curve;
}

// The named curves with a cofactor are binary, and it is a power of two. A point is then in the generator's group if
// it can be halved that often: (x, y) is twice (u, v) where s^2 + s = x + a, u^2 = y + (s + 1) x, and v = (u + s) u.
bool is_in_subgroup(const EC_GROUP* group, const EC_POINT* point) {
  BN_CTX* numbers = new_numbers();
  BIGNUM *f = next_number(numbers), *a = next_number(numbers), *x = next_number(numbers), *y = next_number(numbers);
  BIGNUM *s = next_number(numbers), *t = next_number(numbers);
  bool is_in = t && EC_POINT_is_on_curve(group, point, numbers) == 1 &&
               EC_GROUP_get_curve(group, f, a, NULL, numbers) &&
               EC_POINT_get_affine_coordinates(group, point, x, y, numbers);
#ifndef OPENSSL_NO_EC2M
  for (int halvings = BN_num_bits(EC_GROUP_get0_cofactor(group)) - 1; is_in && halvings--;) {
    is_in = BN_GF2m_add(t, x, a) && BN_GF2m_mod_solve_quad(s, t, f, numbers);
    if (is_in && halvings)
      is_in = BN_GF2m_mod_mul(t, s, x, f, numbers) && BN_GF2m_add(t, t, x) && BN_GF2m_add(t, t, y) &&
              BN_GF2m_mod_sqrt(x, t, f, numbers) && BN_GF2m_add(t, x, s) && BN_GF2m_mod_mul(y, t, x, f, numbers);
  }
#endif
  BN_CTX_free(numbers);
  if (!is_in) ERR_raise_data(ERR_LIB_EC, EC_R_WRONG_ORDER, "montsweep: the point is no multiple of the generator");
  return is_in;
}

montsweep_status multiply_points(const EC_GROUP* group, size_t count, const BIGNUM* scalars[], const EC_POINT* points[],
                                 EC_POINT* results[], montsweep_cost* cost) {
  BN_CTX* numbers = new_numbers();
  BIGNUM *x = next_number(numbers), *y = next_number(numbers);
  montsweep_multiple jobs[2] = {{.curve = served_curve(group, false)}, {.curve = jobs[0].curve}};
  bool is_ready = y;
  for (size_t k = 0; k < count; k++) {
    is_ready = is_ready && results[k] && EC_POINT_get_affine_coordinates(group, points[k], x, y, numbers) &&
               to_number(&jobs[k].scalar, scalars[k]) && to_number(&jobs[k].x, x) && to_number(&jobs[k].y, y);
  }
  montsweep_status status = is_ready ? montsweep_begin(&accelerator) : MONTSWEEP_BAD_INPUT;
  if (!status) montsweep_scalar_mul(&accelerator, jobs, count), status = montsweep_end(&accelerator, cost);
  for (size_t k = 0; !status && k < count; k++) {
    const bool is_right = BN_is_zero(scalars[k])
                              ? jobs[k].is_infinity && EC_POINT_set_to_infinity(group, results[k])
                              : !jobs[k].is_infinity && from_number(x, &jobs[k].result_x) &&
                                    from_number(y, &jobs[k].result_y) &&
                                    EC_POINT_set_affine_coordinates(group, results[k], x, y, numbers);
    if (!is_right) status = MONTSWEEP_WRONG_RESULT;
  }
  OPENSSL_cleanse(jobs, sizeof jobs);
  BN_CTX_free(numbers);
  return status;
}

// An OpenSSL 3 provider for an overlay.
//
// It offers the default provider's own code for parsing, hashing and padding, from a library context of its own. Only
// its keys differ: they carry methods that do the arithmetic on the overlay. The build defines DESCRIPTION, VERSION and
// IS_LEAKY.
#ifndef MONTSWEEP_PROVIDER_H
#define MONTSWEEP_PROVIDER_H

#define OPENSSL_SUPPRESS_DEPRECATED  // The methods of keys, which all of OpenSSL 3 has.
#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/params.h>
#include <openssl/rsa.h>

#include "internal.h"

// provider.c
extern OSSL_LIB_CTX* library;

// managers.c: the default provider's manager of EC, RSA or RSA-PSS keys, made to give them these methods; and its ECDH.
const OSSL_DISPATCH* our_manager(const char* name, const OSSL_DISPATCH* theirs);
const OSSL_DISPATCH* our_exchange(const OSSL_DISPATCH* theirs);
const EC_KEY_METHOD* new_ec_method(void);
const RSA_METHOD* new_rsa_method(void);

// points.c. A kernel whose time depends on its operands serves nothing that has a secret.
const montsweep_curve* served_curve(const EC_GROUP* group, bool has_secret);
bool is_in_subgroup(const EC_GROUP* group, const EC_POINT* point);
// Sets each result to scalar * point, for one or two of them. A result that is off the curve is wrong.
montsweep_status multiply_points(const EC_GROUP* group, size_t count, const BIGNUM* scalars[], const EC_POINT* points[],
                                 EC_POINT* results[], montsweep_cost* cost);

// accelerator.c
extern montsweep_device accelerator;
void open_accelerator(void);
bool to_number(montsweep_number* number, const BIGNUM* value);
bool from_number(BIGNUM* value, const montsweep_number* number);
// Adds a line to the trace, and any failure to OpenSSL's errors. Returns whether all went well.
bool report(const char* operation, const char* algorithm, montsweep_status status, montsweep_cost cost);

// A context whose numbers are wiped when it is freed, started already.
static inline BN_CTX* new_numbers(void) {
  BN_CTX* numbers = BN_CTX_secure_new_ex(library);
  if (numbers) BN_CTX_start(numbers);
  return numbers;
}

static inline BIGNUM* next_number(BN_CTX* numbers) { return numbers ? BN_CTX_get(numbers) : NULL; }

#endif

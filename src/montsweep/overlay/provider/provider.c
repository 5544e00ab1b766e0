// What OpenSSL sees: the provider's entry, and its algorithms.
#include "provider.h"

#include <openssl/provider.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ALGORITHMS = 63 };

OSSL_LIB_CTX* library;
static OSSL_PROVIDER* theirs;
static const int operations[] = {OSSL_OP_KEYMGMT, OSSL_OP_KEYEXCH, OSSL_OP_SIGNATURE, OSSL_OP_ASYM_CIPHER};
static OSSL_ALGORITHM algorithms[sizeof operations / sizeof *operations][MOST_ALGORITHMS + 1];

static bool has_curves(void) { return montsweep_curve_at(&montsweep_overlay, 0); }

// The first of an algorithm's names is such as EC, ECDH, ECDSA-SHA256 or RSA-PSS.
static bool is_ours(const char* names) {
  if (montsweep_overlay.operation != SCALAR_MUL) return !strncmp(names, "RSA", 3);
  return has_curves() && !strncmp(names, "EC", 2);
}

static void set_up(void) {
  if (OPENSSL_version_major() != 3 || !(library = OSSL_LIB_CTX_new())) return;
  if (!(theirs = OSSL_PROVIDER_load(library, "default"))) return;
  open_accelerator();
  for (size_t k = 0; k < sizeof operations / sizeof *operations; k++) {
    int is_not_kept, count = 0;
    const OSSL_ALGORITHM* each = OSSL_PROVIDER_query_operation(theirs, operations[k], &is_not_kept);
    for (; each && each->algorithm_names && count < MOST_ALGORITHMS; each++) {
      if (!is_ours(each->algorithm_names)) continue;
      const OSSL_DISPATCH* functions = each->implementation;
      if (operations[k] == OSSL_OP_KEYMGMT) functions = our_manager(each->algorithm_names, functions);
      if (operations[k] == OSSL_OP_KEYEXCH) functions = our_exchange(functions);
      if (functions)
        algorithms[k][count++] = (OSSL_ALGORITHM){each->algorithm_names, "provider=montsweep", functions, NULL};
    }
  }
}

static const OSSL_ALGORITHM* query(void* context, int operation, int* is_not_kept) {
  *is_not_kept = 0;
  for (size_t k = 0; k < sizeof operations / sizeof *operations; k++)
    if (operations[k] == operation) return algorithms[k];
  return NULL;
}

typedef struct {
  OSSL_CALLBACK* call;
  void* argument;
} listener;

static int pass_on_curve(const OSSL_PARAM group[], void* argument) {
  const listener* to = argument;
  const char* kind = "";
  OSSL_PARAM_get_utf8_string_ptr(OSSL_PARAM_locate_const(group, OSSL_CAPABILITY_TLS_GROUP_ALG), &kind);
  return strcmp(kind, "EC") || to->call(group, to->argument);
}

// TLS uses a curve only if the provider that manages its keys declares it.
static int capabilities(void* context, const char* name, OSSL_CALLBACK* call, void* argument) {
  if (!has_curves() || strcasecmp(name, "TLS-GROUP")) return 1;
  return OSSL_PROVIDER_get_capabilities(theirs, name, pass_on_curve, &(listener){call, argument});
}

static int describe(void* context, OSSL_PARAM wanted[]) {
  for (OSSL_PARAM* each = wanted; each->key; each++) {
    if (!strcmp(each->key, OSSL_PROV_PARAM_NAME)) OSSL_PARAM_set_utf8_ptr(each, DESCRIPTION);
    if (!strcmp(each->key, OSSL_PROV_PARAM_VERSION)) OSSL_PARAM_set_utf8_ptr(each, VERSION);
    if (!strcmp(each->key, OSSL_PROV_PARAM_BUILDINFO)) OSSL_PARAM_set_utf8_ptr(each, MONTSWEEP_POINT);
    if (!strcmp(each->key, OSSL_PROV_PARAM_STATUS)) OSSL_PARAM_set_int(each, 1);
  }
  return 1;
}

// From `timeout_s` in the provider's section of openssl.cnf: 0 if there is none, and -1 if it is no time.
static double timeout_ms(const OSSL_CORE_HANDLE* core, const OSSL_DISPATCH* offered) {
  char *text = NULL, *end;
  OSSL_PARAM wanted[] = {OSSL_PARAM_utf8_ptr("timeout_s", &text, 0), OSSL_PARAM_END};
  for (; offered->function_id; offered++)
    if (offered->function_id == OSSL_FUNC_CORE_GET_PARAMS) OSSL_FUNC_core_get_params(offered)(core, wanted);
  if (!text) return 0;
  const double seconds = strtod(text, &end);
  return !*end && seconds >= 0.001 && seconds <= 86400 ? 1000 * seconds : -1;
}

// A process may load the provider many times. All that it sets up is shared, and lasts until the process ends.
int OSSL_provider_init(const OSSL_CORE_HANDLE* core, const OSSL_DISPATCH* offered, const OSSL_DISPATCH** ours,
                       void** context) {
  static const OSSL_DISPATCH functions[] = {
      {OSSL_FUNC_PROVIDER_QUERY_OPERATION, (void (*)(void))query},
      {OSSL_FUNC_PROVIDER_GET_CAPABILITIES, (void (*)(void))capabilities},
      {OSSL_FUNC_PROVIDER_GET_PARAMS, (void (*)(void))describe},
      {0, NULL},
  };
  static CRYPTO_ONCE once = CRYPTO_ONCE_STATIC_INIT;
  const double timeout = timeout_ms(core, offered);
  if (!CRYPTO_THREAD_run_once(&once, set_up) || !theirs || timeout < 0) {
    // OpenSSL goes on without a provider that fails here, and drops its errors.
    fprintf(stderr, "montsweep: the provider is not loaded, since %s\n",
            theirs ? "timeout_s must be from 0.001 to 86400" : "it needs OpenSSL 3");
    return 0;
  }
  if (timeout) accelerator.timeout_ms = timeout;
  *ours = functions, *context = OSSL_PROVIDER_get0_provider_ctx(theirs);
  return 1;
}

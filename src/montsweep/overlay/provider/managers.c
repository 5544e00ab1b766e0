// The managers of keys. The default provider's keys are an EC_KEY or an RSA, which these give our methods.
#include <string.h>

#include "provider.h"

enum { MOST_FUNCTIONS = 63 };
enum { GEN_GET_PARAMS = 15, GEN_GETTABLE_PARAMS = 16 };  // From OpenSSL 3.4 on.

typedef struct {
  OSSL_FUNC_keymgmt_new_fn* new_key;
  OSSL_FUNC_keymgmt_gen_init_fn* begin_making;
  const OSSL_DISPATCH* theirs;
  OSSL_DISPATCH ours[MOST_FUNCTIONS + 1];
} manager;

static OSSL_FUNC_keymgmt_new_fn new_ec, new_rsa, new_pss;
static OSSL_FUNC_keymgmt_gen_init_fn begin_ec, begin_rsa, begin_pss;
static manager ec = {new_ec, begin_ec}, rsa = {new_rsa, begin_rsa}, pss = {new_pss, begin_pss};
static const EC_KEY_METHOD* ec_method;
static const RSA_METHOD* rsa_method;

static const OSSL_DISPATCH* find(const OSSL_DISPATCH* functions, int id) {
  while (functions->function_id && functions->function_id != id) functions++;
  return functions;
}

// The default provider's function, by the two ways in which OpenSSL spells its name.
#define THEIR(of, name, NAME) OSSL_FUNC_keymgmt_##name(find((of)->theirs, OSSL_FUNC_KEYMGMT_##NAME))

static void* new_key(const manager* of, void* context) {
  void* key = THEIR(of, new, NEW)(context);
  if (key) of == &ec ? EC_KEY_set_method(key, ec_method) : RSA_set_method(key, rsa_method);
  return key;
}

static void* new_ec(void* context) { return new_key(&ec, context); }
static void* new_rsa(void* context) { return new_key(&rsa, context); }
static void* new_pss(void* context) { return new_key(&pss, context); }

// A key that is being made. `whole` makes all of it in software, and `curve` makes an EC key with only its curve.
typedef struct {
  const manager* of;
  void *context, *whole, *curve, *key;
} making;

static void end_making(void* argument) {
  making* it = argument;
  if (it->whole) THEIR(it->of, gen_cleanup, GEN_CLEANUP)(it->whole);
  if (it->curve) THEIR(it->of, gen_cleanup, GEN_CLEANUP)(it->curve);
  OPENSSL_free(it);
}

static int set_making(void* argument, const OSSL_PARAM given[]) {
  making* it = argument;
  if (it->curve && OSSL_PARAM_locate_const(given, "dhkem-ikm"))  // The key is to follow from a seed, as in HPKE.
    THEIR(it->of, gen_cleanup, GEN_CLEANUP)(it->curve), it->curve = NULL;
  OSSL_FUNC_keymgmt_gen_set_params_fn* set = THEIR(it->of, gen_set_params, GEN_SET_PARAMS);
  return set(it->whole, given) && (!it->curve || set(it->curve, given));
}

static int set_template(void* argument, void* key) {
  making* it = argument;
  OSSL_FUNC_keymgmt_gen_set_template_fn* set = THEIR(it->of, gen_set_template, GEN_SET_TEMPLATE);
  return set(it->whole, key) && (!it->curve || set(it->curve, key));
}

static void* begin_making(const manager* of, void* context, int selection, const OSSL_PARAM given[]) {
  making* it = OPENSSL_zalloc(sizeof *it);
  if (!it) return NULL;
  OSSL_FUNC_keymgmt_gen_init_fn* begin = THEIR(of, gen_init, GEN_INIT);
  *it = (making){.of = of, .context = context, .whole = begin(context, selection, NULL)};
  if (of == &ec && selection & OSSL_KEYMGMT_SELECT_KEYPAIR)
    it->curve = begin(context, OSSL_KEYMGMT_SELECT_ALL_PARAMETERS, NULL);
  if (it->whole && (!given || set_making(it, given))) return it;
  end_making(it);
  return NULL;
}

static void* begin_ec(void* context, int selection, const OSSL_PARAM given[]) {
  return begin_making(&ec, context, selection, given);
}
static void* begin_rsa(void* context, int selection, const OSSL_PARAM given[]) {
  return begin_making(&rsa, context, selection, given);
}
static void* begin_pss(void* context, int selection, const OSSL_PARAM given[]) {
  return begin_making(&pss, context, selection, given);
}

static void* make_ec(void* argument, OSSL_CALLBACK* progress, void* listener) {
  making* it = argument;
  EC_KEY* key = THEIR(&ec, gen, GEN)(it->curve ? it->curve : it->whole, progress, listener);
  if (key && EC_KEY_set_method(key, ec_method) && (!it->curve || EC_KEY_generate_key(key))) return key;
  EC_KEY_free(key);
  return NULL;
}

static int take_parts(const OSSL_PARAM parts[], void* argument) {
  making* it = argument;
  return THEIR(it->of, import, IMPORT)(it->key, OSSL_KEYMGMT_SELECT_ALL, parts);
}

// The key is copied, since an RSA that has been used cannot safely change its method.
static void* make_rsa(void* argument, OSSL_CALLBACK* progress, void* listener) {
  making* it = argument;
  RSA* made = THEIR(it->of, gen, GEN)(it->whole, progress, listener);
  it->key = made ? new_key(it->of, it->context) : NULL;
  if (it->key && !THEIR(it->of, export, EXPORT)(made, OSSL_KEYMGMT_SELECT_ALL, take_parts, it))
    RSA_free(it->key), it->key = NULL;
  RSA_free(made);
  return it->key;
}

// OpenSSL's full check of a peer's point is a scalar multiplication in software, which would cost more than the rest.
static int validate_ec(const void* key, int selection, int depth) {
  OSSL_FUNC_keymgmt_validate_fn* validate = THEIR(&ec, validate, VALIDATE);
  const EC_GROUP* group = EC_KEY_get0_group(key);
  if (selection != OSSL_KEYMGMT_SELECT_PUBLIC_KEY || depth != OSSL_KEYMGMT_VALIDATE_FULL_CHECK ||
      !served_curve(group, false))
    return validate(key, selection, depth);
  return validate(key, selection, OSSL_KEYMGMT_VALIDATE_QUICK_CHECK) &&
         is_in_subgroup(group, EC_KEY_get0_public_key(key));
}

// With no DUP or LOAD, OpenSSL copies a key by its parts. Their GEN_GET_PARAMS would be given a `making`.
static bool is_left_out(int id) {
  return id == OSSL_FUNC_KEYMGMT_DUP || id == OSSL_FUNC_KEYMGMT_LOAD || id == GEN_GET_PARAMS ||
         id == GEN_GETTABLE_PARAMS;
}

#define OURS(NAME, function) {OSSL_FUNC_KEYMGMT_##NAME, (void (*)(void))(function)}

const OSSL_DISPATCH* our_manager(const char* name, const OSSL_DISPATCH* theirs) {
  manager* of = !strncmp(name, "EC:", 3) ? &ec : !strncmp(name, "RSA:", 4) ? &rsa : &pss;
  if (of == &ec ? !(ec_method = new_ec_method()) : !rsa_method && !(rsa_method = new_rsa_method())) return NULL;
  const OSSL_DISPATCH changes[] = {
      OURS(NEW, of->new_key),
      OURS(GEN_INIT, of->begin_making),
      OURS(GEN_SET_PARAMS, set_making),
      OURS(GEN_SET_TEMPLATE, set_template),
      OURS(GEN, of == &ec ? make_ec : make_rsa),
      OURS(GEN_CLEANUP, end_making),
      OURS(VALIDATE, of == &ec ? validate_ec : NULL),
      {0, NULL},
  };
  of->theirs = theirs;
  for (int count = 0; theirs->function_id && count < MOST_FUNCTIONS; theirs++) {
    const OSSL_DISPATCH* change = find(changes, theirs->function_id);
    if (!is_left_out(theirs->function_id)) of->ours[count++] = change->function ? *change : *theirs;
  }
  return of->ours;
}

static OSSL_FUNC_keyexch_set_peer_fn* their_set_peer;

// A key that spells its curve out is against RFC 5480, and OpenSSL has dropped any false cofactor before it gets here.
static int set_peer(void* exchange, void* peer) {
  if (!peer || !served_curve(EC_KEY_get0_group(peer), true) || EC_GROUP_get_asn1_flag(EC_KEY_get0_group(peer)))
    return their_set_peer(exchange, peer);
  ERR_raise_data(ERR_LIB_EC, EC_R_EXPLICIT_PARAMS_NOT_SUPPORTED, "montsweep: the peer's key must name its curve");
  return 0;
}

const OSSL_DISPATCH* our_exchange(const OSSL_DISPATCH* theirs) {
  static OSSL_DISPATCH ours[MOST_FUNCTIONS + 1];
  their_set_peer = OSSL_FUNC_keyexch_set_peer(find(theirs, OSSL_FUNC_KEYEXCH_SET_PEER));
  for (int k = 0; theirs[k].function_id && k < MOST_FUNCTIONS; k++) {
    ours[k] = theirs[k];
    if (ours[k].function_id == OSSL_FUNC_KEYEXCH_SET_PEER) ours[k].function = (void (*)(void))set_peer;
  }
  return ours;
}

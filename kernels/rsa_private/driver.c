// host.py in C, which explains the constants and the lists.
enum { DIGIT_BITS = 16, SQUARES = 1 << 28, LONG = 1 << 29, LAST = 1 << 30, SAVE = 1 << 14 };
enum { DELAY = KNOB_LOOKAHEAD + 1, DIGITS = (KNOB_OPERAND_BITS + 2 * DIGIT_BITS - 1) / (2 * DIGIT_BITS) };
enum { STEPS = DIGITS + 2 * DELAY + 2, LONG_STEPS = 2 * DIGITS + DELAY + 4 };
enum { WINDOWS = (DIGITS * DIGIT_BITS + KNOB_WINDOW - 1) / KNOB_WINDOW };
enum { INTO = DIGITS, ONE = INTO + STEPS, OUT = ONE + STEPS, OTHER = OUT + STEPS, INPUT = OTHER + LONG_STEPS };
enum { PRODUCT = INPUT + LONG_STEPS, X = PRODUCT + LONG_STEPS };

static montsweep_private on_chip;

static void forget(void) { montsweep_erase(&on_chip, sizeof on_chip); }

// The two primes' elements lie side by side, so `at` moves in twos.
static void append(montsweep_device* device, int argument, int* at, uint32_t value) {
  montsweep_put(device, argument, *at, 1, &value, sizeof value, 32);
  *at += 2;
}

static void append_digits(montsweep_device* device, int* at, number value, int count) {
  for (int k = 0; k < count; k++)
    append(device, ARG_constants, at, k < 2 * WORDS ? value.word[k / 2] >> k % 2 * 16 : 0);
}

static void put_constants(montsweep_device* device, int at, number prime, number other) {
  const int r = DIGIT_BITS * (STEPS - DELAY - 1), long_r = DIGIT_BITS * (LONG_STEPS - DELAY - 1);
  append_digits(device, &at, power_of_two(-DIGIT_BITS * DELAY, prime), DIGITS);
  append_digits(device, &at, power_of_two(2 * r + long_r, prime), STEPS);
  append_digits(device, &at, power_of_two(r, prime), STEPS);
  append_digits(device, &at, scale(invert(mod(other, prime), prime), DIGIT_BITS * (DELAY + 1), prime), STEPS);
  append_digits(device, &at, other, LONG_STEPS);
}

static uint32_t power_at(uint32_t power) { return power ? X + (power - 1) * STEPS : ONE; }

static void append_secret_power(montsweep_device* device, int* at, number exponent, number prime) {
  const number order = subtract(prime, small(1)), top = mod(shift(small(1), KNOB_WINDOW * (WINDOWS + 1)), order);
  const number rest = mod(subtract(add(mod(exponent, order), order), top), order);
  append(device, ARG_lists, at, SQUARES | SAVE * X);
  for (int power = 2; power < 1 << KNOB_WINDOW; power++) append(device, ARG_lists, at, X | SAVE * power_at(power));
  for (int window = WINDOWS; window--;) {
    for (int k = 0; k < KNOB_WINDOW; k++) append(device, ARG_lists, at, SQUARES);
    append(device, ARG_lists, at, power_at(shift(rest, -window * KNOB_WINDOW).word[0] % (1 << KNOB_WINDOW)));
  }
}

static void append_public_power(montsweep_device* device, int* at, number exponent) {
  for (int top = bit_length(&exponent) - 1, place = top; place--;) {
    append(device, ARG_lists, at, SQUARES | SAVE * X * (place == top - 1));
    if (bit(&exponent, place)) append(device, ARG_lists, at, X);
  }
}

static void put_lists(montsweep_device* device, int at, const montsweep_private* key, number prime) {
  for (int is_public = 0; is_public < 2; is_public++) {
    append(device, ARG_lists, &at, LONG | INPUT);
    append(device, ARG_lists, &at, INTO);
    is_public ? append_public_power(device, &at, key->e) : append_secret_power(device, &at, key->d, prime);
    append(device, ARG_lists, &at, OUT);
    append(device, ARG_lists, &at, LONG | LAST | OTHER | SAVE * PRODUCT);
  }
}

static void load_key(montsweep_device* device, const montsweep_private* key) {
  const number n = multiply(key->p, key->q, 32 * WORDS);
  put_constants(device, 0, key->p, key->q), put_lists(device, 0, key, key->p);
  put_constants(device, 1, key->q, key->p), put_lists(device, 1, key, key->q);
  put_all(device, ARG_n, add(n, shift(negative_inverse(n, DIGIT_BITS), 2 * DIGITS * DIGIT_BITS)));
  put_all(device, ARG_loads, small(1));
  montsweep_call(device);
  on_chip = (montsweep_private){.d = key->d, .p = key->p, .q = key->q, .e = key->e};
}

static void send(montsweep_device* device, montsweep_private* job) {
  const bool is_on_chip = is_equal(job->d, on_chip.d) && is_equal(job->p, on_chip.p) && is_equal(job->q, on_chip.q) &&
                          is_equal(job->e, on_chip.e);
  if (must_prepare(device) || !is_on_chip) load_key(device, job);
  put_all(device, ARG_x, job->x);
  put_all(device, ARG_loads, small(0));
  montsweep_call(device);
}

static void receive(montsweep_device* device, montsweep_private* job) {
  if (is_zero(get_all(device, ARG_return))) montsweep_fail(device, MONTSWEEP_WRONG_RESULT);
  job->result = get_all(device, ARG_y);
}

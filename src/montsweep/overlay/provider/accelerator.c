// The one device of a process, and its trace.
#define _GNU_SOURCE
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "provider.h"

montsweep_device accelerator;
static int trace = -1;

// Both are opened as the provider loads, before a server gives up being root. A failure shows at the first operation.
void open_accelerator(void) {
  montsweep_open(&accelerator, &montsweep_overlay);
  const char* path = secure_getenv("MONTSWEEP_TRACE");
  if (path && *path && (trace = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644)) < 0)
    perror("montsweep: MONTSWEEP_TRACE cannot be written");
}

__attribute__((destructor)) static void close_accelerator(void) { montsweep_close(&accelerator); }

bool to_number(montsweep_number* number, const BIGNUM* value) {
  return !BN_is_negative(value) && BN_bn2lebinpad(value, (unsigned char*)number, sizeof *number) >= 0;
}

bool from_number(BIGNUM* value, const montsweep_number* number) {
  return BN_lebin2bn((const unsigned char*)number, sizeof *number, value);
}

bool report(const char* operation, const char* algorithm, montsweep_status status, montsweep_cost cost) {
  static const char* const names[] = {"ok", "bad_input", "no_board", "wrong_design", "timeout", "wrong_result"};
  if (trace >= 0)
    dprintf(trace, "operation=%s algorithm=%s calls=%" PRIu64 " cycles=%" PRIu64 " bus_words=%" PRIu64 " status=%s\n",
            operation, algorithm, cost.calls, cost.cycles, cost.bus_words, names[status]);
  if (status) ERR_raise_data(ERR_LIB_PROV, ERR_R_OPERATION_FAIL, "montsweep: %s", montsweep_message(status));
  return !status;
}

// host.py for a processor beside the kernel.
#define ROWS 1
#define MULTIPLIERS MONTSWEEP_OFFSET_y
#include "firmware_rows.h"

// host.py for a processor beside the kernel.
#define ROWS 2
#define MULTIPLIERS MONTSWEEP_OFFSET_y0, MONTSWEEP_OFFSET_y1
#include "firmware_rows.h"

// One product, on the kernel or in software.
#include "software_field.h"

void firmware(montsweep_device* device, montsweep_job* job) {
#if KNOB_COUPLING_NONE
  software_multiply(job->result.word, job->a.word, job->b.word);
#else
  montsweep_write_words(device, MONTSWEEP_OFFSET_a, job->a.word, N);
  montsweep_write_words(device, MONTSWEEP_OFFSET_b, job->b.word, N);
  montsweep_run(device);
  montsweep_read_words(device, MONTSWEEP_OFFSET_return, job->result.word, N);
#endif
}

// The sum of two points of y^2 + xy = x^3 + ax^2 + b, in affine coordinates. ec_add.cpp has the formulas.
#include "firmware_field.h"

#if KNOB_COUPLING_NONE || KNOB_OFFLOAD_FIELD
void firmware(montsweep_device* device, montsweep_job* job) {
  const uint32_t *x1 = job->first.x.word, *y1 = job->first.y.word;
  uint32_t *x3 = job->result.x.word, *y3 = job->result.y.word;
  element s, t, slope;
  add(s, x1, job->second.x.word), add(t, y1, job->second.y.word);
  const bool is_tangent = is_zero(s) && is_zero(t);
  const uint32_t* d = is_tangent ? x1 : s;
  job->result.is_infinity = is_zero(d);
  invert(device, slope, d);
  multiply(device, slope, slope, is_tangent ? y1 : t, 0);
  if (is_tangent) add(slope, slope, x1);

  square(device, t, slope, 1);
  add(t, t, slope), add(t, t, s), add(x3, t, job->curve.a.word);
  add(t, x1, x3);
  multiply(device, t, slope, t, 0);
  add(t, t, x3), add(y3, t, y1);
}

#else
void firmware(montsweep_device* device, montsweep_job* job) {
  give(device, 0, &job->first.x), give(device, 1, &job->first.y);
  give(device, 2, &job->second.x), give(device, 3, &job->second.y);
  give(device, 4, &job->curve.a);
  finish(device, &job->result);
}
#endif

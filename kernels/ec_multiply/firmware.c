// A multiple of a point of y^2 + xy = x^3 + ax^2 + b, by the ladder of Lopez and Dahab.
// The formulas are those of binary_ladder's program.h, so only the line between hardware and software moves.
#include "firmware_field.h"

#if KNOB_COUPLING_NONE || KNOB_OFFLOAD_FIELD
typedef struct {
  element x, z;
} projective;

// Doubles the first point, and makes the second their sum. Their difference has the given x, and c^4 = b.
static void step(montsweep_device* device, projective* one, projective* two, const element x, const element c) {
  element t1, t2;
  multiply(device, t1, one->x, two->z, 0);
  multiply(device, t2, two->x, one->z, 0);
  add(two->z, t1, t2);
  square(device, two->z, two->z, 1);
  multiply(device, t1, t1, t2, 0);
  multiply(device, t2, x, two->z, 0);
  add(two->x, t1, t2);

  multiply(device, t1, c, one->z, 0);
  multiply(device, one->z, one->x, one->z, 1);
  add(t1, t1, one->x);
  square(device, one->x, t1, 2);
}

// With d = x Z1 Z2, u = (X1 + x Z1) x Z2 / d and n = (X1 + x Z1)(X2 + x Z2) + (x^2 + y) Z1 Z2, the first point is
// (x + u, x + y + (x d + u n) / d). That holds for d = 0 too, where the second is infinity.
static void recover(montsweep_device* device, montsweep_point* result, const projective* one, const projective* two,
                    const element x, const element y) {
  element z, first, xz2, n, d, inverse, u, t;
  multiply(device, z, one->z, two->z, 0);
  multiply(device, first, x, one->z, 0), add(first, first, one->x);
  multiply(device, xz2, x, two->z, 0);
  add(n, xz2, two->x), multiply(device, n, first, n, 0);
  square(device, t, x, 1), add(t, t, y), multiply(device, t, t, z, 0), add(n, n, t);
  multiply(device, d, x, z, 0);
  invert(device, inverse, d);
  multiply(device, u, first, xz2, 0), multiply(device, u, u, inverse, 0);
  multiply(device, d, x, d, 0), multiply(device, n, u, n, 0), add(t, d, n), multiply(device, t, t, inverse, 0);
  add(result->x.word, x, u), add(t, t, x), add(result->y.word, t, y);
  result->is_infinity = is_zero(one->z);
}

void firmware(montsweep_device* device, montsweep_job* job) {
  const uint32_t* x = job->point.x.word;
  projective points[2] = {{.x = {1}}, {.z = {1}}};
  element c;
  copy(points[1].x, x);
  square(device, c, job->curve.b.word, M - 2);
  for (int at = M; at >= 0; at--) {
    const int bit = job->scalar.word[at / 32] >> at % 32 & 1;
    step(device, &points[bit], &points[!bit], x, c);
  }
  recover(device, &job->result, &points[0], &points[1], x, job->point.y.word);
}

#else
void firmware(montsweep_device* device, montsweep_job* job) {
  montsweep_write_words(device, MONTSWEEP_OFFSET_scalar, job->scalar.word, (MONTSWEEP_ELEMENTS_scalar + 3) / 4);
  give(device, 0, &job->point.x), give(device, 1, &job->point.y), give(device, 2, &job->curve.b);
  finish(device, &job->result);
}
#endif

why: A kernel may change to a vector loop or another device once the input is long. So special values meet that path in
  uint8, the 16-bit dtypes and float64 too.
edition: 5
anchors:
  - &float16 {dtype: float16, values: [&a bits(0x7c01), &b -0.0, &c bits(0x1), &d -inf, *a, *b, *c, *d, *a, *b, *c, *d,
    *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a,
    *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b,
    *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c,
    *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d,
    *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a,
    *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b,
    *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c,
    *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d,
    *a, *b, *c, *d, *a, *b, *c, *d, *a, *b, *c, *d]}
  - &bfloat16 {dtype: bfloat16, values: [&e bits(0x7f81), &f -0.0, &g bits(0x1), &h -inf, *e, *f, *g, *h, *e, *f, *g,
    *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h,
    *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e,
    *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f,
    *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g,
    *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h,
    *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e,
    *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f,
    *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g,
    *h, *e, *f, *g, *h, *e, *f, *g, *h, *e, *f, *g, *h]}
  - &float64 {dtype: float64, values: [&i bits(0x7ff0000000000001), &j -0.0, &k bits(0x1), &l -inf, *i, *j, *k, *l, *i,
    *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j,
    *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k,
    *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l,
    *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i,
    *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j,
    *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k,
    *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l,
    *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i,
    *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l, *i, *j, *k, *l]}
  - &int16 {dtype: int16, values: [&m -32768, &n 32767, &o 0, &p -1, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m,
    *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n,
    *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o,
    *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p,
    *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m,
    *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n,
    *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o,
    *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p,
    *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m, *n, *o, *p, *m,
    *n, *o, *p, *m, *n, *o, *p]}
  - &uint8 {dtype: uint8, values: [&q 0, &r 255, &s 128, &t 127, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r,
    *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s,
    *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t,
    *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q,
    *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r,
    *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s,
    *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t,
    *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q,
    *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r, *s, *t, *q, *r,
    *s, *t, *q, *r, *s, *t]}
  - &integers {int16: *int16, uint8: *uint8}
  - &all {float16: *float16, bfloat16: *bfloat16, float64: *float64, <<: *integers}
shape: [256]
cases:
  - {name: slice, op: slice, begin: [1], size: [255], matrix: {data: *all}}
  - {name: strided, op: strided_slice, index: "1:", matrix: {data: *all}}
  - {name: split, op: split, axis: 0, num_splits: 2, matrix: {data: *integers}}
  - {name: split-v, op: split_v, axis: 0, size_splits: [128, 128], matrix: {data: *integers}}

why: A scalar takes empty begin and size vectors. Its one element must still be copied.
op: slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2, int4]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &modes [constant, constant, constant, constant, runtime]
  - &widths [int32, int32, int32, int32, int64]
  - &not-float8 [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, int4]
cases:
  - {name: rank-0, shape: [], begin: [], size: [], spread: {dtype: *not-float8, index_mode: *modes,
       index_dtype: *widths}}
  - {name: one-element, shape: [1], begin: [0], size: [1], around: unit, spread: {dtype: *dtypes, embed: *last}}

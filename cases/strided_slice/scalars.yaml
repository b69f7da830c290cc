why: A scalar has no axes, so only an empty index or new axes apply. One element must still be copied.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &modes [constant, constant, constant, constant, runtime]
  - &not-float8 [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string]
spread: {dtype: *not-float8, index_mode: *modes}
cases:
  - {name: no-entries, shape: [], index: "()"}
  - {name: new-axis, shape: [], index: "None"}
  - {name: new-axes, shape: [], index: "None, None", spread: {dtype: *main}}
  - {name: one-element, index: ":", shape: [1], around: unit, spread: {dtype: *dtypes, embed: *last}}

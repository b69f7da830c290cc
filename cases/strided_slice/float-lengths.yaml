why: A float32 holds integers only up to 2^24, so a length computed in float32 comes out one short here. Empty inputs
  show that at no cost.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &last-two [r2a0, r3a1, r4a2, r5a3]
  - &first-two [r2a0, r3a0, r4a0, r5a0]
around: unit
cases:
  - {name: full-axis, shape: [16777218], index: "1::1048576", dtype: int8}
  - {name: empty-input, shape: [0, 16777217], index: ":, ::1048576", spread: {dtype: *dtypes, embed: *last-two}}
  - {name: empty-input-down, shape: [16777217, 0], index: "::-2097152, :", spread: {dtype: *dtypes, embed: *first-two}}

why: TensorFlow and the interpreter differ on these calls. Either answer passes, and so does a refusal.
op: split
anchors:
  - &first [r1a0, r2a0, r3a0, r4a0, r5a0]
expect: disputed
cases:
  - {name: unsupported-dtype, shape: [3, 18], axis: 1, num_splits: 3, matrix: {dtype: [bool, float16, bfloat16, float64,
       uint16, uint32, uint64, complex64, string, float8_e4m3fn, float8_e5m2, int4, complex128]},
       why: "The rules hold for any type, but the interpreter has no kernel for this one."}
  - {name: bool-or-float16, shape: [18], axis: -1, num_splits: 2, matrix: {dtype: [bool, float16], embed: *first},
       why: "The rules hold for any type, but the interpreter has no kernel for this one."}
  - {name: int64-axis, shape: [4, 6], axis: 1, num_splits: 2, index_dtype: int64,
       why: "TensorFlow's SPLIT takes only an int32 axis. The interpreter does not check its type."}

op: strided_slice
why: A few cases of every operator and class.
cases:
  - name: reverse
    shape: [7]
    index: "5:1:-2"
    around: cropped
    matrix:
      dtype: [float32, float16, bfloat16, float64, float8_e4m3fn, float8_e5m2, int8, int16, int32, int64, uint8, uint16, uint32, uint64, complex64, bool, string]
      index_mode: [constant, runtime]
    spread: {embed: [r1a0, r2a0, r2a1, r3a1, r4a3, r5a2]}
  - name: box
    op: slice
    shape: [4, 7]
    begin: [1, 2]
    size: [2, -1]
    matrix: {dtype: [float32, int4, int8, string], index_mode: [constant, runtime], index_dtype: [int32, int64], embed: [r2a0, r4a1, r5a2]}
  - {name: halves, op: split, shape: [6], axis: -1, num_splits: 2, matrix: {dtype: [float32, int8, int64], index_mode: [constant, runtime], embed: [r1a0, r3a1]}}
  - {name: thirds, op: split_v, shape: [9], axis: 0, size_splits: [2, -1, 3], matrix: {dtype: [float32, int8, int64], index_mode: [constant, runtime], embed: [r1a0, r3a1]}}
  - {name: special, shape: [6], index: "::-1", values: [nan, -inf, -0.0, bits(0x7fa00001), 1e-45, 1e3]}
  - {name: scalars, shape: [3], index: "1", matrix: {dtype: [float32, string, float8_e5m2], index_mode: [constant, runtime]}}
  - {name: empty, shape: [6], matrix: {index: ["2:0", "6:6"], index_mode: [constant, runtime], dtype: [float32, string]}}
  - {name: huge, shape: [5], index: "0:5:2147483647"}
  - {name: gpu, shape: [3], index: "-4:-2:3"}
  - {name: uneven, op: split, shape: [5], axis: 0, num_splits: 2, expect: invalid}
  - {name: past, op: slice, shape: [5], begin: [3], size: [3], expect: invalid}
  - {name: lost-entry, shape: [4], index: "..., 1:3", expect: disputed}
  - {name: dies, shape: [4, 3], index: "-3, -2, ..., None", expect: disputed}
  - {name: shrink-past, shape: [4], index: "4", expect: disputed}
  - {name: offset-past, shape: [4], begin: [2], end: [5], strides: [1], offset: true, expect: disputed}
  - {name: bool-split, op: split, shape: [4], axis: 0, num_splits: 2, dtype: bool, expect: disputed}
  - {name: wide-axis, op: split, shape: [4], axis: 0, num_splits: 2, index_dtype: int64, expect: any}

why: With fewer entries than axes, the entries apply to the leading axes and the rest are whole.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &modes [constant, constant, constant, constant, runtime]
  - &from-rank-2 [[5, 7], [5, 3, 7], [5, 2, 3, 7], [5, 2, 3, 4, 7], [5, 2, 3, 2, 2, 7]]
  - &rank-2-to-5 [[5, 7], [5, 3, 7], [5, 2, 3, 7], [5, 2, 3, 4, 7]]
  - &rank-1-to-5 [[7], [5, 7], [5, 3, 7], [5, 2, 3, 7], [5, 2, 3, 4, 7]]
  - &rank-3-to-5 [[5, 3, 7], [5, 2, 3, 7], [5, 2, 3, 4, 7]]
spread: {dtype: *dtypes, shape: *rank-2-to-5, index_mode: *modes}
cases:
  - {name: one-range, index: "1:4", spread: {dtype: *dtypes, shape: *from-rank-2, index_mode: *modes}}
  - {name: one-stride, index: "::2"}
  - {name: one-reverse, index: "::-2"}
  - {name: one-shrink, index: "-2"}
  - {name: two-entries, index: "1:, :1", spread: {dtype: *dtypes, shape: *rank-3-to-5, index_mode: *modes}}
  - {name: shrink-then-a-range, index: "3, 1:", spread: {dtype: *dtypes, shape: *rank-3-to-5, index_mode: *modes}}
  - {name: only-a-new-axis, index: "None", spread: {dtype: *dtypes, shape: *rank-1-to-5, index_mode: *modes}}
  - {name: as-many-entries-as-axes, shape: [5, 7], index: "None, 2:4", spread: {dtype: *dtypes, embed: [r2a0, r3a1,
       r4a2, r5a3], index_mode: *modes}}
  - {name: mask-bits-on-missing-entries, begin: [1], end: [4], strides: [1], begin_mask: 2, shrink_axis_mask: 6}
  - {name: no-entries, index: "()", spread: {dtype: *dtypes, shape: *rank-1-to-5, index_mode: *modes}}
  - {name: main-types, index: "-4:5:2", matrix: {dtype: *main, shape: *rank-2-to-5}, spread: {}}

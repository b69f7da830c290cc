why: TensorFlow and the interpreter differ on these calls. Either answer passes, and so does a refusal.
op: strided_slice
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
expect: disputed
cases:
  - {name: entry-after-an-empty-ellipsis, shape: [4], index: "..., 1:3"}
  - {name: entry-after-an-empty-ellipsis-at-rank-2, shape: [4, 5], index: "1:3, ..., 2:4"}
  - {name: new-axis-after-an-empty-ellipsis, shape: [4], index: "..., None, 1:3"}
  - {name: last-new-axis-after-an-empty-ellipsis, shape: [4, 3], index: "-3, -2, ..., None"}
  - {name: shrink-with-begin-mask, shape: [4], begin: [2], end: [3], strides: [1], begin_mask: 1, shrink_axis_mask: 1,
       matrix: {embed: [r1a0, r3a1]}}
  - {name: new-axis-bit-past-the-entries, shape: [4, 3], begin: [1], end: [3], strides: [1], new_axis_mask: 2}
  - {name: shrink-past-the-axis, shape: [4], index: "4"}
  - {name: shrink-far-past-the-axis, shape: [4, 3], index: ":, 9"}
  - {name: shrink-with-a-negative-stride, shape: [4], begin: [2], end: [1], strides: [-1], shrink_axis_mask: 1}
  - {name: shrink-below-the-axis, shape: [4], index: "-5", spread: {dtype: *main, embed: *ranks}}
  - {name: two-ellipses, shape: [2, 3, 4], index: "..., 1:2, ..."}
  - {name: more-entries-than-axes, shape: [4], index: "1:3, 0:1"}
  - {name: more-strides-than-entries, shape: [7], begin: [1], end: [5], strides: [1, 1]}
  - {name: offset-past-the-axis, shape: [6], begin: [4], end: [5], strides: [1], offset: true}
  - {name: offset-from-a-negative-begin-to-zero, shape: [6], begin: [-3], end: [3], strides: [1], offset: true}
  - {name: offset-with-end-mask, shape: [6], begin: [1], end: [7], strides: [1], end_mask: 1, offset: true}
  - {name: offset-with-short-indices, shape: [4, 3], begin: [1], end: [2], strides: [1], offset: true}
  - {name: int64-indices, shape: [13], index: "2:11:2", index_dtype: int64, spread: {dtype: *main, embed: *ranks}}
  - {name: int64-indices-negative, shape: [13], index: "-2:-11:-1", index_dtype: int64, spread: {dtype: *main,
       embed: *last, index_mode: [constant, runtime]}}
  - {name: int64-indices-past-32-bits, shape: [13], index: "-4294967299:4294967301", index_dtype: int64,
       matrix: {embed: *ranks}}
  - {name: int64-extremes, shape: [13], index: "9223372036854775807:-9223372036854775807:-1", index_dtype: int64}
  - {name: stride-int32-min, shape: [5], index: "4:0:-2147483648"}
  - {name: unsupported-dtype, shape: [5, 9], index: "1:, ::-2", matrix: {dtype: [int4, complex128]}}

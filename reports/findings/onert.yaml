why: Bugs in onert, each at its smallest.
op: strided_slice
cases:
  - {name: split-v, why: SPLIT_V succeeds and writes nothing., op: split_v, shape: [2], axis: 0, size_splits: [1, 1], values: [1, 2]}
  - {name: slice-rank-5, why: SLICE gives wrong data at rank 5., op: slice, shape: [1, 1, 2, 1, 2],
     begin: [0, 0, 0, 0, 0], size: [1, 1, 2, 1, 1], values: [1, 2, 3, 4]}
  - {name: slice-int64, why: SLICE misreads run-time int64 indices., op: slice, shape: [1, 1], begin: [0, 0], size: [1, 1],
     index_mode: runtime, index_dtype: int64, values: [1]}
  - {name: new-axis, why: "`new_axis_mask` is ignored.", shape: [2], index: "0:2, None", values: [1, 2]}
  - {name: ellipsis, why: "`ellipsis_mask` is ignored.", shape: [2], index: "...", values: [1, 2]}
  - {name: offset, why: "`offset` is ignored.", shape: [2], begin: [1], end: [1], strides: [1], offset: true, values: [1, 2]}
  - {name: short-indices, why: An axis without an entry gets a stray length., shape: [1, 5], index: "0:1", values: [1, 2, 3, 4, 5]}
  - {name: begin-at-the-length, why: An empty range at the end returns the last element., shape: [1], index: "1:1", values: [1]}
  - {name: huge-stride, why: Stride INT32_MAX crashes., shape: [2], index: "1:2:2147483647", values: [1, 2]}
  - {name: shrink-with-end-mask, why: A shrunk axis with `end_mask` writes past the output., shape: [7],
     begin: [0], end: [0], strides: [1], end_mask: 1, shrink_axis_mask: 1, values: [1, 2, 3, 4, 5, 6, 7]}
  - {name: split-v-runtime, why: SPLIT_V does not work out its outputs' shapes from run-time sizes., op: split_v, shape: [2],
     axis: 0, size_splits: [1, 1], index_mode: runtime, values: [1, 2]}
  - {name: empty-input, why: A slice of an empty axis writes past the output., shape: [0, 2], index: ":, 0:1"}
  - {name: length-past-24-bits, why: A length past 2^24 is rounded., shape: [0, 16777217], index: ":, ::1048576"}
  - {name: begin-past-the-length, why: A SLICE that begins past the axis with size -1 is accepted., op: slice, shape: [2],
     begin: [4], size: [-1], expect: invalid, values: [1, 2]}
  - {name: zero-stride, why: Stride 0 is accepted., shape: [2], index: "0:2:0", expect: invalid, values: [1, 2]}

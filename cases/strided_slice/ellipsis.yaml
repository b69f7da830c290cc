why: An ellipsis stands for as many whole axes as the other entries leave. Mask bits count entries, so they no longer
  match axis numbers after it.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &modes [constant, constant, constant, constant, runtime]
  - &from-rank-2 [[5, 7], [5, 3, 7], [5, 2, 3, 7], [5, 2, 3, 4, 7], [5, 2, 3, 2, 2, 7]]
  - &from-rank-3 [[5, 3, 7], [5, 2, 3, 7], [5, 2, 3, 4, 7], [5, 2, 3, 2, 2, 7]]
  - &rank-2-to-5 [[5, 7], [5, 3, 7], [5, 2, 3, 7], [5, 2, 3, 4, 7]]
  - &rank-1-to-5 [[7], [5, 7], [5, 3, 7], [5, 2, 3, 7], [5, 2, 3, 4, 7]]
  - &rank-3-to-5 [[5, 3, 7], [5, 2, 3, 7], [5, 2, 3, 4, 7]]
spread: {dtype: *dtypes, shape: *rank-2-to-5, index_mode: *modes}
cases:
  - {name: alone, index: "...", spread: {dtype: *dtypes, shape: *rank-1-to-5, index_mode: *modes}}
  - {name: leading, index: "..., 1:5", spread: {dtype: *dtypes, shape: *from-rank-2, index_mode: *modes}}
  - {name: trailing, index: "1:4, ...", spread: {dtype: *dtypes, shape: *rank-1-to-5, index_mode: *modes}}
  - {name: covers-nothing, shape: [13], index: "2:11, ...", around: whole, spread: {dtype: *dtypes, embed: *last,
       index_mode: *modes}}
  - {name: between, index: "1:4, ..., 2:7:2", spread: {dtype: *dtypes, shape: *from-rank-3, index_mode: *modes}}
  - {name: before-a-shrink, index: "..., 4"}
  - {name: before-a-begin-mask, begin: [0, 3], end: [0, 5], strides: [1, 1], ellipsis_mask: 1, begin_mask: 2}
  - {name: before-an-end-mask, begin: [0, 2], end: [0, 4], strides: [1, 1], ellipsis_mask: 1, end_mask: 2}
  - {name: before-negative-indices, index: "..., -6:-2"}
  - {name: before-a-reverse, index: "..., ::-1"}
  - {name: before-two-entries, index: "..., 1:, :-2", spread: {dtype: *dtypes, shape: *rank-3-to-5, index_mode: *modes}}
  - {name: after-a-shrink, index: "-2, ...", spread: {dtype: *dtypes, shape: *rank-1-to-5, index_mode: *modes}}
  - {name: between-shrinks, index: "3, ..., -3", spread: {dtype: *dtypes, shape: *rank-3-to-5, index_mode: *modes}}
  - {name: slots-ignored, begin: [1, 2], end: [2, 6], strides: [-2, 1], ellipsis_mask: 1}
  - {name: slots-ignored-at-the-end, begin: [1, 2], end: [4, 1], strides: [1, 3], ellipsis_mask: 2,
       spread: {dtype: *dtypes, shape: *rank-1-to-5, index_mode: *modes}}
  - {name: slots-ignored-alone, begin: [1], end: [3], strides: [2], ellipsis_mask: 1, spread: {dtype: *dtypes,
       shape: *rank-1-to-5, index_mode: *modes}}
  - {name: beats-a-shrink, begin: [1, 1], end: [2, 5], strides: [1, 1], ellipsis_mask: 1, shrink_axis_mask: 1}
  - {name: beats-a-new-axis, begin: [0], end: [0], strides: [1], ellipsis_mask: 1, new_axis_mask: 1,
       spread: {dtype: *dtypes, shape: *rank-1-to-5, index_mode: *modes}}
  - {name: before-a-new-axis, index: "..., None", spread: {dtype: *dtypes, shape: *rank-1-to-5, index_mode: *modes}}
  - {name: after-a-new-axis, index: "None, ...", spread: {dtype: *dtypes, shape: *rank-1-to-5, index_mode: *modes}}
  - {name: new-axis-then-a-range, index: "..., None, 1:6"}
  - {name: range-then-a-new-axis, index: "..., 2:, None"}
  - {name: after-new-axes-and-before-a-shrink, index: "None, None, ..., 2"}
  - {name: every-kind-of-entry, index: "1::2, None, ..., None, -2", spread: {dtype: *dtypes, shape: *rank-3-to-5,
       index_mode: *modes}}
  - {name: main-types, index: "..., -2:0:-2", matrix: {dtype: *main, shape: *rank-2-to-5}, spread: {}}
  - {name: main-types-new-axis, index: "None, ..., None", matrix: {dtype: *main, shape: *rank-1-to-5}, spread: {}}

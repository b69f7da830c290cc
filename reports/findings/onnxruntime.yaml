why: Bugs in tf2onnx and ONNX Runtime, each at its smallest.
op: strided_slice
cases:
  - {name: begin-mask, why: "With a stride other than 1, `begin_mask` is ignored.", shape: [4], begin: [1], end: [4], strides: [2],
     begin_mask: 1, values: [1, 2, 3, 4]}
  - {name: runtime-size, why: A run-time size of -1 overflows from begin 2 on., op: slice, shape: [3], begin: [2], size: [-1],
     index_mode: runtime, values: [1, 2, 3]}
  - {name: begin-below-the-axis, why: A reversal from below the axis returns the first element., shape: [2], index: "-3::-1",
     values: [1, 2]}
  - {name: huge-end, why: "With a negative stride, an end of INT32_MAX is taken for the front.", shape: [2],
     index: "1:2147483647:-1", values: [1, 2]}
  - {name: ellipsis-stride, why: The stride under an ellipsis is applied., shape: [2], begin: [0], end: [0], strides: [2],
     ellipsis_mask: 1, values: [1, 2]}
  - {name: empty-ellipsis, why: A last ellipsis that stands for no axis is given one., shape: [3], index: "::2, ...",
     values: [1, 2, 3]}
  - {name: new-axis-shrunk, why: A shrink bit on a new axis removes it., shape: [2], begin: [0, 0], end: [1, 2], strides: [1, 1],
     new_axis_mask: 1, shrink_axis_mask: 1, values: [1, 2]}
  - {name: offset, why: "`offset` is ignored.", shape: [3], begin: [1], end: [2], strides: [1], offset: true, values: [1, 2, 3]}
  - {name: length-of-another-tensor, why: A RESHAPE to a length that was sliced from another tensor's shape becomes a Flatten.,
     dtype: int32, shape: [4], index: "0", context: [after-shape, before-new-shape]}
  - {name: inferred-size, why: SPLIT_V's -1 is not worked out for an open length., op: split_v, shape: [4, 5], axis: 1,
     size_splits: [-1, 2], context: resized-up}

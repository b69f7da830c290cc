why: A pass looks at only some of a cut's indices, when it merges two operators, takes a cut for static, or caches a plan.
edition: 8
cases:
  - name: twins-but-for-stride
    why: Both slices start at the same index, and give the same shape.
    op: strided_slice
    context: beside-other-operand
    matrix:
      use:
        row: {shape: [2, 5], index: ":, 0:4:2"}
        map: {shape: [1, 1, 5, 4], index: ":, :, 1:5:2, :", context: before-relu}
      dtype: [float32, int8]
  - name: reversed-after-stride
    why: The last index that is kept is not the one before the end.
    op: strided_slice
    context: before-reverse
    matrix:
      use:
        row: {shape: [2, 6], index: ":, 0:6:2"}
        map: {shape: [1, 7, 1, 2], index: ":, 1:7:3, :, :"}
      dtype: [float32, int8]
  - name: first-is-constant
    shape: [2, 5]
    index_mode: runtime
    context: before-relu
    matrix:
      cut:
        slice: {op: slice, begin: [0, 1], size: [2, 3], context: constant-begin}
        strided: {op: strided_slice, index: "0:2, 1:4", context: constant-begin}
        split_v: {op: split_v, axis: 1, size_splits: [2, 3], context: constant-size-splits}
      dtype: [float32, int8]
  - name: computed-twice
    why: No shape changes between the invocations, and no input is itself an index operand.
    shape: [2, 5]
    index_mode: runtime
    context: repacked-indices
    matrix:
      cut:
        slice: {op: slice, begin: [0, 2], size: [2, 2]}
        strided: {op: strided_slice, index: "0:2, 1:4:2"}
      dtype: [float32, int8]

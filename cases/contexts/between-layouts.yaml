why: The producer's result is in NCHW, and a compiler moves the change to NHWC down through the cut and through its
  reader. All that names an axis on the way must be permuted.
edition: 8
anchors:
  - &maps
    slice: {op: slice, shape: [1, 3, 3, 4], begin: [0, 1, 0, 0], size: [1, 2, 3, 4]}
    strided: {op: strided_slice, shape: [1, 2, 4, 2], index: ":, :, 1:, :"}
    split: {op: split, shape: [1, 4, 3, 2], axis: 1, num_splits: 2}
    split_v: {op: split_v, shape: [1, 2, 3, 3], axis: 2, size_splits: [1, 2]}
  - &producers
    conv-float32: {context: after-conv-1x1, dtype: float32}
    transpose-int8: {context: after-transpose, dtype: int8}
cases:
  - name: strides
    op: strided_slice
    shape: [1, 3, 4, 2]
    index: ":, ::2, ::2, :"
    matrix: {context: [after-conv-1x1, after-transpose], dtype: [float32, int8]}
  - name: vector
    context: [after-conv-1x1, with-vector]
    matrix:
      use: {add-float32: {context: before-add, dtype: float32}, mul-int8: {context: before-mul, dtype: int8}}
      cut: *maps
  - name: pad
    context: before-pad
    matrix: {use: *producers, cut: *maps}
  - name: transpose
    why: The two permutations do not commute.
    context: before-swap-axes
    matrix: {use: *producers, cut: *maps}
  - name: softmax
    why: Pooling stands in for a convolution, whose bias would leave SOFTMAX inexact.
    shape: [1, 2, 4, 2]
    context: before-softmax
    matrix:
      use:
        transpose-float32: {context: after-transpose, dtype: float32}
        pool-int8: {context: after-max-pool, dtype: int8}
      cut:
        slice: {op: slice, begin: [0, 1, 0, 0], size: [1, 1, 4, 2]}
        strided: {op: strided_slice, index: ":, :, 1:, :"}
        split: {op: split, axis: 1, num_splits: 2}
        split_v: {op: split_v, axis: 2, size_splits: [1, 3]}
  - name: join
    shape: [1, 2, 2, 4]
    context: after-conv-1x1
    matrix:
      cut:
        slice: {op: slice, begin: [0, 0, 0, 1], size: [1, 2, 2, 2], context: before-concat}
        strided: {op: strided_slice, index: ":, 1:, :, :", context: before-concat}
        split: {op: split, axis: 3, num_splits: 2, context: before-rejoin-reversed}
        split_v: {op: split_v, axis: 3, size_splits: [1, 3], context: before-rejoin-reversed}
      dtype: [float32, int8]

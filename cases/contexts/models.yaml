why: Calls and neighbours shaped like those in real models.
edition: 2
matrix: {dtype: [float32, int8]}
cases:
  - {name: lstm-gates, op: split, shape: [2, 64], axis: 1, num_splits: 4, context: before-logistic}
  - {name: gru-gates, op: split, shape: [1, 48], axis: -1, num_splits: 3, context: [after-fully-connected, before-add]}
  - {name: query-key-value, op: split, shape: [1, 5, 48], axis: -1, num_splits: 3,
     context: [after-fully-connected, before-regroup, before-swap-axes]}
  - {name: heads, op: strided_slice, shape: [3, 2, 5, 8], index: "1", context: [after-transpose, before-matmul]}
  - {name: rotary, op: strided_slice, shape: [1, 5, 2, 16], index: ":, :, :, 8:",
     context: [after-reshape, beside-rest, before-rotate-half, before-mul]}
  - {name: cache, op: strided_slice, shape: [1, 9, 2, 8], index: ":, 1:, :, :", context: [after-concat, input-as-output]}
  - {name: streaming, op: strided_slice, shape: [1, 7, 1, 16], index: ":, -4:, :, :",
     context: [after-concat-uneven, beside-conv]}
  - {name: class-token, op: strided_slice, shape: [1, 10, 24], index: ":, 0, :",
     context: [after-add, before-fully-connected]}
  - {name: shuffle-net, op: split, shape: [1, 4, 4, 24], axis: 3, num_splits: 2,
     context: [after-transpose, after-reshape, before-branch]}
  - {name: cross-stage, op: split, shape: [1, 5, 5, 32], axis: 3, num_splits: 2,
     context: [after-conv-same, only-last, before-conv-1x1, beside-late-reader]}
  - {name: box-scores, op: strided_slice, shape: [1, 20, 9], index: ":, :, 4:",
     context: [after-reshape, after-concat-across, before-logistic]}
  - {name: box-corners, op: split_v, shape: [1, 12, 7], axis: 2, size_splits: [2, 2, 3],
     context: [after-concat-across, before-mul, with-vector, before-add]}
  - {name: coordinates, op: strided_slice, shape: [1, 17, 3], index: ":, :, 1",
     context: [after-reshape, beside-tiles, before-mul, with-scalar, before-stack]}
  - {name: colour-order, op: split, shape: [1, 6, 8, 3], axis: 3, num_splits: 3,
     context: [before-rejoin-reversed, before-conv-strided]}
  - {name: shortcut, op: strided_slice, shape: [1, 8, 8, 8], index: ":, ::2, ::2, :",
     context: [after-relu, before-add]}
  - {name: shifted-windows, op: slice, shape: [1, 8, 8, 6], begin: [0, 3, 0, 0], size: [1, 5, 8, 6],
     context: [beside-rest, before-rejoin-reversed, before-reshape]}
  - {name: positions, op: slice, shape: [1, 32, 16], begin: [0, 0, 0], size: [1, 9, 16],
     context: [of-constant, before-add, swapped]}

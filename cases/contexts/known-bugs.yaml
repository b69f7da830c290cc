why: One call for each kind of fault that a compiler has shipped, and that one operator alone does not show.
edition: 2
matrix: {dtype: [float32, int8]}
cases:
  - {name: second-operand, op: split, shape: [1, 1, 2, 4], axis: 3, num_splits: 2,
     context: [only-last, before-sub, swapped]}
  - {name: both-operands, op: split, shape: [1, 1, 2, 12], axis: 3, num_splits: 2,
     context: [after-double, before-add, with-next]}
  - {name: view-read-as-dense, op: strided_slice, shape: [3, 4], index: ":, 1", context: before-sub}
  - {name: activation, op: split, shape: [1, 2, 4, 1], axis: 2, num_splits: 2, context: before-relu}
  - {name: padding, op: strided_slice, shape: [1, 2, 5, 1], index: ":, :, 1:4, :", context: before-conv-same}
  - {name: layout, op: split, shape: [1, 2, 2, 4], axis: 3, num_splits: 2, context: [only-last, before-conv-1x1]}
  - {name: layout-of-both, op: split, shape: [1, 2, 2, 4], axis: 3, num_splits: 2, context: before-conv-1x1}
  - {name: folded-into-concatenation, op: strided_slice, shape: [2, 2], index: "::-1, 0:1",
     context: [after-concat, beside-rest, before-relu]}
  - {name: packed-producer, op: split, shape: [1, 2, 3, 12], axis: 3, num_splits: 2, context: after-conv-1x1}
  - {name: unread, op: split, shape: [2, 6], axis: 1, num_splits: 3, context: only-middle}
  - {name: shared-axis, op: split_v, shape: [1, 2, 3, 4], axis: 3, size_splits: [1, 3], context: beside-sharer}
  - {name: constant, op: slice, shape: [3, 4], begin: [1, 1], size: [2, 2], context: [of-constant, before-concat]}
  - {name: resized, op: slice, shape: [3, 4], begin: [1, 1], size: [-1, -1], context: resized-up}

why: The same call in another form of model. Index operands are mixed, shared or computed, tensors come in another order,
  and inputs change between invocations.
edition: 2
anchors:
  - &slice {op: slice, shape: [1, 4, 5, 6], begin: [0, 1, 2, 1], size: [1, 2, 2, 4]}
  - &strided {op: strided_slice, shape: [1, 4, 5, 6], index: "0:1, 1:3, 1:4, 2:6"}
  - &split {op: split, shape: [1, 4, 4, 4], axis: 2, num_splits: 2}
  - &split_v {op: split_v, shape: [1, 4, 4, 4], axis: 3, size_splits: [1, 3]}
  - &each {slice: *slice, strided: *strided, split: *split, split_v: *split_v}
  - &open
    slice: {op: slice, shape: [3, 4, 5, 6], begin: [1, 1, 0, 2], size: [-1, -1, -1, -1]}
    slice-fixed: {op: slice, shape: [5, 6], begin: [1, 2], size: [2, 2]}
    strided: {op: strided_slice, shape: [3, 4, 5, 6], index: ":, 1:, :-1, ::2"}
    strided-last: {op: strided_slice, shape: [3, 5, 4], index: ":, -1, ::-1"}
    split: {op: split, shape: [2, 3, 4, 6], axis: -1, num_splits: 2}
    split_v: {op: split_v, shape: [2, 6, 3, 4], axis: 1, size_splits: [2, -1]}
matrix: {dtype: [float32, int8]}
cases:
  - name: mixed-slice
    <<: *slice
    index_mode: runtime
    matrix: {context: [constant-begin, constant-size, extent-from-shape, packed-indices], dtype: [float32, int8]}
  - name: mixed-int64
    <<: *slice
    index_mode: runtime
    index_dtype: int64
    matrix: {context: [constant-begin, constant-size]}
  - name: mixed-strided
    <<: *strided
    index_mode: runtime
    matrix:
      context: [constant-begin, constant-end, constant-strides, [constant-begin, constant-strides],
        [constant-end, constant-strides], [constant-begin, constant-end], extent-from-shape, packed-indices]
      dtype: [float32, int8]
  - name: mixed-masks
    op: strided_slice
    shape: [3, 5, 4]
    index_mode: runtime
    matrix: {index: [":, 2, :", ":, :3, :"], context: [constant-strides, packed-indices]}
    spread: {dtype: [float32, int8, int32]}
  - name: mixed-split_v
    <<: *split_v
    index_mode: runtime
    matrix: {context: [constant-axis, constant-size-splits, packed-indices], dtype: [float32, int8]}
  - name: runtime-sizes
    op: split_v
    shape: [4]
    axis: 0
    index_mode: runtime
    context: constant-axis
    matrix: {size_splits: [[1, 3], [-1, 1]], dtype: [float32, int8, int32]}
  - name: runtime-between
    index_mode: runtime
    matrix: {context: [before-relu, after-conv-1x1, of-constant], cut: *each}
    spread: {dtype: [float32, int8]}
  - name: runtime-begin
    why: A window that moves over a buffer or a table, as in streaming models.
    <<: *slice
    index_mode: runtime
    context: constant-size
    matrix: {context: [before-add, before-conv-same, after-concat, of-constant], dtype: [float32, int8]}
  - name: vector-axis
    context: vector-axis
    matrix:
      cut:
        split: *split
        split_v: *split_v
        negative: {op: split, shape: [2, 6], axis: -1, num_splits: 3}
        runtime: {<<: *split, index_mode: runtime}
      dtype: [float32, int8]
  - name: one-tensor-twice
    context: shared-constants
    matrix:
      slots:
        begin-size: {op: slice, shape: [2, 5, 3, 7], begin: [1, 2, 1, 3], size: [1, 2, 1, 3]}
        begin-strides: {op: strided_slice, shape: [4, 5], index: "1:3, 1:4"}
        end-strides: {op: strided_slice, shape: [4, 5], index: "0:1, 0:1"}
        begin-end: {op: strided_slice, shape: [1, 4, 5, 6], begin: [0, 1, 2, 3], end: [0, 1, 2, 3],
          strides: [1, 1, 1, 1], begin_mask: 0b0101, end_mask: 0b1011}
        zeros: {op: strided_slice, shape: [1, 4, 5, 2], index: ":, ::2, ::-1, :"}
        shrunk: {op: strided_slice, shape: [4], index: "0"}
        negative: {op: strided_slice, shape: [3, 4], index: "-1::-1, -1::-1"}
      dtype: [float32, int8]
  - name: one-buffer-twice
    op: strided_slice
    shape: [4, 5]
    index: "1:3, 1:4"
    context: shared-buffers
  - name: shared-indices
    why: A pass that rewrites an index constant in place does it twice, or spoils it for the other operator.
    matrix:
      context: [beside-sharer, [after-conv-1x1, beside-sharer, before-conv-1x1]]
      cut:
        slice: *slice
        strided: *strided
        split: *split
        split_v: *split_v
        split-h: {op: split, shape: [1, 4, 6, 2], axis: 1, num_splits: 2}
        split_v-r3: {op: split_v, shape: [2, 5, 5, 5], axis: -3, size_splits: [2, -1]}
      dtype: [float32, int8]
  - name: shared-by-others
    why: What a negative index or a -1 comes to depends on the tensor, and the two operators have different ones.
    matrix:
      context: [beside-longer-sharer, [beside-twin, shared-buffers]]
      cut:
        slice: {op: slice, shape: [3, 5], begin: [1, 2], size: [-1, -1]}
        strided: {op: strided_slice, shape: [2, 3, 5], index: ":, 1:, -3:-1"}
        split: {op: split, shape: [2, 3, 4], axis: -1, num_splits: 2}
        split_v: {op: split_v, shape: [2, 5, 3], axis: 1, size_splits: [-1, 2]}
      dtype: [float32, int8]
  - name: shared-across-ranks
    context: beside-other-rank-sharer
    shape: [2, 4, 4, 4]
    matrix:
      cut: {split: {op: split, num_splits: 2}, split_v: {op: split_v, size_splits: [1, 3]}}
      axis: [-1, 1]
      dtype: [float32, int8]
  - name: shared-with-neighbour
    why: The converter writes equal constants once, whichever operators read them.
    context: shared-constants
    matrix:
      use:
        slice: {op: slice, shape: [1, 4, 5], begin: [0, 1, 1], size: [1, 3, 3], context: before-slice}
        begin: {op: slice, shape: [1, 5, 4, 6], begin: [0, 3, 1, 2], size: [1, 2, 3, 4], context: before-transpose}
        strided: {op: strided_slice, shape: [1, 5, 4, 6], index: "0:1, 3:5, 1:4, 2:6", context: before-transpose}
        new-axis: {op: split_v, shape: [2, 5], axis: 1, size_splits: [2, 3], context: before-expand-dims}
        axis: {op: split, shape: [1, 2, 3, 8], axis: 3, num_splits: 2, context: before-split}
        reducer: {op: split, shape: [2, 6], axis: 1, num_splits: 2, context: [vector-axis, before-reduce-max]}
      dtype: [float32, int8]
  - name: order
    matrix:
      context: [outputs-first, reversed-tensors, [before-sub, reversed-tensors, reversed-inputs]]
      cut: *each
      dtype: [float32, int8]
  - name: order-of-outputs
    context: reversed-outputs
    matrix: {cut: {split: *split, split_v: *split_v}, dtype: [float32, int8]}
  - name: order-of-inputs
    index_mode: runtime
    context: reversed-inputs
    matrix: {cut: *each}
  - name: again
    matrix: {context: [invoked-twice, [after-add, before-relu, invoked-twice]], cut: *each}
    spread: {dtype: [float32, int8]}
  - name: resized
    matrix: {context: [resized-up, resized-down, open-batch], cut: *open, dtype: [float32, int8]}
  - name: decided-at-load
    why: At first the slice takes everything, and the second piece starts elsewhere.
    context: resized-up
    shape: [4, 5]
    matrix:
      cut:
        slice: {op: slice, begin: [0, 0], size: [3, 4]}
        strided: {op: strided_slice, index: ":3, :4"}
        split_v: {op: split_v, axis: 1, size_splits: [-1, 2]}
      dtype: [float32, int8]
  - name: resized-between
    matrix: {context: [[before-relu, resized-up], [after-add, before-add, resized-down]], cut: *open}
    spread: {dtype: [float32, int8]}
  - name: other-rank
    context: resized-rank
    shape: [2, 4, 6]
    matrix:
      cut:
        split: {op: split, axis: -1, num_splits: 2}
        split_v: {op: split_v, axis: -1, size_splits: [2, -1]}
        strided: {op: strided_slice, index: "..., 1:4"}
      dtype: [float32, int8]

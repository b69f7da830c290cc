why: Away from rank 4, and where an axis is dropped, added or cut to one element. A compiler pads shapes to four axes, and
  takes a piece for dense or for a copy of the whole.
edition: 2
anchors:
  - &thin
    column: {op: strided_slice, shape: [3, 4], index: ":, 2"}
    kept-column: {op: slice, shape: [3, 4], begin: [0, 2], size: [3, 1]}
    columns: {op: split, shape: [3, 4], axis: 1, num_splits: 4}
    channel: {op: strided_slice, shape: [1, 2, 3, 4], index: ":, :, :, 1"}
    kept-channel: {op: strided_slice, shape: [1, 2, 3, 4], index: ":, :, :, 3:4"}
    last-channel: {op: split_v, shape: [1, 2, 3, 5], axis: -1, size_splits: [4, 1]}
    step: {op: strided_slice, shape: [2, 4, 3], index: ":, -1, :"}
    row: {op: strided_slice, shape: [3, 4], index: "1, :"}
  - &ranks
    r1-slice: {op: slice, shape: [9], begin: [2], size: [5]}
    r1-split: {op: split, shape: [8], axis: 0, num_splits: 2}
    r5-strided: {op: strided_slice, shape: [2, 3, 2, 4, 5], index: "1:, 1:, :, 1:3, 2:"}
    r5-split_v: {op: split_v, shape: [2, 2, 3, 2, 5], axis: 4, size_splits: [2, 3]}
  - &matrices
    r2-slice: {op: slice, shape: [4, 7], begin: [1, 2], size: [2, 4]}
    r2-split: {op: split, shape: [2, 12], axis: 1, num_splits: 4}
    r3-strided: {op: strided_slice, shape: [2, 5, 6], index: ":, 1:4, 2:"}
    r3-split: {op: split, shape: [1, 4, 12], axis: -1, num_splits: 3}
    r3-split_v: {op: split_v, shape: [2, 5, 4], axis: -2, size_splits: [2, -1]}
cases:
  - name: thin
    matrix: {context: [before-sub, [before-mul, swapped], before-relu], cut: *thin, dtype: [float32, int8]}
  - name: thin-moved
    matrix:
      context: [before-pack, before-concat, before-reshape, before-logistic, [before-add, with-larger],
        before-expand-dims]
      cut: *thin
    spread: {dtype: [float32, int8]}
  - name: one-index
    why: One index of an outer axis of a feature map.
    op: strided_slice
    shape: [2, 3, 4, 5]
    matrix:
      index: ["1, :, :, :", ":, 1, :, :", ":, :, 2, :"]
      context: [before-sub, after-conv-1x1]
      dtype: [float32, int8]
  - name: dropped-after-layout
    op: strided_slice
    shape: [2, 3, 4, 5]
    index: ":, 1:, :, 2"
    matrix: {context: [after-conv-1x1, after-transpose, after-pack, before-transpose], dtype: [float32, int8]}
  - name: broadcast-to-whole
    why: One channel or one row scales the tensor that it was cut from.
    op: strided_slice
    shape: [1, 3, 4, 5]
    context: [before-sub, with-whole]
    matrix: {index: [":, 1:2, :, :", ":, :, -1:, :", ":, :, :, 4:5"], dtype: [float32, int8]}
  - name: new-axes
    op: strided_slice
    matrix:
      use:
        added: {shape: [3, 5], index: "1:, None, 1:4", context: before-sub}
        image: {shape: [4, 5, 3], index: "None, 1:, 1:4, :", context: before-conv-same}
        exchanged: {shape: [1, 3, 4, 5], index: "0, 1:, None, :, 2:", context: after-conv-1x1}
        ellipsis: {shape: [1, 3, 4, 6], index: "..., 2:5", context: [after-conv-1x1, before-relu]}
        short: {shape: [2, 4, 3, 2], index: ":, 1:3", context: before-conv-1x1}
        restored: {shape: [1, 3, 4], index: "0, 1:, :", context: after-expand-dims}
      dtype: [float32, int8]
  - name: ranks
    matrix: {context: [before-sub, before-relu, before-concat, after-concat, after-reshape], cut: *ranks}
    spread: {dtype: [float32, int8]}
  - name: matrices
    matrix:
      context: [[before-sub, swapped], before-fully-connected, after-fully-connected, after-transpose, before-logistic]
      cut: *matrices
      dtype: [float32, int8]
  - name: sequences
    matrix:
      context: [before-mul, before-matmul, before-transpose, before-reshape, before-tanh, after-reshape, after-concat,
        after-bias, after-pack]
      cut: *matrices
    spread: {dtype: [float32, int8]}
  - name: scores
    context: before-softmax
    matrix:
      cut:
        slice: {op: slice, shape: [3, 5], begin: [0, 2], size: [3, 2]}
        strided: {op: strided_slice, shape: [1, 4, 3, 3], index: ":, 1:3, :, 1:"}
        split: {op: split, shape: [1, 4, 4], axis: 2, num_splits: 2}
      dtype: [float32, int8]
  - name: of-scores
    shape: [4, 2]
    context: after-softmax
    matrix:
      cut: {strided: {op: strided_slice, index: ":, 1:"}, split: {op: split, axis: 1, num_splits: 2}}
  - name: weights
    why: Fused weights are cut apart, from an input or from a constant.
    context: before-weighing
    shape: [6, 4]
    matrix:
      cut:
        slice: {op: slice, begin: [2, 0], size: [3, 4]}
        split: {op: split, axis: 0, num_splits: 2, context: of-constant}
        strided: {op: strided_slice, index: ":, 1:", context: of-constant}
  - name: whole
    why: A cut that keeps everything may be removed, but its neighbours and the model's outputs must stay connected.
    shape: [1, 2, 3, 4]
    matrix:
      context: [[after-add, before-relu], [after-conv-1x1, input-as-output], [before-add, pieces-as-outputs]]
      cut:
        slice: {op: slice, begin: [0, 0, 0, 0], size: [-1, -1, -1, -1]}
        strided: {op: strided_slice, index: ":, :, :, :"}
        split: {op: split, axis: 3, num_splits: 1}
        split_v: {op: split_v, axis: 1, size_splits: [2]}
    spread: {dtype: [float32, int8]}
  - name: from-the-end
    why: A negative index or a size of -1 refers to the operator's own input, and not to its producer's.
    shape: [1, 4, 5, 6]
    matrix:
      context: [after-slice, after-pad, after-transpose, [after-concat, before-relu], before-slice, before-conv-same]
      cut:
        slice: {op: slice, begin: [0, 1, 2, 1], size: [-1, -1, -1, -1]}
        strided: {op: strided_slice, index: ":, -3:, 1:-1, -4:-1"}
        split_v: {op: split_v, axis: -2, size_splits: [-1, 2]}
    spread: {dtype: [float32, int8]}
  - name: shapes
    why: Lengths are cut from a shape, and a compiler folds them.
    dtype: int32
    shape: [4]
    context: after-shape
    matrix:
      cut:
        batch: {op: strided_slice, index: "0"}
        last: {op: strided_slice, index: "-1"}
        image: {op: strided_slice, index: "1:3"}
        backwards: {op: strided_slice, index: "::-2"}
        slice: {op: slice, begin: [1], size: [2]}
        split: {op: split, axis: 0, num_splits: 4}
        split_v: {op: split_v, axis: 0, size_splits: [1, 3]}
      use:
        output: {}
        new-shape: {context: before-new-shape}
        pack: {context: before-pack}
        mul: {context: [before-mul, with-scalar]}
        resized: {context: [before-new-shape, resized-up]}
  - name: integers
    dtype: int32
    matrix: {context: [before-add, before-concat, before-cast, [of-constant, before-add]]}
    spread: {cut: *matrices}
  - name: one-element
    op: strided_slice
    shape: [5]
    index: "3"
    matrix: {context: [[before-mul, with-larger], before-pack], dtype: [float32, int8, int32]}

why: A contiguous piece can be a pointer into its tensor. The memory plan must then keep that buffer for all who read it,
  and let nobody work in place on it.
edition: 8
anchors:
  - &slices
    slice: {op: slice, shape: [4, 3], begin: [1, 0], size: [2, 3]}
    strided: {op: strided_slice, shape: [1, 4, 1, 3], index: ":, 1:3, :, :"}
  - &rows
    slice: {op: slice, shape: [4, 3], begin: [1, 0], size: [2, 3]}
    strided: {op: strided_slice, shape: [3, 2, 2], index: "1:, :, :"}
    split: {op: split, shape: [4, 3], axis: 0, num_splits: 2}
    split_v: {op: split_v, shape: [1, 3, 5], axis: 1, size_splits: [1, 2]}
cases:
  - name: late-reader
    why: The consumer's result is no output, so it may well take the piece's place.
    context: [after-add, beside-late-reader]
    matrix:
      use:
        relu-float32: {context: [before-relu, before-add], dtype: float32}
        add-int8: {context: [before-add, before-relu], dtype: int8}
      cut: *rows
  - name: overlap
    context: [after-add, beside-overlap]
    matrix:
      use:
        add-float32: {context: [before-add, before-relu], dtype: float32}
        mul-int8: {context: [before-mul, before-relu], dtype: int8}
      cut: *slices
  - name: early-reader
    context: [after-add, beside-early-reader, before-relu]
    matrix: {cut: *rows, dtype: [float32, int8]}
  - name: constant
    why: Where a constant can be written, the second invocation shows that it was.
    context: [of-constant, before-add, before-relu, invoked-twice]
    matrix: {cut: *rows, dtype: [float32, int8]}
  - name: first-read-last
    shape: [1, 2, 2, 4]
    context: before-residual
    matrix:
      cut:
        slice: {op: slice, begin: [0, 0, 0, 0], size: [1, 1, 2, 4], context: beside-next}
        strided: {op: strided_slice, index: ":, :1, :, :", context: [after-relu, beside-next]}
        split: {op: split, axis: 1, num_splits: 2}
        split_v: {op: split_v, axis: 1, size_splits: [1, 1], context: after-relu}
      dtype: [float32, int8]
  - name: view-of-view
    why: Whole groups of 4 channels can be a view too, and here both cuts have an offset.
    shape: [1, 1, 2, 8]
    context: [after-split, before-add]
    matrix:
      cut:
        slice: {op: slice, begin: [0, 0, 0, 4], size: [1, 1, 2, 4]}
        strided: {op: strided_slice, index: ":, :, :, 4:"}
        split: {op: split, axis: 3, num_splits: 2}
        split_v: {op: split_v, axis: 3, size_splits: [4, 4]}
      dtype: [float32, int8]
  - name: input-is-output
    why: The slice is the only reader, yet its producer must compute everything.
    shape: [1, 2, 1, 4]
    context: input-as-output
    matrix:
      cut:
        slice: {op: slice, begin: [0, 0, 0, 1], size: [1, 2, 1, 2]}
        strided: {op: strided_slice, index: ":, :, :, 2:"}
      use:
        add-float32: {context: after-add, dtype: float32}
        add-int8: {context: after-add, dtype: int8}
        conv-float32: {context: after-conv-1x1, dtype: float32}
  - name: unread-at-run-time
    why: A piece that nobody reads may have no memory, which the general kernel must know too.
    shape: [2, 6]
    axis: 1
    index_mode: runtime
    matrix:
      cut: {split: {op: split, num_splits: 3}, split_v: {op: split_v, size_splits: [1, 3, 2]}}
      use:
        last-float32: {context: only-last, dtype: float32}
        outer-int8: {context: skip-second, dtype: int8}
        first-float32: {context: [only-first, before-relu], dtype: float32}

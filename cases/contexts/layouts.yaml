why: Accelerators pack channels in groups of 4, 8 or 16, and cut large tensors into tiles. Between two operators a tensor
  may stay packed, although a piece starts or ends inside a group.
edition: 2
anchors:
  - &aligned
    split-4: {op: split, shape: [1, 2, 3, 8], axis: 3, num_splits: 2}
    split-8: {op: split, shape: [1, 2, 3, 16], axis: 3, num_splits: 2}
    split-16: {op: split, shape: [1, 2, 3, 32], axis: 3, num_splits: 2}
    split-17: {op: split, shape: [1, 2, 3, 34], axis: 3, num_splits: 2}
    split-1: {op: split, shape: [1, 2, 3, 3], axis: 3, num_splits: 3}
    split_v-16-5-16: {op: split_v, shape: [1, 3, 2, 37], axis: 3, size_splits: [16, 5, 16]}
    split_v-6-10: {op: split_v, shape: [1, 3, 2, 16], axis: 3, size_splits: [6, 10]}
    slice-16-16: {op: slice, shape: [1, 2, 3, 48], begin: [0, 0, 0, 16], size: [1, 2, 3, 16]}
    slice-2-4: {op: slice, shape: [1, 2, 3, 8], begin: [0, 0, 0, 2], size: [1, 2, 3, 4]}
    strided-8-16: {op: strided_slice, shape: [1, 3, 2, 32], index: ":, :, :, 8:24"}
    strided-0-7: {op: strided_slice, shape: [1, 3, 2, 16], index: ":, :, :, 0:7"}
    strided-16-3: {op: strided_slice, shape: [1, 3, 2, 19], index: ":, :, :, 16:"}
cases:
  - name: groups
    matrix:
      context: [[after-conv-1x1, before-conv-1x1], [after-double, before-sub, swapped], after-conv-1x1]
      cut: *aligned
      dtype: [float32, int8]
  - name: groups-of-others
    matrix: {context: [before-depthwise, before-concat, [after-concat, before-max-pool]], cut: *aligned}
    spread: {dtype: [float32, int8]}
  - name: later-groups
    why: The piece starts inside a group that is not the first, or at a multiple of 4 that starts no larger group.
    matrix:
      context: [after-conv-1x1, after-depthwise]
      cut:
        slice-18-5: {op: slice, shape: [1, 2, 3, 24], begin: [0, 0, 0, 18], size: [1, 2, 3, 5]}
        strided-22-10: {op: strided_slice, shape: [1, 2, 3, 32], index: ":, :, :, 22:"}
        split_v-4-8-4: {op: split_v, shape: [1, 2, 3, 16], axis: 3, size_splits: [4, 8, 4]}
      dtype: [float32, int8]
  - name: two-offsets
    why: One operand starts a group, and the other does not.
    op: split
    axis: 3
    num_splits: 2
    context: [after-double, before-add, with-next]
    matrix:
      shape: [[1, 2, 2, 12], [1, 2, 2, 16], [1, 2, 2, 32], [1, 2, 2, 40]]
      order: {first: {}, second: {context: swapped}}
      dtype: [float32, int8]
  - name: later-offsets
    op: split_v
    axis: 3
    context: [after-conv-1x1, with-next]
    matrix:
      use:
        sub: {shape: [1, 2, 2, 28], size_splits: [16, 6, 6], context: [skip-first, before-sub]}
        add: {shape: [1, 2, 2, 12], size_splits: [6, 6], context: before-add}
      dtype: [float32, int8]
  - name: rows-of-packed
    why: An offset in rows or columns counts the channels that pad the last group.
    context: [after-conv-1x1, before-add]
    matrix:
      cut:
        split-h: {op: split, shape: [1, 4, 3, 17], axis: 1, num_splits: 2}
        split-w: {op: split, shape: [1, 3, 4, 32], axis: 2, num_splits: 2}
        slice-w: {op: slice, shape: [1, 3, 5, 20], begin: [0, 0, 1, 0], size: [1, 3, 3, 20]}
        strided-h: {op: strided_slice, shape: [1, 5, 3, 16], index: ":, 2:4, :, :"}
      dtype: [float32, int8]
  - name: tiled
    matrix:
      context: [before-conv-same, [after-conv-same, before-max-pool], [before-sub, swapped], before-conv-strided]
      cut:
        split-h: {op: split, shape: [1, 70, 36, 16], axis: 1, num_splits: 2}
        split_v-c: {op: split_v, shape: [1, 34, 33, 40], axis: 3, size_splits: [16, 24]}
        strided-box: {op: strided_slice, shape: [1, 71, 70, 8], index: ":, 3:70, 2:69, :"}
      dtype: [float32, int8]
  - name: tiled-window
    op: slice
    shape: [1, 46, 50, 12]
    begin: [0, 5, 1, 0]
    size: [1, 40, 48, 12]
    matrix: {context: [before-add, before-conv-1x1], dtype: [float32, int8]}
  - name: many-tiles
    why: It is more than an NPU's local memory holds, and more than 16 bits count.
    dtype: int8
    matrix:
      use:
        rows: {op: slice, shape: [1, 143, 129, 16], begin: [0, 2, 1, 0], size: [1, 140, 128, 16],
          context: [after-conv-1x1, before-depthwise]}
        columns: {op: split, shape: [1, 66, 260, 8], axis: 2, num_splits: 2, context: [after-add, before-relu]}
        channels: {op: split, shape: [1, 65, 65, 32], axis: 3, num_splits: 2, context: [before-add, with-next]}
  - name: deep
    why: Weights are streamed a block of channels at a time.
    op: split
    shape: [1, 2, 2, 272]
    axis: 3
    num_splits: 2
    matrix: {context: [after-conv-1x1, before-conv-1x1, before-depthwise], dtype: [float32, int8]}

why: Several pieces of one tensor, from a split or from slices side by side. They meet in one consumer, are put together
  again, or are left unread.
edition: 2
anchors:
  - &splits
    split-n: {op: split, shape: [3, 2, 4, 3], axis: 0, num_splits: 3}
    split-h: {op: split, shape: [1, 6, 3, 4], axis: 1, num_splits: 3}
    split-w: {op: split, shape: [1, 3, 6, 5], axis: 2, num_splits: 3}
    split-c: &split-c {op: split, shape: [1, 2, 3, 18], axis: 3, num_splits: 3}
    split_v-n: {op: split_v, shape: [4, 3, 2, 2], axis: 0, size_splits: [1, 2, 1]}
    split_v-h: &split_v-h {op: split_v, shape: [1, 7, 2, 3], axis: 1, size_splits: [2, 1, 4]}
    split_v-w: {op: split_v, shape: [1, 2, 7, 4], axis: 2, size_splits: [3, 2, 2]}
    split_v-c: &split_v-c {op: split_v, shape: [1, 3, 2, 14], axis: 3, size_splits: [4, 7, 3]}
  - &halves
    split-n: {op: split, shape: [2, 2, 3, 4], axis: 0, num_splits: 2}
    split-h: &halves-h {op: split, shape: [1, 4, 3, 5], axis: 1, num_splits: 2}
    split-w: {op: split, shape: [1, 2, 6, 4], axis: 2, num_splits: 2}
    split-c: &halves-c {op: split, shape: [1, 2, 3, 8], axis: 3, num_splits: 2}
    split_v-w: &halves-w {op: split_v, shape: [1, 3, 4, 3], axis: 2, size_splits: [2, 2]}
    split_v-c: {op: split_v, shape: [1, 3, 2, 10], axis: 3, size_splits: [5, 5]}
  - &windows
    slice-n: {op: slice, shape: [3, 2, 3, 4], begin: [1, 0, 0, 0], size: [1, 2, 3, 4]}
    slice-h: &slice-h {op: slice, shape: [1, 6, 3, 4], begin: [0, 2, 0, 0], size: [1, 2, 3, 4]}
    slice-c: &slice-c {op: slice, shape: [1, 2, 3, 12], begin: [0, 0, 0, 6], size: [1, 2, 3, 6]}
    strided-w: &strided-w {op: strided_slice, shape: [1, 3, 6, 5], index: ":, :, 0:3, :"}
    strided-c: &strided-c {op: strided_slice, shape: [1, 3, 2, 12], index: ":, :, :, 4:8"}
matrix: {dtype: [float32, int8]}
cases:
  - name: halves
    context: with-next
    matrix: {context: [before-add, [before-sub, swapped], before-mul], cut: *halves, dtype: [float32, int8]}
  - name: thirds
    why: Neither operand of the second SUB starts at 0.
    context: [after-double, before-sub, with-next]
    op: split
    num_splits: 3
    shape: [3, 6, 3, 9]
    matrix: {axis: [0, 1, 2, 3], dtype: [float32, int8]}
  - name: two-windows
    context: [with-next]
    matrix:
      context: [[beside-next, before-sub], [after-double, beside-next, before-add], [beside-overlap, before-mul]]
      cut: *windows
      dtype: [float32, int8]
  - name: gate
    context: [before-gate, with-next]
    matrix: {cut: {split-h: *halves-h, split-c: *halves-c, split_v-w: *halves-w}}
  - name: unread
    matrix: {context: [only-middle, only-last, only-first], cut: *splits, dtype: [float32, int8]}
  - name: one-unread
    matrix:
      context: [skip-first, skip-second, skip-last, [only-middle, before-relu], [skip-first, before-add],
        [only-last, before-conv-1x1, rest-as-outputs], [only-first, before-relu, rest-as-outputs],
        [after-conv-1x1, only-middle], [after-concat, only-last, before-relu]]
      cut: {split-c: *split-c, split_v-h: *split_v-h}
      dtype: [float32, int8]
  - name: one-is-read
    why: With a single consumer, a split is a slice. It must be the right one.
    matrix:
      context: [[only-last, before-conv-same], [only-last, before-relu], [only-first, before-mul]]
      cut: {split-h: *halves-h, split-c: *halves-c, split_v-w: *halves-w}
      dtype: [float32, int8]
  - name: one-half
    matrix:
      context: [[only-last, before-conv-1x1], [only-last, before-sub, swapped], [only-first, before-sub]]
      cut: *halves
      dtype: [float32, int8]
  - name: rejoined
    matrix: {context: [before-rejoin-reversed], cut: *splits, dtype: [float32, int8]}
  - name: nearly-rejoined
    why: A split and its CONCATENATION cancel only if every piece comes once, in its place, on the same axis.
    matrix:
      context: [before-rejoin, before-rejoin-shuffled, before-rejoin-doubled, before-rejoin-repeated,
        before-rejoin-extended, [skip-last, before-rejoin], [skip-first, before-rejoin], [skip-second, before-rejoin],
        [before-rejoin, pieces-as-outputs], [before-relu, before-rejoin], before-rotate-half, before-branch]
      cut: {split-c: *split-c, split_v-h: *split_v-h}
      dtype: [float32, int8]
  - name: halves-rejoined
    matrix:
      context: [before-rejoin-across, before-stack, before-rejoin-reversed]
      cut: {split-h: *halves-h, split-c: *halves-c, split_v-w: *halves-w}
      dtype: [float32, int8]
  - name: like-a-split
    why: Slices of one tensor become one split only if they tile one axis.
    matrix:
      context: [[beside-rest, before-relu], [beside-gap, before-relu], beside-overlap, beside-tiles,
        [beside-rest, before-rejoin-reversed], [beside-next, before-rejoin-across],
        [after-concat, beside-rest, before-relu], [after-concat-uneven, beside-rest, before-relu],
        [after-concat-across, beside-rest, before-relu]]
      cut: {slice-h: *slice-h, slice-c: *slice-c, strided-w: *strided-w, strided-c: *strided-c}
    spread: {dtype: [float32, int8]}
  - name: not-one-window
    why: Slices and their CONCATENATION are one larger slice only if they touch, and nothing else is joined.
    matrix:
      context: [[beside-gap, before-rejoin], [beside-overlap, before-rejoin], [beside-rest, before-rejoin-extended]]
      cut: {slice-h: *slice-h, strided-c: *strided-c}
      dtype: [float32, int8]
  - name: not-a-split
    why: One of the slices also strides, reverses, cuts or drops an axis. Its consumer must not read a part as it is.
    op: strided_slice
    context: [after-concat, beside-rest, before-relu]
    matrix:
      cut:
        n-reversed-c: {shape: [2, 2, 3, 4], index: "1:2, :, :, ::-1"}
        h-reversed: {shape: [1, 6, 2, 3], index: ":, 2::-1, :, :"}
        h-stride: {shape: [1, 6, 2, 3], index: ":, 3:6:2, :, :"}
        w-cut-h: {shape: [1, 4, 6, 2], index: ":, 1:, 2:6, :"}
        w-stride-h: {shape: [1, 4, 6, 2], index: ":, ::2, 0:2, :"}
        c-reversed-w: {shape: [1, 2, 3, 8], index: ":, :, ::-1, 0:4"}
        c-stride: {shape: [1, 2, 3, 8], index: ":, :, :, 0:5:2"}
        c-cut-w: {shape: [1, 2, 3, 8], index: ":, :, 0:2, 4:8"}
        rows-reversed: {shape: [3, 4], index: "::-1, 2:4"}
        rows-stride: {shape: [4, 4], index: "::2, 0:2"}
        rows-cut: {shape: [3, 5], index: "1:3, 0:2"}
        dropped: {shape: [3, 2], index: ":, 1"}
      dtype: [float32, int8]
  - name: box-beside-rest
    op: slice
    shape: [1, 4, 3, 8]
    begin: [0, 1, 0, 0]
    size: [1, 2, 3, 4]
    matrix: {context: [[after-concat, beside-rest, before-relu], beside-rest], dtype: [float32, int8]}
  - name: strides-beside-rest
    op: strided_slice
    shape: [1, 2, 3, 8]
    matrix: {context: [beside-rest, [beside-rest, before-rejoin]], index: [":, :, :, 3::-1", ":, :, :, 0:5:2"]}
    spread: {dtype: [float32, int8]}
  - name: phases
    why: Space to depth as YOLOv5 writes it, and the pairs of a rotary embedding.
    op: strided_slice
    context: beside-phases
    matrix:
      use:
        focus: {shape: [1, 4, 6, 3], index: ":, 1::2, ::2, :", context: before-rejoin-across}
        interleaved: {shape: [1, 2, 3, 8], index: ":, :, :, 1::2", context: [before-sub, with-next]}
        rotated: {shape: [2, 3, 8], index: ":, :, ::2", context: before-stack}
        regrouped: {shape: [2, 9], index: ":, 1::3", context: before-rejoin}
      dtype: [float32, int8]
  - name: near-twins
    why: Equal operators may be merged, and these differ only in an option.
    context: [beside-other-options, before-relu]
    matrix: {cut: {split-c: *split-c, strided-c: *strided-c}, dtype: [float32, int8]}
  - name: empty-piece
    op: split_v
    shape: [1, 2, 3, 6]
    axis: 3
    size_splits: [2, 0, 4]
    matrix: {context: [before-rejoin-reversed, [skip-second, before-relu]], dtype: [float32, int8]}
  - name: many-pieces
    op: split
    shape: [1, 12, 4]
    axis: 1
    num_splits: 12
    matrix: {context: [before-rejoin-reversed, only-middle, [before-squeeze, before-stack]], dtype: [float32, int8]}

why: Each neighbour meets each operator on the axes of an NHWC tensor. A compiler gives a consumer an offset in place of a
  copy, folds a cut into its producer, or moves it across a change of layout. The commoner the neighbour, the more cuts.
edition: 2
anchors:
  - &slice-n {op: slice, shape: [4, 2, 3, 5], begin: [1, 0, 0, 0], size: [2, 2, 3, 5]}
  - &slice-h {op: slice, shape: [1, 7, 4, 3], begin: [0, 2, 0, 0], size: [1, 4, 4, 3]}
  - &slice-w {op: slice, shape: [1, 4, 7, 8], begin: [0, 0, 1, 0], size: [1, 4, 4, 8]}
  - &slice-c {op: slice, shape: [1, 4, 2, 12], begin: [0, 0, 0, 3], size: [1, 4, 2, 6]}
  - &slice-box {op: slice, shape: [2, 6, 7, 9], begin: [1, 1, 2, 4], size: [1, 4, 4, 4]}
  - &slice-head {op: slice, shape: [1, 6, 5, 6], begin: [0, 0, 0, 0], size: [1, 4, 2, 4]}
  - &strided-n {op: strided_slice, shape: [3, 4, 2, 4], index: "1:2, :, :, :"}
  - &strided-h {op: strided_slice, shape: [1, 6, 4, 5], index: ":, 1:5, :, :"}
  - &strided-w {op: strided_slice, shape: [1, 4, 7, 3], index: ":, :, 2:6, :"}
  - &strided-c {op: strided_slice, shape: [1, 2, 4, 20], index: ":, :, :, 6:14"}
  - &strided-box {op: strided_slice, shape: [2, 7, 6, 7], index: ":, 2:6, 1:5, 1:6"}
  - &strided-head {op: strided_slice, shape: [1, 5, 7, 9], index: ":, :2, :4, :8"}
  - &strided-steps {op: strided_slice, shape: [1, 8, 9, 8], index: ":, 1::2, 1::2, ::2"}
  - &strided-back {op: strided_slice, shape: [1, 4, 4, 4], index: ":, ::-1, ::-1, ::-1"}
  - &split-n {op: split, shape: [2, 4, 2, 3], axis: 0, num_splits: 2}
  - &split-h {op: split, shape: [1, 8, 4, 4], axis: 1, num_splits: 2}
  - &split-w {op: split, shape: [1, 2, 12, 5], axis: 2, num_splits: 3}
  - &split-c {op: split, shape: [1, 4, 2, 12], axis: 3, num_splits: 2}
  - &split-last {op: split, shape: [2, 2, 4, 24], axis: -1, num_splits: 3}
  - &split_v-n {op: split_v, shape: [3, 2, 4, 4], axis: 0, size_splits: [1, 2]}
  - &split_v-h {op: split_v, shape: [1, 6, 2, 6], axis: 1, size_splits: [2, 4]}
  - &split_v-w {op: split_v, shape: [1, 4, 6, 3], axis: 2, size_splits: [4, 2]}
  - &split_v-c {op: split_v, shape: [1, 4, 4, 13], axis: 3, size_splits: [3, 4, 6]}
  # Only in a batch are the rows of a piece apart. An NPU takes none, so int8 keeps to one image.
  - &slice-hs {op: slice, shape: [2, 6, 2, 3], begin: [0, 1, 0, 0], size: [2, 4, 2, 3]}
  - &strided-hs {op: strided_slice, shape: [2, 5, 4, 3], index: ":, 3:, :, :"}
  - &split-hs {op: split, shape: [2, 4, 4, 3], axis: 1, num_splits: 2}
  - &split_v-hs {op: split_v, shape: [2, 6, 2, 4], axis: 1, size_splits: [4, 2]}
  - &float32 {dtype: float32}
  - &int8 {dtype: int8}
  - &common [before-add, before-sub, [before-sub, swapped], before-mul, before-relu, before-logistic, before-conv-1x1,
      before-conv-same, before-concat, before-reshape, after-add, after-conv-1x1, after-concat]
  # Slices and splits each meet every axis in each dtype.
  - &many
    slice-h-float32: {<<: [*slice-hs, *float32]}
    slice-box-float32: {<<: [*slice-box, *float32]}
    strided-w-float32: {<<: [*strided-w, *float32]}
    strided-c-float32: {<<: [*strided-c, *float32]}
    split-h-float32: {<<: [*split-hs, *float32]}
    split-last-float32: {<<: [*split-last, *float32]}
    split_v-w-float32: {<<: [*split_v-w, *float32]}
    split_v-n-float32: {<<: [*split_v-n, *float32]}
    slice-w-int8: {<<: [*slice-w, *int8]}
    slice-c-int8: {<<: [*slice-c, *int8]}
    strided-h-int8: {<<: [*strided-h, *int8]}
    strided-box-int8: {<<: [*strided-box, *int8]}
    split-w-int8: {<<: [*split-w, *int8]}
    split-c-int8: {<<: [*split-c, *int8]}
    split_v-h-int8: {<<: [*split_v-h, *int8]}
    split_v-c-float32: {<<: [*split_v-c, *float32]}
  - &few
    slice-box-int8: {<<: [*slice-box, *int8]}
    strided-box-float32: {<<: [*strided-box, *float32]}
    split-c-float32: {<<: [*split-c, *float32]}
    split-h-int8: {<<: [*split-h, *int8]}
    split_v-c-int8: {<<: [*split_v-c, *int8]}
  - &each {slice-box: *slice-box, strided-c: *strided-c, split-c: *split-c, split_v-w: *split_v-w}
cases:
  - name: common
    matrix:
      context: *common
      cut: {slice-n: *slice-n, slice-w: *slice-w, slice-c: *slice-c, slice-head: *slice-head,
        strided-n: *strided-n, strided-w: *strided-w, strided-c: *strided-c, strided-steps: *strided-steps,
        split-n: *split-n, split-w: *split-w, split-c: *split-c,
        split_v-n: *split_v-n, split_v-w: *split_v-w, split_v-c: *split_v-c}
      dtype: [float32, int8]
  - name: common-rows
    dtype: int8
    matrix: {context: *common, cut: {slice: *slice-h, strided: *strided-h, split: *split-h, split_v: *split_v-h}}
  - name: common-rows-of-a-batch
    matrix: {context: *common, cut: {slice: *slice-hs, strided: *strided-hs, split: *split-hs, split_v: *split_v-hs}}
  - name: usual
    matrix:
      context: [[before-add, swapped], [before-mul, swapped], [before-add, with-vector], [before-mul, with-scalar],
        [before-sub, with-smaller], [before-sub, with-constant], [before-mul, with-itself],
        before-conv-valid, before-conv-strided, before-depthwise, before-max-pool, before-average-pool,
        before-fully-connected, before-transpose, before-pad, before-pack, [before-concat, swapped],
        before-concat-across, before-slice, before-strided-slice, before-mean, before-quantize,
        after-conv-same, after-relu, after-reshape, after-transpose, after-pad, after-slice, after-strided-slice,
        after-concat-uneven, after-concat-across]
      cut: *many
  - name: rare
    matrix:
      context: [before-maximum, [before-minimum, swapped], before-squared-difference,
        [before-sub, with-scalar, swapped], [before-mul, with-smaller, swapped],
        [before-add, fused-relu], before-relu6, before-leaky-relu, before-prelu, before-tanh, before-abs,
        [before-add, with-scalar], [before-add, with-itself], [after-add, fused-relu],
        [before-conv-same, fused-relu], before-conv-dilated, before-transpose-conv,
        before-max-pool-strided, before-resize, before-bilinear, before-fully-connected-flat, before-matmul,
        [before-matmul, swapped], before-reduce-max, before-regroup, before-expand-dims,
        before-transpose-last, before-swap-axes, before-mirror-pad, before-space-to-depth, before-tile, before-gather,
        before-reverse, before-unpack, before-shape, before-reversal, before-shrink, before-split, before-split-across,
        [before-concat, with-itself], [before-reshape, before-fully-connected],
        after-mul, after-bias, after-scale, after-broadcast, [after-conv-same, fused-relu], after-conv-strided,
        after-depthwise, after-transpose-conv, after-max-pool, after-average-pool, after-resize, after-fully-connected,
        after-pack, after-unpack, after-regroup, after-squeeze, after-transpose-first, after-tile, after-gather,
        after-reverse, after-reversal, after-shrink, after-split, after-split-across]
      cut: *few
  - name: only-float32
    matrix:
      context: [before-neg, before-div, before-cast, [before-gate, with-itself], after-dequantize, after-logistic,
        before-sum]
      cut: *each
  - name: only-int8
    dtype: int8
    matrix: {context: [before-dequantize, after-quantize, after-requantize], cut: *each}
  - name: blocks
    context: before-depth-to-space
    matrix: {cut: {slice-box: *slice-box, split-h: *split-h, split-last: *split-last}, dtype: [float32, int8]}
  - name: broadcast
    why: The piece has one index on the cut axis, and is repeated along it.
    context: with-larger
    matrix:
      context: [before-mul, [before-sub, swapped]]
      cut:
        slice-h: {op: slice, shape: [1, 4, 3, 5], begin: [0, 2, 0, 0], size: [1, 1, 3, 5]}
        slice-c: {op: slice, shape: [1, 2, 3, 5], begin: [0, 0, 0, 3], size: [1, 2, 3, 1]}
        strided-w: {op: strided_slice, shape: [1, 2, 4, 6], index: ":, :, 1:2, :"}
        strided-n: {op: strided_slice, shape: [2, 2, 4, 3], index: "1:, :, :, :"}
        split-w: {op: split, shape: [1, 4, 2, 5], axis: 2, num_splits: 2}
        split-c: {op: split, shape: [1, 2, 4, 2], axis: 3, num_splits: 2}
        split_v-h: {op: split_v, shape: [1, 2, 4, 5], axis: 1, size_splits: [1, 1]}
      dtype: [float32, int8]
  - name: one-pixel
    why: A convolution of one pixel becomes FULLY_CONNECTED, and a resize of it a broadcast.
    matrix:
      context: [before-conv-1x1, before-resize, before-squeeze]
      cut:
        strided: {op: strided_slice, shape: [1, 3, 4, 6], index: ":, 1:2, 2:3, :"}
        split: {op: split, shape: [1, 1, 1, 12], axis: 3, num_splits: 2}
      dtype: [float32, int8]
  - name: within-a-part
    context: [after-concat-wide, before-relu]
    matrix:
      cut: {slice-h: *slice-h, slice-c: *slice-c, strided-w: *strided-w, strided-c: *strided-c, split-w: *split-w,
        split_v-c: *split_v-c}
      dtype: [float32, int8]
  - name: beside-the-whole
    context: [before-concat, with-whole]
    matrix: {cut: {slice-h: *slice-h, strided-c: *strided-c, split-w: *split-w}, dtype: [float32, int8]}
  - name: crop
    why: A crop may cancel a PAD, or become the padding of the convolution before it.
    shape: [1, 6, 6, 4]
    matrix:
      context: [after-pad, after-transpose-conv, after-conv-same]
      cut:
        even: {op: slice, begin: [0, 1, 1, 0], size: [1, 4, 4, 4]}
        uneven: {op: slice, begin: [0, 2, 0, 0], size: [1, 4, 4, 4]}
        strided: {op: strided_slice, index: ":, 1:-1, 1:-1, :"}
        shifted: {op: strided_slice, index: ":, :4, 2:, :"}
      dtype: [float32, int8]
  - name: halo
    why: A producer that makes only the piece must read other rows and columns than the piece's own.
    matrix:
      context: [after-depthwise, after-max-pool, after-resize]
      cut: {slice-h: *slice-h, strided-w: *strided-w, split_v-w: *split_v-w}
    spread: {dtype: [float32, int8]}
  - name: dilated
    context: before-conv-dilated
    matrix: {cut: {split_v-w: *split_v-w}, dtype: [float32, int8]}
  - name: first-window
    why: A window that starts at 0 needs no offset, but it still has a shape of its own.
    matrix:
      context: [[before-sub, swapped], before-relu, before-conv-same, before-depthwise, before-max-pool,
        before-average-pool, before-reshape, before-transpose, before-pad, after-pad, after-conv-same, after-slice]
      cut: {strided-head: *strided-head}
      dtype: [float32, int8]
  - name: reversed
    why: The result has the input's shape, and is no copy of it.
    matrix:
      context: [before-add, before-relu, before-conv-same, before-max-pool, before-reshape, before-transpose,
        before-slice, before-reversal, before-strided-slice, after-add, after-bias, after-conv-same, after-concat,
        after-transpose, after-pad, after-slice, after-strided-slice, after-reversal, after-transpose-conv]
      cut: {strided-back: *strided-back}
      dtype: [float32, int8]
  - name: mirrored
    op: strided_slice
    shape: [1, 3, 6, 4]
    matrix:
      context: [before-mul, before-conv-1x1, after-reverse]
      index: [":, :, 4::-1, :", ":, :, 1::2, :"]
    spread: {dtype: [float32, int8]}
  - name: strides
    why: An offset and a shape cannot stand for a stride.
    matrix:
      context: [before-depthwise, before-conv-strided, before-max-pool, before-average-pool, before-transpose,
        before-pad, before-fully-connected, before-slice, before-strided-slice, before-reversal, after-pad,
        after-transpose, after-slice, after-strided-slice, after-reversal, after-transpose-conv, after-reshape]
      cut: {strided-steps: *strided-steps}
    spread: {dtype: [float32, int8]}
  - name: between
    why: A layout or a quantization that both neighbours share is carried through the operator.
    matrix:
      context: [[after-conv-1x1, before-conv-same], [after-conv-1x1, before-add], [after-add, before-mul],
        [after-transpose, before-transpose], [after-transpose-first, before-transpose-last],
        [after-reshape, before-reshape], [after-conv-1x1, before-reshape], [after-pad, before-conv-valid],
        [after-concat, before-conv-1x1], [after-concat, before-concat], [after-slice, before-relu],
        [after-split, before-sub]]
      cut: *few
  - name: shared-input
    why: Others read the operator's input or its pieces, so nothing may be changed in place or folded away.
    matrix:
      context: [[before-relu, read-twice], [before-conv-1x1, read-twice], [before-relu, pieces-as-outputs],
        [before-conv-1x1, pieces-as-outputs], [after-add, before-relu, beside-late-reader],
        [after-add, before-add, beside-early-reader], [after-conv-1x1, input-as-output],
        [after-concat, before-relu, input-as-output], [after-transpose, beside-conv], [after-slice, input-as-output],
        [after-pad, beside-late-reader], [before-relu, beside-twin], [before-add, beside-other-operand],
        [before-reshape, read-twice], [before-concat, read-twice]]
      cut: *few
  - name: constant
    matrix:
      context: [[of-constant, before-concat], [of-constant, before-sub, swapped]]
      cut: *many
  - name: folded-constant
    matrix:
      context: [[of-constant, before-mul], [of-constant, before-reshape, before-add],
        [of-constant, after-transpose, before-add], [of-constant, before-add, invoked-twice]]
      cut: *few
  - name: folded-strides
    context: [of-constant, before-add]
    matrix: {cut: {strided-steps: *strided-steps, strided-back: *strided-back}, dtype: [float32, int8, int32]}

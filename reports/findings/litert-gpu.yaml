why: Bugs in LiteRT's GPU accelerator, most of them at their smallest.
cases:
  - {name: begin-below-the-axis, why: A begin below the axis is not clamped., op: strided_slice, shape: [3], index: "-4:-2:3", values: [1, 2, 3]}
  - {name: empty-slice, why: A SLICE of size 0 crashes., op: slice, shape: [4], begin: [1], size: [0], values: [1, 2, 3, 4]}
  - {name: empty-piece, why: SPLIT_V with an empty piece returns zeros., op: split_v, shape: [1, 1, 2], axis: 2, size_splits: [2, 0], values: [1, 2]}
  - {name: long-axis, why: "A SLICE of an axis that needs more than WebGPU's 65,535 work groups returns zeros.", op: slice,
     shape: [16777219], begin: [1], size: [2]}
  - {name: empty-range, why: It takes an empty range and then fails to compile., op: strided_slice, shape: [9], index: "11:-1:2"}
  - {name: scalar, why: A SLICE of a scalar crashes., op: slice, shape: [], begin: [], size: [], values: [1]}
  - {name: pieces-added, why: ADD of the two pieces of a SPLIT gives wrong data., op: split, shape: [2], axis: 0,
     num_splits: 2, context: [before-add, with-next]}
  - {name: constant-split, why: A SPLIT of a constant aborts., op: split, shape: [6, 4], axis: 0, num_splits: 2,
     context: [of-constant, before-weighing]}
  - {name: constant-slice, why: A STRIDED_SLICE of a constant gives zeros., op: strided_slice, shape: [6, 4], index: ":, 1:",
     context: [of-constant, before-weighing]}
  - {name: rejoined-in-part, why: CONCATENATION of all but the last piece gives wrong data., op: split_v, shape: [1, 7, 2, 3],
     axis: 1, size_splits: [2, 1, 4], context: [skip-last, before-rejoin]}
  - {name: rejoined-across, why: CONCATENATION of the pieces on another axis leaves zeros., op: split_v, shape: [1, 3, 4, 3],
     axis: 2, size_splits: [2, 2], context: before-rejoin-across}
  - {name: rejoined-in-reverse, why: It takes CONCATENATION of the pieces in reverse and then fails to compile., op: split_v,
     shape: [1, 7, 2, 3], axis: 1, size_splits: [2, 1, 4], context: before-rejoin-reversed}
  - {name: rejoined-in-reverse-silent, why: "After a CONV_2D, CONCATENATION of the pieces in reverse leaves them in order.",
     op: split, shape: [1, 1, 1, 2], axis: 3, num_splits: 2, context: [after-conv-1x1, before-rejoin-reversed]}
  - {name: whole-slice-unwritten, why: "A slice of everything is never written if its input is also an output.",
     op: strided_slice, shape: [1, 2, 3, 4], index: ":, :, :, :", context: [after-conv-1x1, input-as-output]}
  - {name: unread-int8-piece, why: A SPLIT of int8 crashes if one of its pieces is not read., op: split, dtype: int8, shape: [2],
     axis: 0, num_splits: 2, context: only-first}
  - {name: int4, why: It takes int4 and then fails to compile., op: slice, dtype: int4, shape: [4], begin: [1], size: [2],
     values: [1, 2, 3, 4]}
  - {name: quantized-int4, why: An output of quantized int4 is never written., op: slice, dtype: int4, shape: [4], begin: [1],
     size: [2], values: [1, 2, 3, 4], quantization: {scale: 0.5, zero_point: 0}}

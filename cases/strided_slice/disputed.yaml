why: TensorFlow and the interpreter differ on these calls. Either answer passes, and so does a refusal.
op: strided_slice
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
expect: disputed
cases:
  - {name: entry-after-an-empty-ellipsis, shape: [4], index: "..., 1:3",
       why: "The ellipsis covers no axis, and the interpreter then misplaces the entries that follow it."}
  - {name: entry-after-an-empty-ellipsis-at-rank-2, shape: [4, 5], index: "1:3, ..., 2:4",
       why: "The ellipsis covers no axis, and the interpreter then misplaces the entries that follow it."}
  - {name: new-axis-after-an-empty-ellipsis, shape: [4], index: "..., None, 1:3",
       why: "The ellipsis covers no axis, and the interpreter then misplaces the entries that follow it."}
  - {name: last-new-axis-after-an-empty-ellipsis, shape: [4, 3], index: "-3, -2, ..., None",
       why: "The ellipsis covers no axis, and the interpreter then misplaces the entries that follow it."}
  - {name: shrink-with-begin-mask, shape: [4], begin: [2], end: [3], strides: [1], begin_mask: 1, shrink_axis_mask: 1,
       matrix: {embed: [r1a0, r3a1]},
       why: "On a shrunk axis the rules ignore begin_mask. The interpreter applies it, and takes the first element."}
  - {name: new-axis-bit-past-the-entries, shape: [4, 3], begin: [1], end: [3], strides: [1], new_axis_mask: 2,
       why: "The rules ignore a mask's bits past the last entry. The interpreter takes this one for a new axis."}
  - {name: shrink-past-the-axis, shape: [4], index: "4",
       why: "The rules refuse an index outside a shrunk axis. The interpreter does not check it."}
  - {name: shrink-far-past-the-axis, shape: [4, 3], index: ":, 9",
       why: "The rules refuse an index outside a shrunk axis. The interpreter does not check it."}
  - {name: shrink-with-a-negative-stride, shape: [4], begin: [2], end: [1], strides: [-1], shrink_axis_mask: 1,
       why: "The rules refuse a negative stride on a shrunk axis. The interpreter does not check it."}
  - {name: shrink-below-the-axis, shape: [4], index: "-5", spread: {dtype: *main, embed: *ranks},
       why: "The rules refuse an index outside a shrunk axis. The interpreter does not check it."}
  - {name: two-ellipses, shape: [2, 3, 4], index: "..., 1:2, ...",
       why: "The rules allow one ellipsis. The interpreter does not count them."}
  - {name: more-entries-than-axes, shape: [4], index: "1:3, 0:1",
       why: "The rules refuse more entries than axes. The interpreter does not count them."}
  - {name: more-strides-than-entries, shape: [7], begin: [1], end: [5], strides: [1, 1],
       why: "The rules need index vectors of one length. The interpreter takes longer strides."}
  - {name: offset-past-the-axis, shape: [6], begin: [4], end: [5], strides: [1], offset: true,
       why: "With offset, the rules clamp the range to the axis. The interpreter does not."}
  - {name: offset-from-a-negative-begin-to-zero, shape: [6], begin: [-3], end: [3], strides: [1], offset: true,
       why: "With offset, the rules add end to begin first, which gives x[-3:0]. The interpreter takes three elements."}
  - {name: offset-with-end-mask, shape: [6], begin: [1], end: [7], strides: [1], end_mask: 1, offset: true,
       why: "By the rules end_mask wins over offset. The interpreter sizes the output by end, and copies by the mask."}
  - {name: offset-with-short-indices, shape: [4, 3], begin: [1], end: [2], strides: [1], offset: true,
       why: "With offset too, the rules keep the axes that have no entry whole. The interpreter does not."}
  - {name: int64-indices, shape: [13], index: "2:11:2", index_dtype: int64, spread: {dtype: *main, embed: *ranks},
       why: "TensorFlow's STRIDED_SLICE takes int64 indices. The interpreter refuses them."}
  - {name: int64-indices-negative, shape: [13], index: "-2:-11:-1", index_dtype: int64, spread: {dtype: *main,
       embed: *last, index_mode: [constant, runtime]},
       why: "TensorFlow's STRIDED_SLICE takes int64 indices. The interpreter refuses them."}
  - {name: int64-indices-past-32-bits, shape: [13], index: "-4294967299:4294967301", index_dtype: int64,
       matrix: {embed: *ranks},
       why: "TensorFlow's STRIDED_SLICE takes int64 indices. The interpreter refuses them."}
  - {name: int64-extremes, shape: [13], index: "9223372036854775807:-9223372036854775807:-1", index_dtype: int64,
       why: "TensorFlow's STRIDED_SLICE takes int64 indices. The interpreter refuses them."}
  - {name: stride-int32-min, shape: [5], index: "4:0:-2147483648",
       why: "The rules allow any stride but 0. The interpreter refuses the least int32."}
  - {name: unsupported-dtype, shape: [5, 9], index: "1:, ::-2", matrix: {dtype: [int4, complex128]},
       why: "The rules hold for any type, but the interpreter has no kernel for this one."}

why: NPUs and GPUs cut the outer axes into stripes or tiles. Each must begin at the right row, under a stride and in a
  later piece too. Over 256 rows pass the usual heights, and an 8-bit counter.
edition: 3
anchors:
  - &outer [r2a0, r3a0, r3a1, r4a0, r4a1, r4a2, r5a0, r5a1, r5a2, r5a3]
around: thin
matrix: {embed: *outer, dtype: [float32, int8]}
cases:
  - {name: stride, op: strided_slice, shape: [531, 2], index: "1::2, :"}
  - {name: reverse, op: strided_slice, shape: [267, 2], index: "-2:0:-1, 1:"}
  - {name: stride-down, op: strided_slice, shape: [531, 2], index: "::-2, :"}
  - {name: halves, op: split, shape: [526, 2], axis: 0, num_splits: 2}
  - {name: pieces, op: split_v, shape: [535, 2], axis: 0, size_splits: [3, 269, 263]}

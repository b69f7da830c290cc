why: Small calls that show a kind of bug that has shipped in some runtime, with nothing else going on.
op: strided_slice
cases:
  - {name: end-zero, shape: [6], index: "2:0"}
  - {name: clamped-begin-with-a-stride, shape: [3], index: "-4:-2:3"}
  - {name: begin-at-the-length, shape: [6], index: "6:6"}
  - {name: stride-int32-max, shape: [5], index: "0:5:2147483647"}
  - {name: shrink-minus-one, shape: [5], index: "-1"}
  - {name: shrink-with-a-stride, shape: [5, 2], begin: [1, 0], end: [2, 2], strides: [3, 1], shrink_axis_mask: 1}
  - {name: new-axis-after-an-ellipsis, shape: [2, 3, 4], index: "..., None"}
  - {name: new-axes-past-the-rank, shape: [3], index: "0:3, None, None"}
  - {name: reverse-to-zero, shape: [5], index: "3::-1"}
  - {name: negative-on-the-second-axis, shape: [3, 7], index: "0:3, -3:-1"}
  - {name: length-rounds-up, shape: [2, 7], index: ":, 0:7:3"}
  - {name: int32-vector, shape: [4], index: "1:3", dtype: int32}
  - {name: first-mask-bit, shape: [3, 4, 5], begin: [1, 1, 1], end: [2, 3, 4], strides: [1, 1, 1], begin_mask: 1}
  - {name: one-entry-for-three-axes, shape: [4, 2, 3], index: "1:3"}

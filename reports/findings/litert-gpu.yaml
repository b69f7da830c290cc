why: Bugs in LiteRT's GPU accelerator, each at its smallest.
cases:
  - {name: begin-below-the-axis, why: A begin below the axis is not clamped., op: strided_slice, shape: [3], index: "-4:-2:3", values: [1, 2, 3]}
  - {name: empty-slice, why: A SLICE of size 0 crashes., op: slice, shape: [4], begin: [1], size: [0], values: [1, 2, 3, 4]}
  - {name: empty-piece, why: SPLIT_V with an empty piece returns zeros., op: split_v, shape: [1, 1, 2], axis: 2, size_splits: [2, 0], values: [1, 2]}
  - {name: long-axis, why: "A SLICE of an axis that needs more than WebGPU's 65,535 work groups returns zeros.", op: slice,
     shape: [16777219], begin: [1], size: [2]}
  - {name: empty-range, why: It takes an empty range and then fails to compile., op: strided_slice, shape: [9], index: "11:-1:2"}
  - {name: scalar, why: A SLICE of a scalar crashes., op: slice, shape: [], begin: [], size: [], values: [1]}

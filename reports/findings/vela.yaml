why: Bugs in Vela's compiler, each at its smallest. What it cannot put on the NPU, it should leave to the CPU.
op: strided_slice
dtype: int8
cases:
  - {name: split-axis, why: SPLIT on axis -rank is taken for out of range., op: split, shape: [2, 2], axis: -2, num_splits: 2,
     values: [1, 2, 3, 4]}
  - {name: empty-piece, why: An empty output crashes it., op: split_v, shape: [2], axis: 0, size_splits: [2, 0], values: [1, 2]}
  - {name: empty-input, why: A strided slice of an empty input divides by zero., shape: [0, 3], index: "1:5:2, 1:3"}
  - {name: new-axis, why: A new axis at rank 5 damages the heap., shape: [1, 1, 1, 1, 2], index: ":, :, :, :, 1:, None",
     values: [1, 2]}
  - {name: offset, why: "With `offset`, an end below its begin crashes it.", shape: [3, 1], begin: [2, 0], end: [1, 1],
     strides: [1, 1], offset: true, values: [1, 2, 3]}
  - {name: int64-sizes, why: int64 sizes are read as int32., op: split_v, shape: [3], axis: 0, size_splits: [-1, 1],
     index_dtype: int64, values: [1, 2, 3]}
  - {name: runtime-axis, why: SPLIT with a run-time axis stops it at a null pointer., op: split, shape: [2], axis: 0,
     num_splits: 2, index_mode: runtime, values: [1, 2]}
  - {name: bool, why: It cannot compile an operator that it adds for bool., dtype: bool, shape: [2], index: "1:",
     values: [true, false]}
  - {name: zero-stride, why: Stride 0 divides by zero., shape: [2, 2], index: "0:2:0, 0:2", expect: invalid, values: [1, 2, 3, 4]}

why: Bugs in TVM's Relax front end, each at its smallest.
op: strided_slice
cases:
  - {name: offset, why: "`offset` is ignored.", shape: [3], begin: [1], end: [2], strides: [1], offset: true, values: [1, 2, 3]}
  - {name: inferred-size, why: SPLIT_V's -1 is taken for a length., op: split_v, shape: [4], axis: 0, size_splits: [2, -1, 1],
     values: [1, 2, 3, 4]}
  - {name: other-shape, why: "A size of -1 keeps the model's length, though the input is given another.", op: slice, shape: [3, 4],
     begin: [1, 1], size: [-1, -1], context: resized-up}
  - {name: constant, why: A constant input is not found., op: slice, shape: [2], begin: [1], size: [1],
     context: [of-constant, before-add]}
  - {name: empty-piece, why: SPLIT_V takes no size of 0., op: split_v, shape: [2], axis: 0, size_splits: [0, 2], values: [1, 2]}
  - {name: complex-masks, why: Masks overlook the axis that it adds to a complex tensor., dtype: complex64, shape: [2], index: "1:"}

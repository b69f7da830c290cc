why: Bugs in LiteRT's XNNPACK delegate, each at its smallest.
cases:
  - {name: end-zero, why: An end of 0 is taken for "to the end"., op: strided_slice, shape: [3], index: "2:0", values: [1, 2, 3]}
  - {name: slice-past-the-end, why: A SLICE past the end is accepted., op: slice, shape: [2], begin: [1], size: [2],
     expect: invalid, values: [1, 2]}
  - {name: no-outputs, why: SPLIT with `num_splits` 0 crashes., op: split, shape: [2], axis: 0, num_splits: 0, expect: invalid, values: [1, 2]}
  - {name: scalar, why: It takes a SLICE of a scalar and then fails., op: slice, shape: [], begin: [], size: [], values: [1]}
  - {name: split-rank-7, why: It takes a SPLIT at rank 7 and then fails., op: split, shape: [1, 1, 1, 1, 1, 1, 2], axis: 6, num_splits: 2, values: [1, 2]}

why: Small calls that show a kind of bug that has shipped in some runtime, with nothing else going on.
op: split_v
cases:
  - {name: negative-middle-axis, shape: [2, 3, 5], axis: -2, size_splits: [1, 2]}
  - {name: minus-one-in-the-middle, shape: [2, 9], axis: 1, size_splits: [2, -1, 3]}

why: Small calls that show a kind of bug that has shipped in some runtime, with nothing else going on.
op: slice
cases:
  - {name: minus-one-after-begin, shape: [3, 6], begin: [0, 2], size: [2, -1]}
  - {name: column-is-not-contiguous, shape: [3, 4], begin: [1, 2], size: [2, 1], matrix: {index_mode: [constant,
       runtime], index_dtype: [int32, int64]}}
  - {name: int32-vector, shape: [4], begin: [1], size: [2], dtype: int32}

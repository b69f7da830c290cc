why: A DMA descriptor may count its runs in 12 bits. Runs of one element often take another path, so these have two.
edition: 7
dtype: int8
cases:
  - {name: slice, op: slice, shape: [4099, 3], begin: [0, 1], size: [4099, 2]}
  - {name: strided-down, op: strided_slice, shape: [4099, 2], index: "::-1, :"}
  - {name: halves, op: split, shape: [4099, 4], axis: 1, num_splits: 2}
  - {name: sizes, op: split_v, shape: [4099, 3], axis: 1, size_splits: [1, 2]}

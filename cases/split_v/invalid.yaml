why: Each call breaks one rule, and both witnesses refuse it.
op: split_v
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
expect: invalid
spread: {dtype: *main, embed: *ranks}
cases:
  - {name: axis-equal-to-the-rank, shape: [6], axis: 1, size_splits: [2, 4]}
  - {name: axis-below-minus-rank, shape: [6], axis: -2, size_splits: [2, 4]}
  - {name: axis-past-8-bits, shape: [6], axis: 256, size_splits: [2, 4], spread: {}}
  - {name: axis-int32-min, shape: [6], axis: -2147483648, size_splits: [2, 4], spread: {}}
  - {name: scalar, shape: [], axis: 0, size_splits: [1], spread: {}}
  - {name: no-outputs, shape: [6], axis: 0, size_splits: []}
  - {name: sum-too-small, shape: [7], axis: 0, size_splits: [2, 4]}
  - {name: sum-too-large, shape: [7], axis: -1, size_splits: [3, 5]}
  - {name: one-size-too-small, shape: [7], axis: 0, size_splits: [6]}
  - {name: others-exceed-the-axis, shape: [7], axis: 0, size_splits: [5, -1, 3]}
  - {name: two-minus-ones, shape: [7], axis: 0, size_splits: [-1, 3, -1]}
  - {name: negative-size, shape: [7], axis: 0, size_splits: [-2, 9]}
  - {name: int64-sum-past-32-bits, shape: [7], axis: 0, size_splits: [2147483647, 2147483647, 9], index_dtype: int64}
  - {name: int64-size-past-32-bits, shape: [7], axis: 0, size_splits: [4294967299, 4], index_dtype: int64}

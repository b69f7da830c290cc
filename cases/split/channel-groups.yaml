why: GPU and NPU layouts pack channels in groups of 4, 8 or 16. Pieces start and end at each place in a group, and cross
  groups.
op: split
anchors:
  - &quantized [int8, uint8, int16]
cases:
  - name: channels
    axis: 3
    matrix:
      shape: [[1, 3, 2, 12], [2, 3, 2, 24], [1, 3, 2, 36], [1, 3, 2, 60]]
      num_splits: [2, 3, 4, 6, 12]
  - name: bricks
    axis: -1
    num_splits: 2
    matrix: {dtype: *quantized, shape: [[1, 3, 2, 32], [1, 3, 2, 42], [1, 3, 2, 48]]}
  - name: across-partial-groups
    num_splits: 2
    matrix: {shape: [[2, 4, 6, 1], [2, 6, 4, 3], [4, 2, 6, 5], [2, 4, 6, 6]], axis: [0, 1, 2]}

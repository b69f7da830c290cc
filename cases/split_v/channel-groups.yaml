why: GPU and NPU layouts pack channels in groups of 4, 8 or 16. Pieces start and end at each place in a group, and cross
  groups.
op: split_v
anchors:
  - &quantized [int8, uint8, int16]
cases:
  - name: channels
    axis: 3
    matrix:
      shape: [[1, 3, 2, 11], [2, 2, 3, 12]]
      size_splits: [[1, 1, -1], [1, 2, -1], [1, 3, -1], [1, 4, -1], [1, 5, -1], [2, 1, -1], [2, 2, -1], [2, 3, -1],
        [2, 4, -1], [2, 5, -1], [3, 1, -1], [3, 2, -1], [3, 3, -1], [3, 4, -1], [3, 5, -1], [4, 1, -1], [4, 2, -1],
        [4, 3, -1], [4, 4, -1], [4, 5, -1]]
  - name: bricks
    shape: [1, 3, 2, 37]
    axis: -1
    matrix: {dtype: *quantized, size_splits: [[16, 16, 5], [5, 16, 16], [15, 2, 20]]}
  - name: across-partial-groups
    size_splits: [1, -1]
    matrix: {shape: [[2, 4, 6, 1], [2, 6, 4, 3], [4, 2, 6, 5], [2, 4, 6, 6]], axis: [0, 1, 2]}

why: There are as many outputs as the axis is long, as when it is unpacked. But one is empty, so they are not all of length 1.
edition: 6
op: split_v
anchors:
  - &types [float32, int8, uint8, int16, int32, int64]
cases:
  - name: last-axis
    why: A kernel may deal the elements of each row out to the outputs in turn.
    matrix:
      sizes:
        two: {shape: [5, 2], axis: 1, size_splits: [2, 0]}
        three: {shape: [1, 2, 2, 3], axis: 3, size_splits: [0, 1, 2]}
        four: {shape: [1, 5, 4], axis: 2, size_splits: [1, 0, 2, 1]}
      dtype: *types
  - name: outer-axis
    why: A converter may write UNPACK for it.
    matrix:
      sizes:
        rank-1: {shape: [3], axis: 0, size_splits: [2, 0, 1]}
        first: {shape: [2, 3], axis: 0, size_splits: [0, 2]}
        middle: {shape: [2, 3, 2], axis: 1, size_splits: [1, 2, 0]}
        inferred: {shape: [1, 2, 3, 2], axis: 2, size_splits: [2, -1, 1]}
        rank-5: {shape: [1, 2, 1, 3, 2], axis: 1, size_splits: [0, 2]}
    spread: {dtype: *types}

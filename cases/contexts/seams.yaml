why: A compiler reads a piece straight from what CONCATENATION, TILE or PAD puts together. It must find the right part,
  and carry a stride across a seam.
edition: 8
cases:
  - name: unequal-parts
    why: The parts have 1, 2 and 6 indices, and a piece lies inside the third.
    shape: [2, 9]
    context: after-concat-unequal
    matrix:
      cut:
        slice: {op: slice, begin: [0, 4], size: [2, 3]}
        strided: {op: strided_slice, index: ":, 3:8:2"}
        split: {op: split, axis: 1, num_splits: 3}
        split_v: {op: split_v, axis: 1, size_splits: [4, 3, 2]}
      dtype: [float32, int8]
  - name: stride-across-parts
    why: A later part starts between two indices that are kept.
    op: strided_slice
    matrix:
      use:
        two: {shape: [2, 7], index: ":, ::2", context: after-concat}
        three: {shape: [1, 1, 8, 2], index: ":, :, ::3, :", context: after-concat-unequal}
      dtype: [float32, int8]
  - name: across-copies
    why: A piece is no longer than one copy, but starts in one and ends in the next.
    context: after-tile-along
    matrix:
      cut:
        slice: {op: slice, shape: [2, 8], begin: [0, 3], size: [2, 3]}
        strided: {op: strided_slice, shape: [1, 2, 6, 1], index: ":, :, 2:4, :"}
        split: {op: split, shape: [2, 6], axis: 1, num_splits: 3}
        split_v: {op: split_v, shape: [2, 8], axis: 1, size_splits: [3, 3, 2]}
      dtype: [float32, int8]
  - name: stride-across-padding
    op: strided_slice
    context: after-pad-wide
    matrix:
      use:
        even: {shape: [2, 8], index: ":, ::2"}
        odd: {shape: [1, 8, 1, 2], index: ":, 1::2, :, :"}
      dtype: [float32, int8]
  - name: only-padding
    why: In int8 such a piece holds the zero point.
    shape: [2, 8]
    dtype: int8
    context: after-pad-wide
    matrix:
      cut:
        slice: {op: slice, begin: [0, 1], size: [2, 2]}
        strided: {op: strided_slice, index: ":, -1:"}
        split: {op: split, axis: 1, num_splits: 4}
        split_v: {op: split_v, axis: 1, size_splits: [3, 4, 1]}

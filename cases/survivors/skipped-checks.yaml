why: Checks often sit on one path only. Each call breaks one rule where a kernel takes another path.
edition: 3
expect: invalid
anchors:
  - &types [float32, int8]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
  - &pairs [r2a0, r3a1, r4a2, r5a1]
cases:
  - name: runtime
    why: A kernel that checks constant indices while it prepares must check the others when it runs.
    shape: [7]
    index_mode: runtime
    matrix:
      rule:
        slice-past-the-end: {op: slice, begin: [3], size: [5]}
        slice-negative-begin: {op: slice, begin: [-2], size: [1]}
        slice-size-minus-two: {op: slice, begin: [1], size: [-2]}
        strided-zero-stride: {op: strided_slice, index: "1:5:0"}
        split-axis-at-the-rank: {op: split, axis: 1, num_splits: 7}
        split-uneven: {op: split, axis: 0, num_splits: 2}
        sizes-axis-at-the-rank: {op: split_v, axis: 1, size_splits: [3, 4]}
        sizes-sum-too-large: {op: split_v, axis: 0, size_splits: [3, 5]}
        sizes-two-minus-ones: {op: split_v, axis: 0, size_splits: [-1, 3, -1]}
        sizes-negative: {op: split_v, axis: 0, size_splits: [-2, 9]}
      embed: *ranks
    spread: {dtype: *types}
  - name: empty
    why: With nothing to copy, a kernel may return before it has checked the other axes.
    shape: [0, 7]
    matrix:
      rule:
        slice-past-the-end: {op: slice, begin: [0, 3], size: [0, 5]}
        slice-negative-begin: {op: slice, begin: [0, -2], size: [0, 1]}
        strided-zero-stride: {op: strided_slice, index: ":, 1:5:0"}
        split-uneven: {op: split, axis: 1, num_splits: 2}
        sizes-sum-too-large: {op: split_v, axis: 1, size_splits: [3, 5]}
        sizes-two-minus-ones: {op: split_v, axis: 1, size_splits: [-1, 3, -1]}
      embed: *pairs
    spread: {dtype: *types}

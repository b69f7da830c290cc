why: A kernel that pads shapes with 1 finds that length just outside the axes. One piece then passes its other checks.
edition: 7
expect: invalid
shape: [3]
spread: {dtype: [float32, int8]}
cases:
  - name: one-piece
    matrix:
      call:
        split: {op: split, num_splits: 1}
        size-1: {op: split_v, size_splits: [1]}
        inferred: {op: split_v, size_splits: [-1]}
      side: {after: {axis: 1}, before: {axis: -2}}
      embed: [r1a0, r2a1, r3a1, r4a2, r5a3]

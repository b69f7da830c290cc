why: The axis and the sizes arrive as inputs, so the kernel must read them, and size its outputs, at each invocation.
op: split_v
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &pairs [r2a0, r3a0, r3a1, r4a0, r4a1, r4a2, r5a0, r5a1, r5a2, r5a3]
  - &first [r1a0, r2a0, r3a0, r4a0, r5a0]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
index_mode: runtime
cases:
  - {name: positive, shape: [6], axis: 0, size_splits: [1, 3, 2], matrix: {dtype: *main, embed: *ranks}}
  - {name: negative, shape: [12], axis: -1, size_splits: [5, -1, 3], matrix: {dtype: *main, embed: *first}}
  - {name: either-axis-would-do, shape: [6, 6], axis: 1, size_splits: [4, 2], spread: {dtype: *main, embed: *pairs}}

why: Each output starts where the one before it ends, and has its own size.
op: split_v
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &places [r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4, r6a3]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
  - &around [whole, whole, thin]
  - &modes [constant, constant, constant, constant, runtime]
  - &widths [int32, int32, int32, int32, int64]
spread: {dtype: *main, embed: *places, around: *around, index_mode: *modes, index_dtype: *widths}
cases:
  - {name: growing, shape: [15], axis: 0, size_splits: [1, 2, 4, 8]}
  - {name: shrinking, shape: [16], axis: -1, size_splits: [9, 4, 2, 1], spread: {dtype: *main, embed: *ranks,
       index_mode: *modes, index_dtype: *widths}}
  - {name: equal, shape: [12], axis: 0, size_splits: [4, 4, 4]}
  - {name: equal-but-the-last, shape: [14], axis: 0, size_splits: [4, 4, 4, 2]}
  - {name: equal-but-the-middle, shape: [13], axis: 0, size_splits: [3, 7, 3]}
  - {name: first-is-the-mean, shape: [12], axis: -1, size_splits: [4, 2, 6]}
  - {name: one-then-the-rest, shape: [9], axis: 0, size_splits: [1, 8]}
  - {name: the-rest-then-one, shape: [9], axis: 0, size_splits: [8, 1], spread: {dtype: *main, embed: *ranks,
       index_mode: *modes, index_dtype: *widths}}
  - {name: all-ones, shape: [6], axis: 0, size_splits: [1, 1, 1, 1, 1, 1]}
  - {name: one-output, shape: [7], axis: 0, size_splits: [7], matrix: {dtype: *main, embed: *ranks}, spread: {}}

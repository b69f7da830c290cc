why: Empty inputs and outputs are legal. Every output keeps its place and the lengths of the other axes.
op: split_v
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &axes [r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4]
  - &pairs [r2a0, r3a0, r3a1, r4a0, r4a1, r4a2, r5a0, r5a1, r5a2, r5a3]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
  - &around [whole, whole, thin]
  - &modes [constant, constant, constant, constant, runtime]
  - &widths [int32, int32, int32, int32, int64]
spread: {dtype: *main, embed: *axes, around: *around, index_mode: *modes, index_dtype: *widths}
cases:
  - {name: split-axis, shape: [0], axis: 0, size_splits: [0, 0]}
  - {name: split-axis-one-output, shape: [0], axis: -1, size_splits: [0], spread: {dtype: *main, embed: *ranks,
       index_mode: *modes, index_dtype: *widths}}
  - {name: split-axis-with-minus-one, shape: [0], axis: 0, size_splits: [0, -1], spread: {dtype: *main, embed: *ranks,
       index_mode: *modes, index_dtype: *widths}}
  - {name: axis-before, shape: [0, 6], axis: 1, size_splits: [2, 4], spread: {dtype: *main, embed: *pairs,
       index_mode: *modes, index_dtype: *widths}}
  - {name: axis-after, shape: [6, 0], axis: 0, size_splits: [1, -1, 2], spread: {dtype: *main, embed: *pairs,
       index_mode: *modes, index_dtype: *widths}}
  - {name: first-size-zero, shape: [7], axis: 0, size_splits: [0, 3, 4]}
  - {name: middle-size-zero, shape: [7], axis: -1, size_splits: [2, 0, 5]}
  - {name: last-size-zero, shape: [7], axis: 0, size_splits: [4, 3, 0]}
  - {name: all-but-one-zero, shape: [7], axis: 0, size_splits: [0, 0, 7, 0]}
  - {name: main-types, shape: [9], axis: -1, size_splits: [5, 0, 4, -1], matrix: {dtype: *main, embed: *ranks},
       spread: {}}

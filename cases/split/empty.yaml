why: Empty inputs and outputs are legal. Every output keeps its place and the lengths of the other axes.
op: split
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &axes [r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4]
  - &pairs [r2a0, r3a0, r3a1, r4a0, r4a1, r4a2, r5a0, r5a1, r5a2, r5a3]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
  - &around [whole, whole, thin]
  - &modes [constant, constant, constant, constant, runtime]
spread: {dtype: *main, embed: *axes, around: *around, index_mode: *modes}
cases:
  - {name: split-axis, shape: [0], axis: 0, num_splits: 3}
  - {name: split-axis-one-output, shape: [0], axis: -1, num_splits: 1, spread: {dtype: *main, embed: *ranks,
       index_mode: *modes}}
  - {name: axis-before, shape: [0, 6], axis: 1, num_splits: 2, spread: {dtype: *main, embed: *pairs,
       index_mode: *modes}}
  - {name: axis-after, shape: [6, 0], axis: 0, num_splits: 3, spread: {dtype: *main, embed: *pairs, index_mode: *modes}}
  - {name: main-types, shape: [0], axis: -1, num_splits: 2, matrix: {dtype: *main, embed: *ranks}, spread: {}}

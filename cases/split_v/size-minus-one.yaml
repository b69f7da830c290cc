why: One size may be -1, in any place. It takes what the others leave.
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
  - {name: first, shape: [13], axis: 0, size_splits: [-1, 2, 4]}
  - {name: first-main-types, shape: [11], axis: -1, size_splits: [-1, 0, 2, 4], matrix: {dtype: *main, embed: *ranks},
       spread: {}}
  - {name: middle, shape: [13], axis: -1, size_splits: [2, -1, 3]}
  - {name: last, shape: [13], axis: 0, size_splits: [5, 1, -1]}
  - {name: first-of-two, shape: [9], axis: -1, size_splits: [-1, 2]}
  - {name: last-of-two, shape: [9], axis: 0, size_splits: [6, -1], spread: {dtype: *main, embed: *ranks,
       index_mode: *modes, index_dtype: *widths}}
  - {name: leaves-one, shape: [9], axis: 0, size_splits: [3, -1, 5], spread: {dtype: *main, embed: *ranks,
       index_mode: *modes, index_dtype: *widths}}
  - {name: leaves-nothing, shape: [9], axis: 0, size_splits: [4, -1, 5]}
  - {name: leaves-nothing-at-the-end, shape: [9], axis: -1, size_splits: [2, 7, -1]}
  - {name: after-a-zero, shape: [9], axis: 0, size_splits: [0, -1, 4]}
  - {name: before-a-zero, shape: [9], axis: 0, size_splits: [3, -1, 0]}
  - {name: alone, shape: [7], axis: 0, size_splits: [-1]}
  - {name: tenth-of-twelve, shape: [23], axis: 0, size_splits: [1, 2, 1, 3, 1, 2, 1, 1, 2, -1, 1, 3],
       spread: {dtype: *main, embed: *ranks, index_mode: *modes, index_dtype: *widths}}
  - {name: main-types, shape: [17], axis: 0, size_splits: [3, -1, 2, 5], matrix: {dtype: *main, embed: *ranks},
       spread: {}}

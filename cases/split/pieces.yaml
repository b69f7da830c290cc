why: Output i is the i-th run of length / num_splits indices on the axis, whatever the count and the length.
op: split
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &places [r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4, r6a3]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
  - &around [whole, whole, thin]
  - &modes [constant, constant, constant, constant, runtime]
spread: {dtype: *main, embed: *places, around: *around, index_mode: *modes}
cases:
  - {name: one-output, shape: [7], axis: 0, num_splits: 1}
  - {name: two-halves, shape: [10], axis: 0, num_splits: 2}
  - {name: two-single-indices, shape: [2], axis: -1, num_splits: 2}
  - {name: three-of-five, shape: [15], axis: -1, num_splits: 3}
  - {name: three-single-indices, shape: [3], axis: 0, num_splits: 3, spread: {dtype: *main, embed: *ranks,
       index_mode: *modes}}
  - {name: four-of-two, shape: [8], axis: 0, num_splits: 4}
  - {name: four-of-four, shape: [16], axis: -1, num_splits: 4, spread: {dtype: *main, embed: *ranks,
       index_mode: *modes}}
  - {name: four-single-indices, shape: [4], axis: 0, num_splits: 4, spread: {dtype: *main, embed: *ranks,
       index_mode: *modes}}
  - {name: five-of-three, shape: [15], axis: 0, num_splits: 5}
  - {name: seven-single-indices, shape: [7], axis: 0, num_splits: 7, spread: {dtype: *main, embed: *ranks,
       index_mode: *modes}}
  - {name: eight-of-three, shape: [24], axis: 0, num_splits: 8}
  - {name: one-output-main-types, shape: [9], axis: -1, num_splits: 1, matrix: {dtype: *main, embed: *ranks},
       spread: {}}
  - {name: single-indices-main-types, shape: [6], axis: -1, num_splits: 6, matrix: {dtype: *main, embed: *last},
       spread: {}}

why: Sizes, starts and row counts pass 127, 255 and the sizes of common tiles and scratch buffers.
op: split
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &triples [r3a0, r4a0, r4a1, r5a0, r5a1, r5a2]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &last-two [r2a0, r3a1, r4a2, r5a3]
  - &modes [constant, constant, constant, constant, runtime]
around: thin
spread: {dtype: *main, embed: *last, index_mode: *modes}
cases:
  - {name: starts-past-8-bits, shape: [360], axis: 0, num_splits: 4}
  - {name: pieces-of-256, shape: [512], axis: 0, num_splits: 2}
  - {name: pieces-past-8-bits, shape: [582], axis: -1, num_splits: 2, matrix: {dtype: *main, embed: *last}, spread: {}}
  - {name: outer-pieces-past-8-bits, shape: [526, 3], axis: 0, num_splits: 2, spread: {dtype: *main, embed: *last-two,
       index_mode: *modes}}
  - {name: rows-past-8-bits, shape: [263, 4], axis: 1, num_splits: 2, spread: {dtype: *main, embed: *last-two,
       index_mode: *modes}}
  - {name: inner-axis-past-8-bits, shape: [4, 263], axis: 0, num_splits: 2, spread: {dtype: *main, embed: *last-two,
       index_mode: *modes}}
  - {name: outer-product-past-8-bits, shape: [17, 19, 4], axis: 2, num_splits: 2, around: unit, spread: {dtype: *main,
       embed: *triples, index_mode: *modes}}
  - {name: inner-product-past-8-bits, shape: [4, 17, 19], axis: 0, num_splits: 2, around: unit, spread: {dtype: *main,
       embed: *triples, index_mode: *modes}}
  - {name: pieces-of-4096, shape: [8192], axis: 0, num_splits: 2, around: unit}
  - {name: pieces-past-4096, shape: [8370], axis: 0, num_splits: 2, around: unit}

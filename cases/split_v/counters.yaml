why: Sizes, starts and row counts pass 127, 255 and the sizes of common tiles and scratch buffers.
op: split_v
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &triples [r3a0, r4a0, r4a1, r5a0, r5a1, r5a2]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &last-two [r2a0, r3a1, r4a2, r5a3]
  - &modes [constant, constant, constant, constant, runtime]
  - &widths [int32, int32, int32, int32, int64]
around: thin
spread: {dtype: *main, embed: *last, index_mode: *modes, index_dtype: *widths}
cases:
  - {name: starts-past-8-bits, shape: [360], axis: 0, size_splits: [120, 110, 100, 30]}
  - {name: pieces-of-256, shape: [512], axis: 0, size_splits: [256, 256]}
  - {name: pieces-past-8-bits, shape: [582], axis: -1, size_splits: [301, 281], matrix: {dtype: *main, embed: *last},
       spread: {}}
  - {name: minus-one-past-8-bits, shape: [582], axis: 0, size_splits: [270, -1, 9]}
  - {name: outer-pieces-past-8-bits, shape: [526, 3], axis: 0, size_splits: [259, 267], spread: {dtype: *main,
       embed: *last-two, index_mode: *modes, index_dtype: *widths}}
  - {name: rows-past-8-bits, shape: [263, 4], axis: 1, size_splits: [1, 3], spread: {dtype: *main, embed: *last-two,
       index_mode: *modes, index_dtype: *widths}}
  - {name: inner-axis-past-8-bits, shape: [4, 263], axis: 0, size_splits: [3, 1], spread: {dtype: *main,
       embed: *last-two, index_mode: *modes, index_dtype: *widths}}
  - {name: outer-product-past-8-bits, shape: [17, 19, 4], axis: 2, size_splits: [3, 1], around: unit,
       spread: {dtype: *main, embed: *triples, index_mode: *modes, index_dtype: *widths}}
  - {name: inner-product-past-8-bits, shape: [4, 17, 19], axis: 0, size_splits: [1, 3], around: unit,
       spread: {dtype: *main, embed: *triples, index_mode: *modes, index_dtype: *widths}}
  - {name: pieces-of-4096, shape: [8192], axis: 0, size_splits: [4096, 4096], around: unit}
  - {name: pieces-past-4096, shape: [8370], axis: 0, size_splits: [4201, 4169], around: unit}

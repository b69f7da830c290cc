why: Sizes, starts, pitches and row counts pass 16 bits.
op: split
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &last-two [r2a0, r3a1, r4a2, r5a3]
  - &first-two [r2a0, r3a0, r4a0, r5a0]
  - &modes [constant, constant, constant, constant, runtime]
around: unit
spread: {dtype: *main, embed: *last, index_mode: *modes}
cases:
  - {name: long-pieces, shape: [131100], axis: 0, num_splits: 2}
  - {name: many-rows, shape: [65550, 2], axis: 1, num_splits: 2, spread: {dtype: *main, embed: *last-two,
       index_mode: *modes}}
  - {name: long-inner-axis, shape: [2, 65550], axis: 0, num_splits: 2, spread: {dtype: *main, embed: *first-two,
       index_mode: *modes}}
  - {name: short-axes, shape: [6, 21, 23, 24], axis: 1, num_splits: 3, spread: {dtype: [float32]}}
  - {name: past-24-bits-of-an-empty-input, shape: [0, 16777219], axis: 1, num_splits: 1, spread: {dtype: *main,
       embed: *last-two}}

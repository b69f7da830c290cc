why: Pieces are contiguous only when every axis before the split has length 1. Axes of length 1 stand on each side in
  turn.
op: split
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &axes [r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4]
  - &pairs [r2a0, r3a0, r3a1, r4a0, r4a1, r4a2, r5a0, r5a1, r5a2, r5a3]
  - &triples [r3a0, r4a0, r4a1, r5a0, r5a1, r5a2]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
  - &modes [constant, constant, constant, constant, runtime]
spread: {dtype: *main, embed: *pairs, around: [whole, unit], index_mode: *modes}
cases:
  - {name: one-before, shape: [1, 12], axis: 1, num_splits: 3}
  - {name: one-after, shape: [12, 1], axis: 0, num_splits: 2}
  - {name: only-ones-around, shape: [12], axis: 0, num_splits: 4, around: unit, spread: {dtype: *main, embed: *axes,
       index_mode: *modes}}
  - {name: batch-of-one-then-rows, shape: [1, 5, 6], axis: 2, num_splits: 2, spread: {dtype: *main, embed: *triples,
       around: [whole, unit], index_mode: *modes}}
  - {name: rows-then-an-axis-of-one, shape: [5, 1, 6], axis: -1, num_splits: 3, spread: {dtype: *main, embed: *triples,
       around: [whole, unit], index_mode: *modes}}
  - {name: axis-of-one-then-columns, shape: [6, 1, 5], axis: 0, num_splits: 2, spread: {dtype: *main, embed: *triples,
       around: [whole, unit], index_mode: *modes}}
  - {name: split-axis-of-one, shape: [5, 1], axis: 1, num_splits: 1}
  - {name: one-element, shape: [1], axis: 0, num_splits: 1, around: unit, spread: {dtype: *main, embed: *ranks,
       index_mode: *modes}}
  - {name: single-elements, shape: [3], axis: 0, num_splits: 3, around: unit, spread: {dtype: *main, embed: *last,
       index_mode: *modes}}
  - {name: as-many-outputs-as-rows, shape: [3, 9], axis: 1, num_splits: 3}

why: Each call breaks one rule, and both witnesses refuse it.
op: split
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &first [r1a0, r2a0, r3a0, r4a0, r5a0]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
expect: invalid
spread: {dtype: *main, embed: *ranks}
cases:
  - {name: axis-equal-to-the-rank, shape: [6], axis: 1, num_splits: 2}
  - {name: axis-below-minus-rank, shape: [6], axis: -2, num_splits: 2}
  - {name: axis-past-8-bits, shape: [6], axis: 256, num_splits: 2, spread: {}}
  - {name: axis-int32-min, shape: [6], axis: -2147483648, num_splits: 2, spread: {}}
  - {name: scalar, shape: [], axis: 0, num_splits: 1, spread: {}}
  - {name: no-outputs, shape: [6], axis: 0, num_splits: 0}
  - {name: negative-count, shape: [6], axis: 0, num_splits: -2, spread: {}}
  - {name: uneven, shape: [7], axis: 0, num_splits: 2}
  - {name: uneven-by-two, shape: [11], axis: -1, num_splits: 3, spread: {dtype: *main, embed: *first}}
  - {name: more-outputs-than-indices, shape: [2], axis: 0, num_splits: 4}

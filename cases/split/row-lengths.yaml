why: Vector loops copy a run in blocks of 2 to 128 elements or bytes, and then a tail. Runs are just under, at and just
  over each width, and start aligned or not.
op: split
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &last-two [r2a0, r3a1, r4a2, r5a3]
  - &modes [constant, constant, constant, constant, runtime]
around: thin
spread: {dtype: *main, embed: *last, index_mode: *modes}
cases:
  - {name: runs-of-2, shape: [4], axis: 0, num_splits: 2}
  - {name: runs-of-3, shape: [9], axis: -1, num_splits: 3}
  - {name: runs-of-4, shape: [16], axis: 0, num_splits: 4}
  - {name: runs-of-5, shape: [10], axis: -1, num_splits: 2}
  - {name: runs-of-6, shape: [18], axis: 0, num_splits: 3}
  - {name: runs-of-7, shape: [28], axis: -1, num_splits: 4}
  - {name: runs-of-8, shape: [16], axis: 0, num_splits: 2}
  - {name: runs-of-9, shape: [27], axis: -1, num_splits: 3}
  - {name: runs-of-12, shape: [48], axis: 0, num_splits: 4}
  - {name: runs-of-15, shape: [30], axis: -1, num_splits: 2}
  - {name: runs-of-16, shape: [48], axis: 0, num_splits: 3}
  - {name: runs-of-17, shape: [68], axis: -1, num_splits: 4}
  - {name: runs-of-24, shape: [48], axis: 0, num_splits: 2}
  - {name: runs-of-31, shape: [93], axis: -1, num_splits: 3}
  - {name: runs-of-32, shape: [128], axis: 0, num_splits: 4}
  - {name: runs-of-33, shape: [66], axis: -1, num_splits: 2}
  - {name: runs-of-63, shape: [189], axis: 0, num_splits: 3}
  - {name: runs-of-64, shape: [256], axis: -1, num_splits: 4}
  - {name: runs-of-65, shape: [130], axis: 0, num_splits: 2}
  - {name: runs-of-127, shape: [381], axis: -1, num_splits: 3}
  - {name: runs-of-128, shape: [512], axis: 0, num_splits: 4}
  - {name: runs-of-130, shape: [260], axis: -1, num_splits: 2}
  - {name: inner-axis-of-4, shape: [2, 6, 4], axis: 1, num_splits: 2, around: unit, spread: {dtype: *main, embed: [r3a0,
       r4a1, r5a2], index_mode: *modes}}
  - {name: inner-axis-of-8, shape: [2, 6, 8], axis: 1, num_splits: 2, around: unit, spread: {dtype: *main, embed: [r3a0,
       r4a1, r5a2], index_mode: *modes}}
  - {name: inner-axis-of-16, shape: [2, 6, 16], axis: 1, num_splits: 2, around: unit, spread: {dtype: *main,
       embed: [r3a0, r4a1, r5a2], index_mode: *modes}}
  - {name: inner-axis-of-17, shape: [2, 6, 17], axis: 1, num_splits: 3, around: unit, spread: {dtype: *main,
       embed: [r3a0, r4a1, r5a2], index_mode: *modes}}
  - {name: inner-axis-of-33, shape: [2, 6, 33], axis: 1, num_splits: 3, around: unit, spread: {dtype: *main,
       embed: [r3a0, r4a1, r5a2], index_mode: *modes}}
  - {name: inner-axis-of-64, shape: [2, 6, 64], axis: 1, num_splits: 2, around: unit, spread: {dtype: *main,
       embed: [r3a0, r4a1, r5a2], index_mode: *modes}}
  - {name: inner-axis-of-67, shape: [2, 6, 67], axis: 1, num_splits: 3, around: unit, spread: {dtype: *main,
       embed: [r3a0, r4a1, r5a2], index_mode: *modes}}
  - {name: main-types-tail, shape: [142], axis: 0, num_splits: 2, matrix: {dtype: *main, embed: *last}, spread: {}}
  - {name: main-types-no-tail, shape: [192], axis: -1, num_splits: 2, matrix: {dtype: *main, embed: *last}, spread: {}}
  - {name: deinterleave-2, shape: [67, 2], axis: 1, num_splits: 2, around: unit, spread: {dtype: *main,
       embed: *last-two, index_mode: *modes}}
  - {name: deinterleave-3, shape: [67, 3], axis: 1, num_splits: 3, around: unit, spread: {dtype: *main,
       embed: *last-two, index_mode: *modes}}
  - {name: deinterleave-4, shape: [67, 4], axis: 1, num_splits: 4, around: unit, spread: {dtype: *main,
       embed: *last-two, index_mode: *modes}}

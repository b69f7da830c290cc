why: Vector loops copy a run in blocks of 2 to 128 elements or bytes, and then a tail. Runs are just under, at and just
  over each width, and start aligned or not.
op: split_v
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &last-two [r2a0, r3a1, r4a2, r5a3]
  - &modes [constant, constant, constant, constant, runtime]
  - &widths [int32, int32, int32, int32, int64]
around: thin
spread: {dtype: *main, embed: *last, index_mode: *modes, index_dtype: *widths}
cases:
  - {name: runs-of-3-4-5, shape: [12], axis: 0, size_splits: [3, 4, 5]}
  - {name: runs-of-7-8-9, shape: [24], axis: -1, size_splits: [7, 8, 9]}
  - {name: runs-of-16-15-17, shape: [48], axis: 0, size_splits: [16, 15, 17]}
  - {name: runs-of-31-33-32, shape: [96], axis: -1, size_splits: [31, 33, 32]}
  - {name: runs-of-65-64-63, shape: [192], axis: 0, size_splits: [65, 64, 63]}
  - {name: runs-of-127-130-128, shape: [385], axis: -1, size_splits: [127, 130, 128]}
  - {name: runs-of-6-12-24, shape: [42], axis: 0, size_splits: [6, 12, 24]}
  - {name: runs-of-4-8-4, shape: [16], axis: -1, size_splits: [4, 8, 4]}
  - {name: runs-of-16-48-32, shape: [96], axis: 0, size_splits: [16, 48, 32]}
  - {name: runs-of-64-128-64, shape: [256], axis: -1, size_splits: [64, 128, 64]}
  - {name: aligned-after-one, shape: [65], axis: 0, size_splits: [1, 64]}
  - {name: aligned-after-two, shape: [36], axis: -1, size_splits: [2, 32, 2]}
  - {name: aligned-pieces-unaligned-pitch, shape: [131], axis: 0, size_splits: [64, 64, 3]}
  - {name: inner-axis-of-4, shape: [2, 6, 4], axis: 1, size_splits: [1, 3, 2], around: unit, spread: {dtype: *main,
       embed: [r3a0, r4a1, r5a2], index_mode: *modes, index_dtype: *widths}}
  - {name: inner-axis-of-8, shape: [2, 6, 8], axis: 1, size_splits: [1, 3, 2], around: unit, spread: {dtype: *main,
       embed: [r3a0, r4a1, r5a2], index_mode: *modes, index_dtype: *widths}}
  - {name: inner-axis-of-16, shape: [2, 6, 16], axis: 1, size_splits: [1, 3, 2], around: unit, spread: {dtype: *main,
       embed: [r3a0, r4a1, r5a2], index_mode: *modes, index_dtype: *widths}}
  - {name: inner-axis-of-17, shape: [2, 6, 17], axis: 1, size_splits: [1, 3, 2], around: unit, spread: {dtype: *main,
       embed: [r3a0, r4a1, r5a2], index_mode: *modes, index_dtype: *widths}}
  - {name: inner-axis-of-33, shape: [2, 6, 33], axis: 1, size_splits: [1, 3, 2], around: unit, spread: {dtype: *main,
       embed: [r3a0, r4a1, r5a2], index_mode: *modes, index_dtype: *widths}}
  - {name: inner-axis-of-64, shape: [2, 6, 64], axis: 1, size_splits: [1, 3, 2], around: unit, spread: {dtype: *main,
       embed: [r3a0, r4a1, r5a2], index_mode: *modes, index_dtype: *widths}}
  - {name: inner-axis-of-67, shape: [2, 6, 67], axis: 1, size_splits: [1, 3, 2], around: unit, spread: {dtype: *main,
       embed: [r3a0, r4a1, r5a2], index_mode: *modes, index_dtype: *widths}}
  - {name: main-types-tail, shape: [142], axis: 0, size_splits: [67, 75], matrix: {dtype: *main, embed: *last},
       spread: {}}
  - {name: main-types-no-tail, shape: [192], axis: -1, size_splits: [128, 64], matrix: {dtype: *main, embed: *last},
       spread: {}}
  - {name: deinterleave-2, shape: [67, 2], axis: 1, size_splits: [1, 1], around: unit, spread: {dtype: *main,
       embed: *last-two, index_mode: *modes, index_dtype: *widths}}
  - {name: deinterleave-3, shape: [67, 3], axis: 1, size_splits: [1, 1, 1], around: unit, spread: {dtype: *main,
       embed: *last-two, index_mode: *modes, index_dtype: *widths}}
  - {name: deinterleave-4, shape: [67, 4], axis: 1, size_splits: [1, 1, 1, 1], around: unit, spread: {dtype: *main,
       embed: *last-two, index_mode: *modes, index_dtype: *widths}}

why: Rank 6 and above outgrows shape arrays of 4, 5, 6 or 8 entries.
op: split
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
spread: {dtype: *main}
cases:
  - {name: rank-6, shape: [6], axis: 0, num_splits: 3, spread: {dtype: *main, embed: [r6a0, r6a1, r6a2, r6a3, r6a4,
       r6a5]}}
  - {name: rank-6-first-axis, shape: [4], axis: 0, num_splits: 2, embed: r6a0}
  - {name: rank-6-negative, shape: [8], axis: -1, num_splits: 2, spread: {dtype: *main, embed: [r6a0, r6a2, r6a5]}}
  - {name: rank-6-long-rows, shape: [2, 1, 2, 1, 2, 582], axis: 5, num_splits: 2, spread: {dtype: [int8]}}
  - {name: rank-6-many-outputs, shape: [2, 1, 2, 18, 1, 2], axis: 3, num_splits: 18, spread: {dtype: [float32]}}
  - {name: rank-6-empty, shape: [2, 1, 0, 4, 1, 2], axis: 3, num_splits: 2, spread: {dtype: [float32]}}
  - {name: ranks-7-to-9, shape: [4], axis: 0, num_splits: 2, spread: {dtype: [float32, int8], embed: [r7a0, r7a6, r8a4,
       r8a7, r9a8]}}

why: Any axis may be split, and a negative axis counts from the last.
op: split_v
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &places [r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4, r6a3]
  - &axes [r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4]
  - &pairs [r2a0, r3a0, r3a1, r4a0, r4a1, r4a2, r5a0, r5a1, r5a2, r5a3]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
  - &around [whole, whole, thin]
  - &modes [constant, constant, constant, constant, runtime]
  - &widths [int32, int32, int32, int32, int64]
spread: {dtype: *main, embed: *places, around: *around, index_mode: *modes, index_dtype: *widths}
cases:
  - {name: positive, shape: [12], axis: 0, size_splits: [3, 7, 2], matrix: {dtype: *main, embed: *axes}, spread: {}}
  - {name: negative, shape: [14], axis: -1, size_splits: [9, 5]}
  - {name: negative-main-types, shape: [18], axis: -1, size_splits: [11, 7], matrix: {dtype: *main, embed: *ranks},
       spread: {}}
  # With equal lengths, splitting the wrong axis is legal too.
  - {name: first-of-a-square, shape: [6, 6], axis: 0, size_splits: [2, 4], spread: {dtype: *main, embed: *pairs,
       index_mode: *modes, index_dtype: *widths}}
  - {name: second-of-a-square, shape: [6, 6], axis: -1, size_splits: [1, 3, 2], spread: {dtype: *main, embed: *pairs,
       index_mode: *modes, index_dtype: *widths}}

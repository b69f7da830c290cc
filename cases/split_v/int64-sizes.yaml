why: The sizes may be int64, with the same meaning. Read as int32, every second one would be 0 or -1.
op: split_v
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
index_dtype: int64
cases:
  - {name: given, shape: [11], axis: 0, size_splits: [2, 5, 4], matrix: {dtype: *main, embed: *ranks}}
  - {name: minus-one, shape: [11], axis: -1, size_splits: [3, -1, 2], matrix: {dtype: *main, embed: *last},
       spread: {index_mode: [constant, runtime]}}

why: The outputs outnumber fixed arrays of pointers, bit sets and 8-bit counters.
op: split
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
  - &modes [constant, constant, constant, constant, runtime]
around: thin
spread: {dtype: *main, embed: *ranks, index_mode: *modes}
cases:
  - {name: 9-outputs, shape: [18], axis: -1, num_splits: 9}
  - {name: 11-outputs, shape: [22], axis: -1, num_splits: 11}
  - {name: 16-outputs, shape: [32], axis: 0, num_splits: 16}
  - {name: 17-outputs, shape: [34], axis: -1, num_splits: 17}
  - {name: 33-outputs, shape: [66], axis: -1, num_splits: 33}
  - {name: 65-outputs, shape: [130], axis: -1, num_splits: 65}
  - {name: 130-outputs, shape: [260], axis: 0, num_splits: 130}
  - {name: 259-outputs, shape: [259], axis: -1, num_splits: 259}
  - {name: main-types, shape: [60], axis: 0, num_splits: 20, matrix: {dtype: *main, embed: *ranks}, spread: {}}
  - {name: 1030-outputs, shape: [1030], axis: 0, num_splits: 1030, spread: {dtype: [int8]}}
  - {name: 41-outputs, shape: [41], axis: 0, num_splits: 41}
  - {name: 49-outputs, shape: [98], axis: 0, num_splits: 49}

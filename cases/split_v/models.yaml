why: Calls shaped like those in real models.
op: split_v
matrix: {dtype: [float32, int8]}
cases:
  - {name: gru-gates, shape: [1, 288], axis: -1, size_splits: [192, 96]}
  - {name: query-key-value, shape: [1, 17, 192], axis: 2, size_splits: [128, 32, 32]}
  - {name: box-corners, shape: [1, 300, 4], axis: 2, size_splits: [2, 2]}
  - {name: detection-head, shape: [1, 6, 6, 3, 85], axis: -1, size_splits: [2, 2, 1, 80]}
  - {name: boxes-and-classes, shape: [1, 84, 105], axis: 1, size_splits: [4, 80]}
  - {name: feature-pyramid, shape: [1, 525, 4], axis: 1, size_splits: [400, 100, 25]}
  - {name: class-token-and-patches, shape: [1, 50, 48], axis: 1, size_splits: [1, -1]}

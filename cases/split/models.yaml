why: Calls shaped like those in real models.
op: split
matrix: {dtype: [float32, int8]}
cases:
  - {name: lstm-gates, shape: [2, 512], axis: 1, num_splits: 4}
  - {name: gru-gates, shape: [1, 288], axis: -1, num_splits: 3}
  - {name: query-key-value, shape: [1, 17, 192], axis: 2, num_splits: 3}
  - {name: gated-linear-unit, shape: [1, 25, 160], axis: -1, num_splits: 2}
  - {name: channel-shuffle-halves, shape: [1, 7, 7, 116], axis: 3, num_splits: 2}
  - {name: unrolled-time-steps, shape: [1, 28, 24], axis: 1, num_splits: 28}
  - {name: colour-planes, shape: [1, 20, 24, 3], axis: 3, num_splits: 3}
  - {name: box-corners, shape: [1, 300, 4], axis: 2, num_splits: 4}

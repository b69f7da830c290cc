why: Calls shaped like those in real models.
op: slice
matrix: {dtype: [float32, int8]}
cases:
  - {name: centre-crop, shape: [1, 32, 32, 3], begin: [0, 4, 4, 0], size: [1, 24, 24, 3]}
  - {name: skip-connection-crop, shape: [1, 20, 20, 16], begin: [0, 2, 2, 0], size: [-1, 16, 16, -1]}
  - {name: drop-alpha, shape: [1, 20, 24, 4], begin: [0, 0, 0, 0], size: [1, 20, 24, 3]}
  - {name: drop-background-class, shape: [1, 117, 91], begin: [0, 0, 1], size: [-1, -1, -1]}
  - {name: box-sizes, shape: [1, 507, 4], begin: [0, 0, 2], size: [1, 507, 2]}
  - {name: forget-gate, shape: [2, 512], begin: [0, 128], size: [2, 128]}
  - {name: cache-window, shape: [1, 4, 48, 32], begin: [0, 0, 11, 0], size: [1, 4, 17, 32]}
  - {name: position-table, shape: [128, 48], begin: [0, 0], size: [19, -1]}
  - {name: audio-frame, shape: [1, 4000], begin: [0, 1280], size: [1, 480]}
  - {name: video-clip, shape: [1, 8, 12, 14, 3], begin: [0, 2, 0, 0, 0], size: [1, 4, -1, -1, -1]}

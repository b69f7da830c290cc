why: Calls shaped like those in real models.
op: strided_slice
matrix: {dtype: [float32, int8]}
cases:
  - {name: space-to-depth-even, shape: [1, 32, 32, 3], index: ":, ::2, ::2, :"}
  - {name: space-to-depth-odd, shape: [1, 32, 32, 3], index: ":, 1::2, 1::2, :"}
  - {name: bgr-to-rgb, shape: [1, 24, 20, 3], index: "..., ::-1"}
  - {name: mirror-image, shape: [1, 24, 20, 3], index: ":, :, ::-1, :"}
  - {name: crop-border, shape: [1, 18, 18, 16], index: ":, 1:-1, 1:-1, :"}
  - {name: box-centres, shape: [1, 507, 85], index: "..., 0:2"}
  - {name: objectness, shape: [1, 13, 13, 3, 25], index: "..., 4"}
  - {name: class-scores, shape: [1, 147, 85], index: ":, :, 5:"}
  - {name: class-token, shape: [1, 50, 96], index: ":, 0"}
  - {name: last-time-step, shape: [2, 20, 64], index: ":, -1, :"}
  - {name: reverse-time, shape: [2, 20, 24], index: ":, ::-1"}
  - {name: rotary-odd-pairs, shape: [1, 4, 9, 64], index: "..., 1::2"}
  - {name: query-of-packed-heads, shape: [3, 1, 4, 9, 32], index: "0"}
  - {name: attention-mask, shape: [2, 33], index: ":, None, None, :"}
  - {name: audio-ring-buffer, shape: [1, 49, 40], index: ":, 1:, :"}
  - {name: right-stereo-channel, shape: [1, 3200], index: ":, 1::2"}
  - {name: batch-from-a-shape, shape: [4], index: "0", matrix: {dtype: [int32, int64]}}
  - {name: image-size-from-a-shape, shape: [4], index: "1:3", matrix: {dtype: [int64]}}

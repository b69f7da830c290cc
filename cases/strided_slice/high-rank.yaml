why: Rank 6 and above outgrows index arrays of 4, 5, 6 or 8 entries, and masks held in a byte.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &main [float32, int8, uint8, int16, int32, int64]
cases:
  - {name: rank-6, shape: [3, 2, 4, 3, 2, 5], index: "1:, ::-1, 1:3, ::2, :, 1:-1", spread: {dtype: *dtypes}}
  - {name: rank-6-shrunk-to-rank-3, shape: [3, 2, 4, 3, 2, 5], index: "1, :, -1, 1:, 0, ::-2", spread: {dtype: *main}}
  - {name: rank-6-empty, shape: [3, 2, 4, 3, 2, 5], index: ":, :, 3:1, :, :, 1:", spread: {dtype: [float32, int8]}}
  - {name: rank-6-long-rows, shape: [2, 1, 2, 1, 2, 300], index: "1:, :, :, :, ::-1, 3:294", spread: {dtype: [float32,
       int8]}}
  - {name: rank-6-large, shape: [2, 3, 2, 3, 2, 1000], index: "1:, 1:, :, 2:, :, -35:", dtype: int8}
  - {name: rank-6-offset, shape: [3, 2, 3, 2, 3, 5], begin: [1, 0, 1, 1, 0, 2], end: [2, 2, 1, 1, 2, 2],
       strides: [1, 1, 1, 1, 1, 1], offset: true}
  - {name: rank-6-new-axis, shape: [3, 2, 3, 2, 3, 5], index: "None, 1:, ..., None, :2, -2", spread: {dtype: [float32,
       int8]}}
  - {name: rank-7, shape: [3, 2, 2, 3, 2, 3, 4], index: ":2, :, ::-1, 1:, 1, ::2, 1:", spread: {dtype: *main}}
  - {name: rank-8, shape: [3, 2, 2, 3, 2, 2, 3, 4], index: "1:, ::-1, :, :2, :, 1, 1:, ::-2", spread: {dtype: *main}}
  - {name: rank-9, shape: [3, 2, 2, 2, 2, 2, 2, 3, 4], index: "1:, :, ::-1, :, 0, :, :, :2, 1:",
       spread: {dtype: [float32, int8]}}
  - {name: seventeen-entries, shape: [5, 7],
       index: "None, None, None, None, None, None, None, None, None, None, None, None, None, None, None, 1:, -2"}

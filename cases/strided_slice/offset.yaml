why: With `offset`, end is a distance from begin.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &places5 [r1a0, r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4]
  - &around [whole, cropped, whole, cropped, unit]
  - &modes [constant, constant, constant, constant, runtime]
shape: [17]
offset: true
spread: {dtype: *dtypes, embed: *places5, around: *around, index_mode: *modes}
cases:
  - {name: interior, begin: [3], end: [9], strides: [1]}
  - {name: shorter-than-begin, begin: [10], end: [7], strides: [1]}
  - {name: with-a-stride, begin: [2], end: [13], strides: [3]}
  - {name: negative-begin, begin: [-12], end: [9], strides: [1]}
  - {name: down, begin: [14], end: [-11], strides: [-1]}
  - {name: down-with-a-stride, begin: [-2], end: [-13], strides: [-2]}
  - {name: shrunk, begin: [6], end: [4], strides: [1], shrink_axis_mask: 1}
  - {name: zero, begin: [5], end: [0], strides: [1]}
  - name: on-every-axis
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1: {shape: [19], begin: [2], end: [16], strides: [1]}
        r2: {shape: [7, 11], begin: [2, 2], end: [4, 8], strides: [1, 1]}
        r3: {shape: [6, 5, 9], begin: [2, 1, 2], end: [4, 3, 6], strides: [1, 1, 1]}
        r4: {shape: [5, 4, 6, 7], begin: [1, 1, 2, 2], end: [3, 2, 4, 4], strides: [1, 1, 1, 1]}
        r5: {shape: [4, 6, 3, 5, 7], begin: [1, 2, 1, 1, 2], end: [2, 4, 2, 3, 4], strides: [1, 1, 1, 1, 1]}

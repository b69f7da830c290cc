why: A size of 0 gives an axis of length 0, begin may then equal the length, and the other axes keep their sizes. Empty
  inputs are legal.
op: slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2, int4]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &places5 [r1a0, r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4]
  - &pairs [r2a0, r3a0, r3a1, r4a0, r4a1, r4a2, r5a0, r5a1, r5a2, r5a3]
  - &around [whole, cropped, whole, cropped, unit]
  - &modes [constant, constant, constant, constant, runtime]
  - &widths [int32, int32, int32, int32, int64]
shape: [7]
spread: {dtype: *dtypes, embed: *places5, around: *around, index_mode: *modes, index_dtype: *widths}
cases:
  - {name: size-zero, begin: [3], size: [0]}
  - {name: size-zero-at-zero, begin: [0], size: [0]}
  - {name: size-zero-at-the-length, begin: [7], size: [0]}
  - {name: minus-one-at-the-length, begin: [7], size: [-1]}
  - {name: input, shape: [0], begin: [0], size: [0]}
  - {name: input-minus-one, shape: [0], begin: [0], size: [-1]}
  - {name: input-beside-a-cut, shape: [0, 6], begin: [0, 1], size: [0, 3], spread: {dtype: *dtypes, embed: *pairs,
       around: *around, index_mode: *modes, index_dtype: *widths}}
  - {name: beside-minus-one, shape: [6, 7], begin: [2, 3], size: [-1, 0], spread: {dtype: *dtypes, embed: *pairs,
       around: *around, index_mode: *modes, index_dtype: *widths}}
  - name: at-the-length-on-every-axis
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1: {shape: [19], begin: [19], size: [-1]}
        r2: {shape: [7, 11], begin: [7, 11], size: [-1, 0]}
        r3: {shape: [6, 5, 9], begin: [6, 5, 9], size: [-1, 0, -1]}
        r4: {shape: [5, 4, 6, 7], begin: [5, 4, 6, 7], size: [-1, 0, -1, 0]}
        r5: {shape: [4, 6, 3, 5, 7], begin: [4, 6, 3, 5, 7], size: [-1, 0, -1, 0, -1]}
  - name: empty-input
    spread: {}
    matrix:
      dtype: *main
      rank:
        r2: {shape: [7, 0], begin: [1, 0], size: [2, 0]}
        r3: {shape: [6, 5, 0], begin: [1, 1, 0], size: [2, 2, 0]}
        r4: {shape: [5, 4, 6, 0], begin: [1, 1, 1, 0], size: [2, 2, 2, 0]}
        r5: {shape: [4, 6, 3, 5, 0], begin: [1, 1, 1, 1, 0], size: [2, 2, 2, 2, 0]}

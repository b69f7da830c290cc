why: The output is the box that starts at begin and is size long on each axis. Size is a length, not an end.
op: slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2, int4]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &places [r1a0, r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4, r6a3]
  - &around [whole, cropped, whole, cropped, unit]
  - &modes [constant, constant, constant, constant, runtime]
  - &widths [int32, int32, int32, int32, int64]
shape: [19]
spread: {dtype: *dtypes, embed: *places, around: *around, index_mode: *modes, index_dtype: *widths}
cases:
  - {name: interior, begin: [3], size: [13]}
  - {name: size-below-begin, begin: [10], size: [7]}
  - {name: size-equal-to-begin, begin: [8], size: [8]}
  - {name: prefix, begin: [0], size: [12]}
  - {name: suffix, begin: [6], size: [13]}
  - {name: all-but-the-last, begin: [0], size: [18]}
  - {name: one-element, begin: [5], size: [1]}
  - {name: first-element, begin: [0], size: [1]}
  - {name: last-element, begin: [18], size: [1]}
  - name: interior-on-every-axis
    spread: {}
    matrix:
      dtype: *dtypes
      rank:
        r1: {shape: [19], begin: [2], size: [16]}
        r2: {shape: [7, 11], begin: [2, 1], size: [4, 8]}
        r3: {shape: [6, 5, 9], begin: [2, 1, 2], size: [3, 3, 6]}
        r4: {shape: [5, 4, 6, 7], begin: [1, 1, 2, 1], size: [3, 2, 3, 4]}
        r5: {shape: [4, 6, 3, 5, 7], begin: [1, 1, 1, 1, 2], size: [2, 3, 2, 3, 4]}
  - name: far-corner-on-every-axis
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1: {shape: [19], begin: [18], size: [1]}
        r2: {shape: [7, 11], begin: [6, 10], size: [1, 1]}
        r3: {shape: [6, 5, 9], begin: [5, 4, 8], size: [1, 1, 1]}
        r4: {shape: [5, 4, 6, 7], begin: [4, 3, 5, 6], size: [1, 1, 1, 1]}
        r5: {shape: [4, 6, 3, 5, 7], begin: [3, 5, 2, 4, 6], size: [1, 1, 1, 1, 1]}
  - name: one-element-on-every-axis
    spread: {dtype: *dtypes}
    matrix:
      rank:
        r1: {shape: [19], begin: [17], size: [1]}
        r2: {shape: [7, 11], begin: [5, 8], size: [1, 1]}
        r3: {shape: [6, 5, 9], begin: [4, 2, 7], size: [1, 1, 1]}
        r4: {shape: [5, 4, 6, 7], begin: [3, 1, 4, 4], size: [1, 1, 1, 1]}
        r5: {shape: [4, 6, 3, 5, 7], begin: [2, 3, 1, 2, 5], size: [1, 1, 1, 1, 1]}

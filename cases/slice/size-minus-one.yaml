why: A size of -1 takes the rest of its own axis, from begin on.
op: slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2, int4]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &places [r1a0, r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4, r6a3]
  - &places5 [r1a0, r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4]
  - &pairs [r2a0, r3a0, r3a1, r4a0, r4a1, r4a2, r5a0, r5a1, r5a2, r5a3]
  - &around [whole, cropped, whole, cropped, unit]
  - &modes [constant, constant, constant, constant, runtime]
  - &widths [int32, int32, int32, int32, int64]
shape: [19]
spread: {dtype: *dtypes, embed: *places, around: *around, index_mode: *modes, index_dtype: *widths}
cases:
  - {name: from-zero, shape: [13], begin: [0], size: [-1]}
  - {name: from-one, begin: [1], size: [-1]}
  - {name: interior, begin: [6], size: [-1]}
  - {name: past-the-middle, begin: [11], size: [-1]}
  - {name: last-element, begin: [18], size: [-1]}
  - {name: before-a-given-size, shape: [7, 9], begin: [2, 1], size: [-1, 5], spread: {dtype: *dtypes, embed: *pairs,
       around: *around, index_mode: *modes, index_dtype: *widths}}
  - {name: after-a-given-size, shape: [7, 9], begin: [1, 3], size: [4, -1], spread: {dtype: *dtypes, embed: *pairs,
       around: *around, index_mode: *modes, index_dtype: *widths}}
  - {name: on-two-axes, shape: [7, 9], begin: [2, 3], size: [-1, -1], spread: {dtype: *dtypes, embed: *pairs,
       around: *around, index_mode: *modes, index_dtype: *widths}}
  - {name: whole-axis-beside-a-cut, shape: [7, 9], begin: [0, 2], size: [-1, 6], spread: {dtype: *dtypes, embed: *pairs,
       around: *around, index_mode: *modes, index_dtype: *widths}}
  - {name: axis-of-one, shape: [1], begin: [0], size: [-1], spread: {dtype: *dtypes, embed: *places5, around: *around,
       index_mode: *modes, index_dtype: *widths}}
  - name: rest-on-every-axis
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1: {shape: [19], begin: [2], size: [-1]}
        r2: {shape: [7, 11], begin: [2, 1], size: [-1, -1]}
        r3: {shape: [6, 5, 9], begin: [2, 1, 2], size: [-1, -1, -1]}
        r4: {shape: [5, 4, 6, 7], begin: [2, 1, 2, 1], size: [-1, -1, -1, -1]}
        r5: {shape: [4, 6, 3, 5, 7], begin: [1, 1, 1, 1, 2], size: [-1, -1, -1, -1, -1]}
  - name: rest-or-given-on-every-axis
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1: {shape: [19], begin: [3], size: [-1]}
        r2: {shape: [7, 11], begin: [2, 1], size: [-1, 9]}
        r3: {shape: [6, 5, 9], begin: [2, 1, 2], size: [-1, 3, -1]}
        r4: {shape: [5, 4, 6, 7], begin: [2, 1, 2, 1], size: [-1, 2, -1, 5]}
        r5: {shape: [4, 6, 3, 5, 7], begin: [2, 1, 1, 1, 2], size: [-1, 4, 2, 3, -1]}
  - name: whole-on-every-axis
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1: {shape: [19], begin: [0], size: [-1]}
        r2: {shape: [7, 11], begin: [0, 0], size: [-1, -1]}
        r3: {shape: [6, 5, 9], begin: [0, 0, 0], size: [-1, -1, -1]}
        r4: {shape: [5, 4, 6, 7], begin: [0, 0, 0, 0], size: [-1, -1, -1, -1]}
        r5: {shape: [4, 6, 3, 5, 7], begin: [0, 0, 0, 0, 0], size: [-1, -1, -1, -1, -1]}

why: Begin and size may be int64, with the same meaning. Read as int32, every second entry would be 0 or -1.
op: slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2, int4]
  - &main [float32, int8, uint8, int16, int32, int64]
index_dtype: int64
cases:
  - name: window-on-every-axis
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1: {shape: [19], begin: [1], size: [16]}
        r2: {shape: [7, 11], begin: [1, 2], size: [-1, 8]}
        r3: {shape: [6, 5, 9], begin: [1, 2, 1], size: [3, 3, 6]}
        r4: {shape: [5, 4, 6, 7], begin: [1, 1, 1, 2], size: [3, 2, 3, -1]}
        r5: {shape: [4, 6, 3, 5, 7], begin: [1, 2, 1, 2, 1], size: [-1, -1, 1, 3, 4]}
  - name: rest-on-every-axis
    spread: {dtype: *dtypes}
    matrix:
      rank:
        r1: {shape: [19], begin: [2], size: [-1]}
        r2: {shape: [7, 11], begin: [2, 2], size: [-1, -1]}
        r3: {shape: [6, 5, 9], begin: [2, 2, 2], size: [-1, -1, -1]}
        r4: {shape: [5, 4, 6, 7], begin: [2, 2, 2, 2], size: [-1, -1, -1, -1]}
        r5: {shape: [4, 6, 3, 5, 7], begin: [2, 2, 1, 2, 2], size: [-1, -1, -1, -1, -1]}

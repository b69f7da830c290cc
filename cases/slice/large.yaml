why: Indices, pitches, row lengths and row counts pass 16 bits, and one offset passes the 24 bits that a float32 holds.
op: slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2, int4]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &first [r1a0, r2a0, r3a0, r4a0, r5a0]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
  - &last-two [r2a0, r3a1, r4a2, r5a3]
  - &modes [constant, constant, constant, constant, runtime]
  - &widths [int32, int32, int32, int32, int64]
around: unit
spread: {dtype: *dtypes, embed: *last, index_mode: *modes, index_dtype: *widths}
cases:
  - {name: long-run, shape: [65700], begin: [70], size: [65620]}
  - {name: far-window-in-long-rows, shape: [2, 65700], begin: [0, 65600], size: [2, -1], spread: {dtype: *dtypes,
       embed: *last-two, index_mode: *modes, index_dtype: *widths}}
  - {name: many-rows, shape: [65600, 2], begin: [3, 1], size: [65590, 1], spread: {dtype: *dtypes, embed: *last-two,
       index_mode: *modes, index_dtype: *widths}}
  - {name: far-window, shape: [65700], begin: [65540], size: [110], spread: {dtype: *main, embed: *first}}
  - {name: far-window-to-the-end, shape: [65700], begin: [65601], size: [-1], spread: {dtype: *main, embed: *last}}
  - {name: long-rest, shape: [65600], begin: [9], size: [-1], spread: {dtype: *main, embed: *ranks}}
  - {name: run-of-65536, shape: [65539], begin: [1], size: [65536], spread: {dtype: [int8]}}
  - {name: past-a-megabyte, shape: [1, 75, 75, 48], begin: [0, 72, 70, 3], size: [1, 3, 5, 37], spread: {}}
  - {name: begin-past-24-bits, shape: [16777280], begin: [16777217], size: [41], dtype: int8, spread: {}}
  - {name: rest-past-24-bits-of-an-empty-input, shape: [0, 16777259], begin: [0, 16777217], size: [0, -1],
       spread: {dtype: *dtypes, embed: *last-two}}
  - name: short-axes
    spread: {dtype: [float32, int8]}
    matrix:
      rank:
        r2: {shape: [270, 263], begin: [1, 2], size: [269, 260]}
        r3: {shape: [43, 41, 42], begin: [1, 0, 1], size: [42, 40, 41]}
        r4: {shape: [2, 61, 59, 19], begin: [1, 0, 1, 0], size: [1, 61, 58, 19]}
        r5: {shape: [9, 8, 10, 11, 12], begin: [1, 0, 0, 1, 1], size: [8, 8, 10, 10, 11]}

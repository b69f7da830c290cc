why: Vector loops copy a row in blocks of 2 to 128 elements or bytes, and then a tail. Rows are just under, at and just
  over each width.
op: slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2, int4]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &common [float32, int8, uint8, int16, int32, int64, bool, float16, string]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &last-two [r2a0, r3a1, r4a2, r5a3]
  - &modes [constant, constant, constant, constant, runtime]
  - &widths [int32, int32, int32, int32, int64]
around: thin
spread: {dtype: *dtypes, embed: *last, index_mode: *modes, index_dtype: *widths}
cases:
  - {name: run-of-2, shape: [5], begin: [1], size: [2], spread: {dtype: *common, embed: *last, index_mode: *modes,
       index_dtype: *widths}}
  - {name: run-of-3, shape: [7], begin: [2], size: [3], spread: {dtype: *common, embed: *last, index_mode: *modes,
       index_dtype: *widths}}
  - {name: run-of-4, shape: [9], begin: [3], size: [4]}
  - {name: run-of-7, shape: [10], begin: [1], size: [7], spread: {dtype: *common, embed: *last, index_mode: *modes,
       index_dtype: *widths}}
  - {name: run-of-8, shape: [12], begin: [2], size: [8]}
  - {name: run-of-12, shape: [17], begin: [3], size: [12], spread: {dtype: *common, embed: *last, index_mode: *modes,
       index_dtype: *widths}}
  - {name: run-of-15, shape: [18], begin: [1], size: [15], spread: {dtype: *common, embed: *last, index_mode: *modes,
       index_dtype: *widths}}
  - {name: run-of-16, shape: [20], begin: [2], size: [16]}
  - {name: run-of-17, shape: [22], begin: [3], size: [17]}
  - {name: run-of-24, shape: [27], begin: [1], size: [24], spread: {dtype: *common, embed: *last, index_mode: *modes,
       index_dtype: *widths}}
  - {name: run-of-32, shape: [36], begin: [2], size: [32]}
  - {name: run-of-33, shape: [38], begin: [3], size: [33]}
  - {name: run-of-64, shape: [67], begin: [1], size: [64]}
  - {name: run-of-65, shape: [69], begin: [2], size: [65]}
  - {name: run-of-127, shape: [132], begin: [3], size: [127]}
  - {name: run-of-128, shape: [131], begin: [1], size: [128]}
  - {name: run-of-130, shape: [134], begin: [2], size: [130]}
  - {name: main-types-71, shape: [75], begin: [3], size: [71], matrix: {dtype: *main, embed: *last}, spread: {}}
  - {name: main-types-96, shape: [100], begin: [3], size: [96], matrix: {dtype: *main, embed: *last}, spread: {}}
  - {name: fused-run, shape: [9, 11], begin: [1, 0], size: [7, 11], spread: {dtype: *dtypes, embed: *last-two,
       index_mode: *modes, index_dtype: *widths}}

why: Lengths, indices and row counts pass 127, 255 and the sizes of common tiles and scratch buffers.
op: slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2, int4]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &pairs [r2a0, r3a0, r3a1, r4a0, r4a1, r4a2, r5a0, r5a1, r5a2, r5a3]
  - &triples [r3a0, r4a0, r4a1, r5a0, r5a1, r5a2]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &modes [constant, constant, constant, constant, runtime]
  - &widths [int32, int32, int32, int32, int64]
around: thin
spread: {dtype: *dtypes, embed: *last, index_mode: *modes, index_dtype: *widths}
cases:
  - {name: begin-past-8-bits, shape: [300], begin: [261], size: [29]}
  - {name: end-past-8-bits, shape: [300], begin: [200], size: [90]}
  - {name: run-of-255, shape: [259], begin: [3], size: [255]}
  - {name: run-of-256, shape: [259], begin: [2], size: [256]}
  - {name: run-past-8-bits, shape: [300], begin: [3], size: [291]}
  - {name: minus-one-past-8-bits, shape: [300], begin: [7], size: [-1]}
  - {name: outer-begin-past-8-bits, shape: [300, 7], begin: [270, 1], size: [5, 5], spread: {dtype: *dtypes,
       embed: *pairs, index_mode: *modes, index_dtype: *widths}}
  - {name: rows-past-8-bits, shape: [263, 3], begin: [2, 1], size: [260, 2], spread: {dtype: *dtypes, embed: *pairs,
       index_mode: *modes, index_dtype: *widths}}
  - {name: outer-product-past-8-bits, shape: [18, 19, 3], begin: [1, 1, 1], size: [17, 18, 2], around: unit,
       spread: {dtype: *dtypes, embed: *triples, index_mode: *modes, index_dtype: *widths}}
  - {name: run-of-4096, shape: [4099], begin: [2], size: [4096], around: unit}
  - {name: run-past-4096, shape: [4200], begin: [5], size: [4185], around: unit}
  - {name: main-types, shape: [560], begin: [270], size: [285], matrix: {dtype: *main, embed: *last}, spread: {}}

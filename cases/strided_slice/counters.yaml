why: Lengths, indices, strides and row counts pass 127, 255 and the sizes of common tiles and scratch buffers.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &pairs [r2a0, r3a0, r3a1, r4a0, r4a1, r4a2, r5a0, r5a1, r5a2, r5a3]
  - &triples [r3a0, r4a0, r4a1, r5a0, r5a1, r5a2]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &last-two [r2a0, r3a1, r4a2, r5a3]
  - &modes [constant, constant, constant, constant, runtime]
around: thin
spread: {dtype: *dtypes, embed: *last, index_mode: *modes}
cases:
  - {name: begin-past-8-bits, shape: [300], index: "261:290"}
  - {name: negative-indices-past-8-bits, shape: [300], index: "-290:-262"}
  - {name: run-of-256, shape: [259], index: "2:258"}
  - {name: run-past-8-bits, shape: [300], index: "3:294"}
  - {name: reverse-past-8-bits, shape: [300], index: "295:2:-1"}
  - {name: strided-count-past-8-bits, shape: [600], index: "1::2"}
  - {name: stride-past-7-bits, shape: [700], index: "3::131"}
  - {name: stride-past-8-bits-down, shape: [800], index: "::-259"}
  - {name: shrink-past-8-bits, shape: [300, 7], index: "270, 1:", spread: {dtype: *dtypes, embed: *last-two,
       index_mode: *modes}}
  - {name: rows-past-8-bits, shape: [263, 3], index: "2:, 1:", spread: {dtype: *dtypes, embed: *pairs,
       index_mode: *modes}}
  - {name: outer-product-past-8-bits, shape: [18, 19, 3], index: "1:, 1:, 1:", around: unit, spread: {dtype: *dtypes,
       embed: *triples, index_mode: *modes}}
  - {name: run-of-4096, shape: [4099], index: "2:4098", around: unit}
  - {name: run-past-4096, shape: [4200], index: "5:4190", around: unit}
  - {name: main-types, shape: [560], index: "270:555", matrix: {dtype: *main, embed: *last}, spread: {}}

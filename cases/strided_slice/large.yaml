why: Indices, strides, pitches, row lengths and row counts pass 16 bits.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &first [r1a0, r2a0, r3a0, r4a0, r5a0]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
  - &last-two [r2a0, r3a1, r4a2, r5a3]
  - &modes [constant, constant, constant, constant, runtime]
around: unit
spread: {dtype: *dtypes, embed: *ranks, index_mode: *modes}
cases:
  - {name: long-run, shape: [65700], index: "70:65690", spread: {dtype: *dtypes, embed: *last, index_mode: *modes}}
  - {name: far-begin-and-long-stride-down, shape: [65700], index: "65690::-65600"}
  - {name: far-window-in-long-rows, shape: [2, 65700], index: ":, 65600:-30", spread: {dtype: *dtypes, embed: *last-two,
       index_mode: *modes}}
  - {name: many-rows, shape: [65600, 2], index: "3:, 1:", spread: {dtype: *dtypes, embed: *last-two,
       index_mode: *modes}}
  - {name: far-window, shape: [65700], index: "65540:65650:2", spread: {dtype: *main, embed: *last}}
  - {name: far-negative-indices, shape: [65700], index: "-65650:-65560", spread: {dtype: *main, embed: *first}}
  - {name: far-shrink, shape: [65700], index: "65601", spread: {dtype: *main, embed: *ranks}}
  - {name: long-stride, shape: [65700], index: "7::65537", spread: {dtype: *main, embed: *last}}
  - {name: past-a-megabyte, shape: [1, 75, 75, 48], index: ":, 1::36, ::-37, 3:40", spread: {}}
  - {name: long-reverse, shape: [65600], index: "::-1", spread: {dtype: *main, embed: *last}}
  - {name: run-of-65536, shape: [65539], index: "1:65537", spread: {dtype: [int8]}}
  - name: short-axes
    spread: {dtype: [float32, int8]}
    matrix:
      rank:
        r2: {shape: [270, 263], index: "1:, 2:"}
        r3: {shape: [43, 41, 42], index: "1:, ::-1, 1:"}
        r4: {shape: [2, 61, 59, 19], index: "1:, :, 1:, :"}
        r5: {shape: [9, 8, 10, 11, 12], index: "1:, :, ::-1, 1:, 1:"}

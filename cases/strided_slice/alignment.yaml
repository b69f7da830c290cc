why: A wide load or store needs the start, the length and the pitch of the rows all aligned. Each is unaligned in turn.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &common [float32, int8, uint8, int16, int32, int64, bool, float16, string]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &modes [constant, constant, constant, constant, runtime]
around: thin
spread: {dtype: *dtypes, embed: *last, index_mode: *modes}
cases:
  - {name: all-aligned, shape: [192], index: "64:128"}
  - {name: begin-unaligned, shape: [128], index: "1:65"}
  - {name: length-unaligned, shape: [192], index: "64:131"}
  - {name: pitch-unaligned, shape: [131], index: "64:128"}
  - {name: only-the-pitch-aligned, shape: [128], index: "3:70"}
  - {name: begin-half-a-word, shape: [40], index: "2:34", spread: {dtype: *common, embed: *last, index_mode: *modes}}
  - {name: begin-4, shape: [48], index: "4:36", spread: {dtype: *common, embed: *last, index_mode: *modes}}
  - {name: begin-8, shape: [64], index: "8:56", spread: {dtype: *common, embed: *last, index_mode: *modes}}
  - {name: from-zero-pitch-unaligned, shape: [67], index: "0:64"}
  - {name: ends-at-the-last-byte, shape: [77], index: "13:77"}

why: A wide load or store needs the start, the length and the pitch of the rows all aligned. Each is unaligned in turn.
op: slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2, int4]
  - &common [float32, int8, uint8, int16, int32, int64, bool, float16, string]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &modes [constant, constant, constant, constant, runtime]
  - &widths [int32, int32, int32, int32, int64]
around: thin
spread: {dtype: *dtypes, embed: *last, index_mode: *modes, index_dtype: *widths}
cases:
  - {name: all-aligned, shape: [192], begin: [64], size: [64]}
  - {name: begin-unaligned, shape: [128], begin: [1], size: [64]}
  - {name: length-unaligned, shape: [192], begin: [64], size: [67]}
  - {name: pitch-unaligned, shape: [131], begin: [64], size: [64]}
  - {name: only-the-pitch-aligned, shape: [128], begin: [3], size: [67]}
  - {name: begin-half-a-word, shape: [40], begin: [2], size: [32], spread: {dtype: *common, embed: *last,
       index_mode: *modes, index_dtype: *widths}}
  - {name: begin-4, shape: [48], begin: [4], size: [32], spread: {dtype: *common, embed: *last, index_mode: *modes,
       index_dtype: *widths}}
  - {name: begin-8, shape: [64], begin: [8], size: [48], spread: {dtype: *common, embed: *last, index_mode: *modes,
       index_dtype: *widths}}
  - {name: from-zero-pitch-unaligned, shape: [67], begin: [0], size: [64]}
  - {name: ends-at-the-last-byte, shape: [77], begin: [13], size: [64]}
  # Two int4 elements share a byte, so a row may start and end on either half.
  - name: nibbles
    dtype: int4
    matrix: {shape: [[14], [15]], begin: [[2], [3]], size: [[8], [9]], embed: *last}
    spread: {}

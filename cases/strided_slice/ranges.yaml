why: With stride 1, an axis keeps the indices from begin up to, but not including, end.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &places [r1a0, r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4, r6a3]
  - &around [whole, cropped, whole, cropped, unit]
  - &modes [constant, constant, constant, constant, runtime]
shape: [17]
spread: {dtype: *dtypes, embed: *places, around: *around, index_mode: *modes}
cases:
  - {name: interior, index: "3:14"}
  - {name: prefix, index: "0:11"}
  - {name: suffix, index: "6:17"}
  - {name: all-but-the-last, index: "0:16"}
  - {name: one-element, index: "5:6"}
  - name: interior-on-every-axis
    spread: {}
    matrix:
      dtype: *dtypes
      rank:
        r1: {shape: [19], index: "1:18"}
        r2: {shape: [7, 11], index: "1:6, 2:10"}
        r3: {shape: [6, 5, 9], index: "1:5, 1:4, 1:8"}
        r4: {shape: [5, 4, 6, 7], index: "1:4, 1:3, 1:5, 2:6"}
        r5: {shape: [4, 6, 3, 5, 7], index: "1:3, 2:5, 1:3, 1:4, 1:6"}

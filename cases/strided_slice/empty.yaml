why: A range that holds no index gives an axis of length 0, and the other axes keep their lengths. Empty inputs are
  legal.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &places5 [r1a0, r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4]
  - &pairs [r2a0, r3a0, r3a1, r4a0, r4a1, r4a2, r5a0, r5a1, r5a2, r5a3]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
  - &around [whole, cropped, whole, cropped, unit]
  - &modes [constant, constant, constant, constant, runtime]
shape: [7]
spread: {dtype: *dtypes, embed: *places5, around: *around, index_mode: *modes}
cases:
  - {name: begin-equals-end, index: "3:3"}
  - {name: zero-to-zero, index: "0:0"}
  - {name: end-zero, index: "2:0"}
  - {name: backwards, index: "5:2"}
  - {name: backwards-by-less-than-the-stride, index: "4:3:3"}
  - {name: equal-with-a-stride, index: "2:2:2"}
  - {name: begin-at-the-length, index: "7:"}
  - {name: begin-past-the-length, index: "9:12"}
  - {name: end-below-the-axis, index: ":-9"}
  - {name: down-backwards, index: "1:5:-1"}
  - {name: down-to-past-the-axis, index: "5:9:-1"}
  - {name: down-equal, index: "4:4:-2"}
  - {name: down-to-minus-one, index: "5:-1:-1"}
  - {name: down-from-below-the-axis, index: "-9::-1"}
  - {name: max-to-min, index: "2147483647:-2147483648"}
  - {name: input, shape: [0], index: ":"}
  - {name: input-reversed, shape: [0], index: "::-1"}
  - {name: input-with-bounds, shape: [0], index: "1:5:2"}
  - {name: input-beside-a-cut, shape: [0, 6], index: ":, 1:4", spread: &on-pairs {dtype: *dtypes, embed: *pairs,
       around: *around, index_mode: *modes}}
  - {name: beside-a-shrink, shape: [6, 7], index: "2, 4:1", spread: *on-pairs}
  - {name: main-types, index: "-2:1", matrix: {dtype: *main, embed: *ranks}, spread: {}}

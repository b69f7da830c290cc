why: A negative begin or end counts from the end of its own axis, and -1 is an index like any other.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &places [r1a0, r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4, r6a3]
  - &around [whole, cropped, whole, cropped, unit]
  - &modes [constant, constant, constant, constant, runtime]
shape: [17]
spread: {dtype: *dtypes, embed: *places, around: *around, index_mode: *modes}
cases:
  - {name: begin, index: "-13:15"}
  - {name: end, index: "2:-4"}
  - {name: end-minus-one, index: "1:-1"}
  - {name: begin-minus-one, index: "-1:17"}
  - {name: begin-minus-length, index: "-17:9"}
  - {name: both-with-a-stride, index: "-15:-2:2"}
  - name: wrapped-on-every-axis
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1: {shape: [19], index: "-18:-1"}
        r2: {shape: [7, 11], index: "-6:-1, -10:-2"}
        r3: {shape: [6, 5, 9], index: "-5:-1, -4:-1, -8:-1"}
        r4: {shape: [5, 4, 6, 7], index: "-4:-1, -3:-1, -5:-1, -6:-2"}
        r5: {shape: [4, 6, 3, 5, 7], index: "-3:-1, -5:-2, -3:-1, -4:-1, -6:-1"}

why: After wrapping once, begin and end are clamped, to 0..length going up and to -1..length-1 going down. The stride
  counts from the clamped begin.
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
  - {name: end-one-past, index: "4:18"}
  - {name: end-far-past, index: "3:100:2"}
  - {name: begin-one-below, index: "-18:12"}
  - {name: begin-far-below, index: "-100:12"}
  - {name: begin-below-with-a-stride, index: "-19:17:3"}
  - {name: down-from-the-length, index: "17:3:-1"}
  - {name: down-from-far-past, index: "41:0:-3"}
  - {name: down-to-minus-length, index: "12:-17:-1"}
  - {name: down-to-one-below, index: "12:-18:-1"}
  - {name: down-to-far-below, index: "14:-100:-2"}
  - name: clamped-up-on-every-axis
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1: {shape: [19], index: "-20:21:2"}
        r2: {shape: [7, 11], index: "-8:9:2, -13:14:2"}
        r3: {shape: [6, 5, 9], index: "-7:8:2, -7:8:2, -12:13:2"}
        r4: {shape: [5, 4, 6, 7], index: "-6:7:2, -6:7:2, -9:10:2, -11:12:2"}
        r5: {shape: [4, 6, 3, 5, 7], index: "-5:6:2, -8:9:2, -6:7:2, -9:10:2, -12:13:2"}
  - name: clamped-down-on-every-axis
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1: {shape: [19], index: "19:-20:-2"}
        r2: {shape: [7, 11], index: "7:-8:-2, 14:-13:-2"}
        r3: {shape: [6, 5, 9], index: "6:-7:-2, 8:-7:-2, 9:-12:-2"}
        r4: {shape: [5, 4, 6, 7], index: "5:-6:-2, 7:-6:-2, 6:-9:-2, 10:-11:-2"}
        r5: {shape: [4, 6, 3, 5, 7], index: "4:-5:-2, 9:-8:-2, 3:-6:-2, 8:-9:-2, 7:-12:-2"}

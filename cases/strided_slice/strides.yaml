why: The output length is the range divided by the stride, rounded up, and steps count from begin.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &places [r1a0, r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4, r6a3]
  - &around [whole, cropped, whole, cropped, unit]
  - &modes [constant, constant, constant, constant, runtime]
shape: [25]
spread: {dtype: *dtypes, embed: *places, around: *around, index_mode: *modes}
cases:
  - {name: two-divides, index: "2:22:2"}
  - {name: two-leaves-one, index: "1:24:2"}
  - {name: two-over-the-whole-axis, index: "0:25:2"}
  - {name: three-divides, index: "1:25:3"}
  - {name: three-leaves-one, index: "2:24:3"}
  - {name: three-leaves-two, index: "0:23:3"}
  - {name: four, index: "3:25:4"}
  - {name: eight, index: "0:25:8"}
  - {name: longer-than-the-range, index: "4:9:7"}
  - {name: equal-to-the-length, index: "0:25:25"}
  - {name: first-and-last, index: "0:25:24"}
  # Multiplying by a rounded reciprocal gets these exact quotients wrong.
  - {name: seven-divides, index: "1:22:7"}
  - {name: forty-one-divides, shape: [84], index: "1:83:41", around: thin}
  - name: strided-on-every-axis
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1: {shape: [19], index: "1:19:3"}
        r2: {shape: [7, 11], index: "1:7:3, 1:11:2"}
        r3: {shape: [6, 5, 9], index: "1:6:3, 1:5:2, 1:9:3"}
        r4: {shape: [5, 4, 6, 7], index: "1:5:2, 0:4:2, 1:6:3, 1:7:2"}
        r5: {shape: [4, 6, 3, 5, 7], index: "0:4:2, 1:6:2, 0:3:2, 1:5:2, 1:7:3"}

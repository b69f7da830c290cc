why: A negative stride starts at begin and walks down to just above end. Only a mask or a clamped end reaches element 0.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &places [r1a0, r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4, r6a3]
  - &around [whole, cropped, whole, cropped, unit]
  - &modes [constant, constant, constant, constant, runtime]
shape: [19]
spread: {dtype: *dtypes, embed: *places, around: *around, index_mode: *modes}
cases:
  - {name: whole-axis, index: "::-1"}
  - {name: whole-even-axis, shape: [14], index: "::-1"}
  - {name: interior, index: "15:2:-1"}
  - {name: stops-above-zero, index: "13:0:-1"}
  - {name: down-to-zero, index: "12::-1"}
  - {name: from-the-last, index: ":4:-1"}
  - {name: negative-bounds, index: "-2:-15:-1"}
  - {name: from-minus-one, index: "-1:3:-1"}
  - {name: only-element-zero, index: "0::-1"}
  - {name: two-lands-on-zero, index: "::-2"}
  - {name: two-misses-zero, shape: [20], index: "::-2"}
  - {name: three-divides, index: "17:2:-3"}
  - {name: three-leaves-one, index: "18:2:-3"}
  - {name: four-leaves-three, index: "17:2:-4"}
  - {name: longer-than-the-range, index: "9:5:-7"}
  - name: reversed-on-every-axis
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1: {shape: [19], index: "::-1"}
        r2: {shape: [7, 11], index: "::-1, ::-1"}
        r3: {shape: [6, 5, 9], index: "::-1, ::-1, ::-1"}
        r4: {shape: [5, 4, 6, 7], index: "::-1, ::-1, ::-1, ::-1"}
        r5: {shape: [4, 6, 3, 5, 7], index: "::-1, ::-1, ::-1, ::-1, ::-1"}
  - name: down-on-every-axis
    spread: {}
    matrix:
      dtype: *dtypes
      rank:
        r1: {shape: [19], index: "17:0:-2"}
        r2: {shape: [7, 11], index: "5:0:-2, 9:0:-1"}
        r3: {shape: [6, 5, 9], index: "4:0:-2, 3:0:-1, 7:0:-2"}
        r4: {shape: [5, 4, 6, 7], index: "3:0:-1, 3:0:-1, 4:0:-2, 5:0:-1"}
        r5: {shape: [4, 6, 3, 5, 7], index: "3:0:-1, 4:0:-1, 2:0:-1, 3:0:-1, 5:0:-2"}
  - name: alternating-on-every-axis
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1: {shape: [19], index: "-2::-1"}
        r2: {shape: [7, 11], index: "-2::-1, 1::2"}
        r3: {shape: [6, 5, 9], index: "-2::-1, 1::2, -2::-1"}
        r4: {shape: [5, 4, 6, 7], index: "-2::-1, 1::2, -2::-1, 1::2"}
        r5: {shape: [4, 6, 3, 5, 7], index: "-2::-1, 1::2, -2::-1, 1::2, -2::-1"}

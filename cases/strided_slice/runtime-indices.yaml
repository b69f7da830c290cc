why: Begin, end and strides arrive as inputs, so the kernel must read them, and size its output, at each invocation.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &main [float32, int8, uint8, int16, int32, int64]
index_mode: runtime
cases:
  - name: mixed-on-every-axis
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1: {shape: [19], index: "-18:-1"}
        r2: {shape: [7, 11], index: "-6:-1, 2:11"}
        r3: {shape: [6, 5, 9], index: "1:6:2, 1:5:2, -8:-1"}
        r4: {shape: [5, 4, 6, 7], index: "3:0:-1, 2:0:-1, 2:6, 1:7:2"}
        r5: {shape: [4, 6, 3, 5, 7], index: "2:4, -5:-1, 1:0:-1, 2:5, -6:-1"}
  - name: masked-on-every-axis
    spread: {dtype: *dtypes}
    matrix:
      rank:
        r1: {shape: [19], index: "-12::2"}
        r2: {shape: [7, 11], index: "1, :-2"}
        r3: {shape: [6, 5, 9], index: ":-2, :-2, 2:"}
        r4: {shape: [5, 4, 6, 7], index: "2:, 2:, 2:, 1"}
        r5: {shape: [4, 6, 3, 5, 7], index: "1, 1, 2:, 2:, 2:"}

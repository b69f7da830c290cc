why: Vector loops copy a row in blocks of 2 to 128 elements or bytes, and then a tail. Rows are just under, at and just
  over each width, for each stride that has its own loop.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &common [float32, int8, uint8, int16, int32, int64, bool, float16, string]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &modes [constant, constant, constant, constant, runtime]
around: thin
spread: {dtype: *dtypes, embed: *last, index_mode: *modes}
cases:
  - {name: run-of-3, shape: [7], index: "2:5", spread: {dtype: *common, embed: *last, index_mode: *modes}}
  - {name: run-of-4, shape: [9], index: "3:7"}
  - {name: run-of-7, shape: [11], index: "2:9", spread: {dtype: *common, embed: *last, index_mode: *modes}}
  - {name: run-of-8, shape: [13], index: "3:11"}
  - {name: run-of-16, shape: [21], index: "3:19"}
  - {name: run-of-17, shape: [20], index: "1:18"}
  - {name: run-of-32, shape: [37], index: "3:35"}
  - {name: run-of-33, shape: [36], index: "1:34"}
  - {name: run-of-64, shape: [69], index: "3:67"}
  - {name: run-of-65, shape: [68], index: "1:66"}
  - {name: run-of-127, shape: [131], index: "2:129"}
  - {name: run-of-128, shape: [133], index: "3:131"}
  - {name: run-of-130, shape: [133], index: "1:131", spread: {dtype: *common, embed: *last, index_mode: *modes}}
  - {name: reverse-4, shape: [7], index: "5:1:-1"}
  - {name: reverse-8, shape: [11], index: "9:1:-1"}
  - {name: reverse-16, shape: [19], index: "17:1:-1"}
  - {name: reverse-33, shape: [36], index: "34:1:-1"}
  - {name: reverse-64, shape: [67], index: "65:1:-1"}
  - {name: reverse-127, shape: [130], index: "128:1:-1"}
  - {name: stride-2-takes-8, shape: [17], index: "1::2", spread: {dtype: *common, embed: *last, index_mode: *modes}}
  - {name: stride-2-takes-16, shape: [33], index: "1::2", spread: {dtype: *common, embed: *last, index_mode: *modes}}
  - {name: stride-2-takes-33, shape: [66], index: "1::2"}
  - {name: stride-2-takes-64, shape: [129], index: "1::2"}
  - {name: stride-2-takes-127, shape: [254], index: "1::2"}
  - {name: stride-3-takes-16, shape: [49], index: "2::3", spread: {dtype: *common, embed: *last, index_mode: *modes}}
  - {name: stride-3-takes-67, shape: [201], index: "2::3"}
  - {name: stride-4-takes-32, shape: [129], index: "1::4", spread: {dtype: *common, embed: *last, index_mode: *modes}}
  - {name: stride-4-takes-67, shape: [268], index: "1::4"}
  - {name: stride-minus-2-takes-67, shape: [134], index: "::-2"}
  - {name: main-types-run, shape: [75], index: "3:74", matrix: {dtype: *main, embed: *last}, spread: {}}
  - {name: main-types-reverse, shape: [73], index: "71:0:-1", matrix: {dtype: *main, embed: *last}, spread: {}}
  - {name: main-types-stride-2, shape: [143], index: "1::2", matrix: {dtype: *main, embed: *last}, spread: {}}

why: Converters write INT32_MAX and INT32_MIN for "to the end". Sums, products and narrower copies of such values must
  not wrap.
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
  - {name: end-int32-max, index: "3:2147483647"}
  - {name: end-int32-max-with-a-stride, index: "0:2147483647:3"}
  - {name: begin-int32-min, index: "-2147483648:12"}
  - {name: down-from-max-to-min, index: "2147483647:-2147483648:-1"}
  - {name: down-to-min-with-a-stride, index: "15:-2147483647:-2"}
  - {name: stride-int32-max, index: "2:15:2147483647"}
  - {name: stride-minus-int32-max, index: "14:1:-2147483647"}
  # Cut to 8 or 16 bits, these become small indices and strides, or 0.
  - {name: bounds-past-16-bits, index: "-65540:65541"}
  - {name: bounds-past-16-bits-down, index: "65539:-65539:-1"}
  - {name: stride-past-16-bits, index: "3:16:65538"}
  - {name: stride-two-to-the-30, index: "1:17:1073741824"}
  - {name: stride-past-16-bits-down, index: "15:0:-65537"}

why: Elements are copied bit for bit. NaN payloads, signalling NaNs, signed zeros, subnormals and integer extremes do
  not survive a trip through another type or a floating-point register.
op: split_v
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &last-two [r2a0, r3a1, r4a2, r5a3]
  - &data
    float32: {dtype: float32, values: [2, 0, -0.0, inf, -inf, nan, bits(0xffc00000), bits(0x7f800001), bits(0xffbfffff),
      bits(0x7fe00001), bits(0xffffffff), bits(0x1), bits(0x80000001), bits(0x7fffff), bits(0x800000), bits(0x7f7fffff),
      bits(0xff7fffff), bits(0x3f800001), bits(0x3f7fffff), 65520, 1e-8, 2]}
    int8: {dtype: int8, values: [2, -128, 127, 0, -127, 126, -1, 1, -3, -86, 85, -91, 64, -64, 10, 13, 32, -128, 127, 0,
      -127, 2]}
    uint8: {dtype: uint8, values: [2, 0, 255, 1, 254, 128, 127, 131, 85, 170, 165, 64, 10, 13, 32, 126, 129, 0, 255, 1,
      254, 2]}
    int16: {dtype: int16, values: [2, -32768, 32767, 0, -32767, 32766, -1, 1, 255, 256, -256, 128, -129, 2049, 32640,
      31745, -21846, 21845, 127, -32768, 32767, 2]}
    int32: {dtype: int32, values: [2, -2147483648, 2147483647, 0, -2147483647, 2147483646, -1, 1, 16777217, -16777217,
      65536, 32768, -32769, 2139095041, 2143289344, 256, 65535, -8388607, 255, 128, -2147483648, 2]}
    int64: {dtype: int64, values: [2, -9223372036854775808, 9223372036854775807, 0, -9223372036854775807,
      9223372036854775806, -1, 1, 9007199254740993, -9007199254740993, 4294967296, 2147483648, 4294967295, -2147483649,
      -4294967296, 9218868437227405313, 9187343246269874177, 16777217, 4294967297, 65536, -9223372036854775808, 2]}
shape: [22]
around: unit
cases:
  - {name: extremes, axis: 0, size_splits: [5, 17], matrix: {data: *data, embed: *last}}
  - {name: extremes-interleaved, shape: [11, 2], axis: 1, size_splits: [1, 1], matrix: {data: *data},
       spread: {embed: *last-two}}
  # A kernel that skips zeros, or whole blocks of them, leaves these unwritten.
  - {name: zeros, axis: 0, size_splits: [5, 17], values: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
       0], spread: {dtype: *dtypes, embed: *last}}

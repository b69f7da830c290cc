why: Elements are copied bit for bit. NaN payloads, signalling NaNs, signed zeros, subnormals and integer extremes do
  not survive a trip through another type or a floating-point register.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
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
    bool: {dtype: bool, values: [1, 1, 0, 0, 1, 1, 1, 0, 1, 0, 0, 0, 0, 1, 1, 0, 1, 1, 0, 1, 0, 1]}
    float16: {dtype: float16, values: [2, 0, -0.0, inf, -inf, nan, bits(0xfe00), bits(0x7c01), bits(0xfdff),
      bits(0x7f01), bits(0xffff), bits(0x1), bits(0x8001), bits(0x3ff), bits(0x400), bits(0x7bff), bits(0xfbff),
      bits(0x3c01), bits(0x3bff), 0, -0.0, 2]}
    bfloat16: {dtype: bfloat16, values: [2, 0, -0.0, inf, -inf, nan, bits(0xffc0), bits(0x7f81), bits(0xffbf),
      bits(0x7fe1), bits(0xffff), bits(0x1), bits(0x8001), bits(0x7f), bits(0x80), bits(0x7f7f), bits(0xff7f),
      bits(0x3f81), bits(0x3f7f), 0, -0.0, 2]}
    float64: {dtype: float64, values: [2, 0, -0.0, inf, -inf, nan, bits(0xfff8000000000000), bits(0x7ff0000000000001),
      bits(0xfff7ffffffffffff), bits(0x7ffc000000000001), bits(0xffffffffffffffff), bits(0x1), bits(0x8000000000000001),
      bits(0xfffffffffffff), bits(0x10000000000000), bits(0x7fefffffffffffff), bits(0xffefffffffffffff),
      bits(0x3ff0000000000001), bits(0x3fefffffffffffff), 1e39, 1e-46, 2]}
    uint16: {dtype: uint16, values: [2, 0, 65535, 1, 65534, 32768, 32767, 255, 256, 128, 2049, 32640, 31745, 43690,
      21845, 65280, 32769, 127, 0, 65535, 1, 2]}
    uint32: {dtype: uint32, values: [2, 0, 4294967295, 1, 4294967294, 2147483648, 2147483647, 16777217, 65536, 32768,
      2139095041, 2143289344, 4286578689, 256, 65535, 2147483649, 255, 128, 0, 4294967295, 1, 2]}
    uint64: {dtype: uint64, values: [2, 0, 18446744073709551615, 1, 18446744073709551614, 9223372036854775808,
      9223372036854775807, 9007199254740993, 4294967296, 2147483648, 4294967295, 9218868437227405313,
      9187343246269874177, 16777217, 9223372036854775809, 18446744069414584320, 4294967297, 65536, 0,
      18446744073709551615, 1, 2]}
    complex64: {dtype: complex64, values: [[2, 3], [0, bits(0xffc00000)], [-0.0, bits(0x7f800001)], [inf,
      bits(0xffbfffff)], [-inf, bits(0x7fe00001)], [nan, bits(0xffffffff)], [bits(0xffc00000), bits(0x1)],
      [bits(0x7f800001), bits(0x80000001)], [bits(0xffbfffff), bits(0x7fffff)], [bits(0x7fe00001), bits(0x800000)],
      [bits(0xffffffff), bits(0x7f7fffff)], [bits(0x1), bits(0xff7fffff)], [bits(0x80000001), bits(0x3f800001)],
      [bits(0x7fffff), bits(0x3f7fffff)], [bits(0x800000), 0], [bits(0x7f7fffff), -0.0], [bits(0xff7fffff), inf],
      [bits(0x3f800001), -inf], [bits(0x3f7fffff), nan], [0, 0], [1, -0.0], [2, 3]]}
    string: {dtype: string, values: ["edge", "", "a", "", "", "hex(00)", "hex(610062)", "hex(616200)", "hex(0061)",
      "hex(fffe80)", "é", "日本語", " a ", "a\nb", "same", "same", "0", "01234567890123456789",
      "abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz",
      "", "a", "edge"]}
    float8_e4m3fn: {dtype: float8_e4m3fn, values: [2, bits(0x0), bits(0x80), bits(0x7f), bits(0xff), bits(0x7e),
      bits(0xfe), bits(0x1), bits(0x81), bits(0x7), bits(0x8), bits(0x78), bits(0xf8), bits(0x7c), bits(0x79),
      bits(0x39), bits(0x37), bits(0x0), bits(0x80), bits(0x7f), bits(0xff), 2]}
    float8_e5m2: {dtype: float8_e5m2, values: [2, bits(0x0), bits(0x80), bits(0x7c), bits(0xfc), bits(0x7e), bits(0xfe),
      bits(0x7d), bits(0xfd), bits(0x7f), bits(0xff), bits(0x1), bits(0x81), bits(0x3), bits(0x4), bits(0x7b),
      bits(0xfb), bits(0x0), bits(0x80), bits(0x7c), bits(0xfc), 2]}
shape: [22]
around: unit
cases:
  - {name: extremes, index: "1:21", matrix: {data: *data, embed: *last}}
  - {name: extremes-reversed, index: "::-1", matrix: {data: *data}, spread: {embed: *ranks}}
  - {name: extremes-strided, shape: [11, 2], matrix: {data: *data, index: [":, 0", ":, 1::2"]},
       spread: {embed: *last-two}}
  # A kernel that skips zeros, or whole blocks of them, leaves these unwritten.
  - {name: zeros, index: "1:21", values: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
       spread: {dtype: *dtypes, embed: *last}}

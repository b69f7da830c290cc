why: A kernel copies runs as bytes, and may gather, fill or pass through in the element's own type. So each path gets
  a signalling NaN, a negative zero, a subnormal and an infinity, or the ends of an integer's range.
edition: 4
anchors:
  # Four values and their mirror image, so that every other element or pair holds all four.
  - &main
    float32: {dtype: float32, values: [bits(0x7f800001), -0.0, bits(0x1), -inf, -inf, bits(0x1), -0.0,
      bits(0x7f800001)]}
    int8: {dtype: int8, values: [-128, 127, 0, -1, -1, 0, 127, -128]}
    uint8: {dtype: uint8, values: [0, 255, 128, 127, 127, 128, 255, 0]}
    int16: {dtype: int16, values: [-32768, 32767, 0, -1, -1, 0, 32767, -32768]}
    int32: {dtype: int32, values: [-2147483648, 2147483647, 0, 2139095041, 2139095041, 0, 2147483647, -2147483648]}
    int64: {dtype: int64, values: [-9223372036854775808, 9223372036854775807, 0, 9218868437227405313,
      9218868437227405313, 0, 9223372036854775807, -9223372036854775808]}
  - &all
    <<: *main
    float16: {dtype: float16, values: [bits(0x7c01), -0.0, bits(0x1), -inf, -inf, bits(0x1), -0.0, bits(0x7c01)]}
    bfloat16: {dtype: bfloat16, values: [bits(0x7f81), -0.0, bits(0x1), -inf, -inf, bits(0x1), -0.0, bits(0x7f81)]}
    float64: {dtype: float64, values: [bits(0x7ff0000000000001), -0.0, bits(0x1), -inf, -inf, bits(0x1), -0.0,
      bits(0x7ff0000000000001)]}
  - &long [&n bits(0x7f800001), &z -0.0, &s bits(0x1), &i -inf, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z,
    *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s,
    *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i,
    *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n,
    *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z,
    *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s,
    *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i,
    *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n,
    *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z, *s, *i, *n, *z,
    *s, *i, *n, *z, *s, *i]
  - &last [r1a0, r2a1, r3a2, r4a3]
  - &last-two [r2a0, r3a1, r4a2]
shape: [8]
around: unit
cases:
  - {name: stride, op: strided_slice, index: "::2", matrix: {data: *all}, spread: {embed: *last}}
  - {name: stride-down, op: strided_slice, index: "::-2", matrix: {data: *all}, spread: {embed: *last}}
  - {name: outer-stride, op: strided_slice, shape: [4, 2], index: "::2, :", matrix: {data: *all},
       spread: {embed: *last-two}}
  - {name: column, op: slice, shape: [4, 2], begin: [0, 0], size: [4, 1], matrix: {data: *all},
       spread: {embed: *last-two}}

  - {name: whole-slice, op: slice, begin: [0], size: [8], matrix: {data: *all}, spread: {embed: *last}}
  - {name: whole-strided, op: strided_slice, index: ":", matrix: {data: *all}, spread: {embed: *last}}
  - {name: whole-split, op: split, axis: 0, num_splits: 1, matrix: {data: *main}, spread: {embed: *last}}
  - {name: whole-split-v, op: split_v, axis: 0, size_splits: [8], matrix: {data: *main}, spread: {embed: *last}}

  - {name: one-slice, op: slice, size: [1], matrix: {data: *all, begin: [[0], [1], [2], [3]]}}
  - {name: one-strided, op: strided_slice, matrix: {data: *all, index: ["0", "1:2", "2", "3:4"]}}
  - {name: one-split, op: split, axis: 0, num_splits: 8, matrix: {data: *main}}
  - {name: one-split-v, op: split_v, axis: 0, size_splits: [1, 1, 1, 1, 1, 1, 1, 1], matrix: {data: *main}}

  - {name: long-slice, op: slice, shape: [256], values: *long, begin: [1], size: [255]}
  - {name: long-strided, op: strided_slice, shape: [256], values: *long, index: "1:"}
  - {name: long-split, op: split, shape: [256], values: *long, axis: 0, num_splits: 2}
  - {name: long-split-v, op: split_v, shape: [256], values: *long, axis: 0, size_splits: [128, 128]}

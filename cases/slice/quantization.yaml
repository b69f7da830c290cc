why: The output has the quantization of the input, so the stored integers are copied whatever the scale and zero point.
  Each 8-bit input holds nearly every value.
op: slice
anchors:
  - &quantized [int8, uint8, int16]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
shape: [300]
begin: [7]
size: [280]
around: unit
cases:
  - {name: none, quantization: none, matrix: {dtype: *quantized, embed: *ranks}}
  - {name: inexact-scale, quantization: {scale: 0.0235294, zero_point: 0}, matrix: {dtype: *quantized, embed: *last}}
  - {name: tiny-scale, quantization: {scale: 1.0e-12, zero_point: 0}, matrix: {dtype: *quantized, embed: *ranks}}
  - {name: huge-scale, quantization: {scale: 3.0e+9, zero_point: 0}, spread: {dtype: *quantized, embed: *ranks}}
  - {name: scale-one, quantization: {scale: 1, zero_point: 0}, spread: {dtype: *quantized, embed: *ranks}}
  - {name: lowest-zero-point, dtype: int8, quantization: {scale: 0.003921569, zero_point: -128},
       matrix: {embed: *ranks}}
  - {name: highest-zero-point, dtype: int8, quantization: {scale: 0.1, zero_point: 127}, matrix: {embed: [r2a1, r4a3]}}
  - {name: highest-unsigned-zero-point, dtype: uint8, quantization: {scale: 0.1, zero_point: 255},
       matrix: {embed: [r1a0, r4a3]}}
  - {name: middle-unsigned-zero-point, dtype: uint8, quantization: {scale: 0.007843138, zero_point: 128},
       matrix: {embed: [r3a1, r4a3]}}
  - {name: accumulators, quantization: {scale: 0.0003, zero_point: 0}, matrix: {dtype: [int32, int64, int4]}}

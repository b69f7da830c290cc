why: Bugs in OpenVINO's front end and CPU plugin, each at its smallest.
op: strided_slice
cases:
  - {name: folded-into-concatenation, why: "A slice of a CONCATENATION is replaced by that one's operand, whatever else it does.",
     shape: [2, 2], index: "::-1, 0:1", context: [after-concat, beside-rest, before-relu]}
  - {name: shrink-with-new-axis, why: "A shrink beside a new axis reads the wrong elements, and can write past the output.",
     shape: [1, 2, 2], index: "0, None, :, 0:1", values: [1, 2, 3, 4]}
  - {name: int64, why: 64-bit integers pass through int32., op: slice, dtype: int64, shape: [2], begin: [1], size: [1],
     values: [1, 4294967298]}
  - {name: float64, why: float64 passes through float32., op: slice, dtype: float64, shape: [2], begin: [1], size: [1],
     values: [1, 16777217]}
  - {name: quantized-int32, why: Quantized int32 is lost in a float32 FakeQuantize., op: slice, dtype: int32, shape: [2], begin: [1], size: [1],
     quantization: {scale: 1, zero_point: 0}, values: [1, 2]}
  - {name: begin-below-the-axis, why: A reversal from below the axis returns the first element., shape: [2], index: "-3::-1",
     values: [1, 2]}
  - {name: offset, why: "`offset` is ignored.", shape: [3], begin: [1], end: [2], strides: [1], offset: true, values: [1, 2, 3]}
  - {name: stray-shrink-bit, why: A shrink bit past the last entry is applied., shape: [2, 2], begin: [0], end: [2],
     strides: [1], shrink_axis_mask: 2, values: [1, 2, 3, 4]}
  - {name: runtime-scalar, why: A shrink to a scalar fails with run-time indices., shape: [2], index: "1", index_mode: runtime,
     values: [1, 2]}
  - {name: vector-axis, why: "SPLIT takes no axis of shape [1].", op: split, shape: [2], axis: 0, num_splits: 2, context: vector-axis}
  - {name: length-past-24-bits, why: "A length past 2^24 is rounded, and the last element is lost.", dtype: int8, shape: [16777218],
     index: "1::1048576"}
  - {name: empty-ellipsis, why: "An ellipsis that stands for no axis reads the wrong elements, and writes past the output.",
     shape: [4], index: "..., 1:3", expect: disputed, values: [1, 2, 3, 4]}
  - {name: huge-stride, why: Stride INT32_MIN crashes., shape: [5], index: "4:0:-2147483648", expect: disputed, values: [1, 2, 3, 4, 5]}

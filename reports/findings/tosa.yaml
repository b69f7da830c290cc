why: Bugs in Arm's converter from TensorFlow Lite to TOSA, each at its smallest.
op: strided_slice
cases:
  - {name: reversal, why: A reversal starts at the wrong element., shape: [3], index: "1::-1", values: [1, 2, 3]}
  - {name: inferred-size, why: SPLIT_V's -1 takes no account of the sizes after it., op: split_v, shape: [3], axis: 0,
     size_splits: [1, -1, 1], values: [1, 2, 3]}
  - {name: uint16, why: uint16 values are clamped to 32767., op: slice, dtype: uint16, shape: [2], begin: [1], size: [1],
     values: [1, 40000]}
  - {name: offset, why: "`offset` is ignored.", shape: [3], begin: [1], end: [2], strides: [1], offset: true, values: [1, 2, 3]}
  - {name: stray-shrink-bit, why: A shrink bit past the last entry removes an axis., shape: [2, 2], begin: [0], end: [1],
     strides: [1], shrink_axis_mask: 2, values: [1, 2, 3, 4]}
  - {name: end-past-the-axis, why: "An end past the axis is not clamped, and the reference model crashes on the result.",
     shape: [3], index: "0:5:2", values: [1, 2, 3]}
  - {name: uint8-split, why: SPLIT of uint8 gives its later outputs the wrong type., op: split, dtype: uint8, shape: [2], axis: 0,
     num_splits: 2, values: [1, 2]}
  - {name: constant, why: Folding a SLICE of an int8 constant crashes., op: slice, dtype: int8, shape: [2], begin: [1], size: [1],
     context: [of-constant, before-concat]}
  - {name: inferred-size-after-concatenation, why: "After a CONCATENATION, SPLIT_V's -1 gives a slice out of bounds.", op: split_v,
     shape: [3], axis: 0, size_splits: [1, -1], context: after-concat}
  - {name: float8, why: A float8 tensor crashes it., op: slice, dtype: float8_e5m2, shape: [2], begin: [1], size: [1], values: [1, 2]}
  - {name: complex-stride, why: A stride on complex numbers crashes it., dtype: complex64, shape: [3], index: "::2"}
  - {name: zero-stride, why: Stride 0 divides by zero., shape: [2], index: "0:2:0", expect: invalid, values: [1, 2]}

op: strided_slice
why: A mask bit past the last entry is ignored, even the sign bit.
cases:
  - {name: ellipsis-sign-bit, shape: [5], begin: [1], end: [4], strides: [1], ellipsis_mask: 0x80000000}

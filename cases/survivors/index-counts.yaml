why: Each index vector's length is checked by itself, and in both directions.
expect: invalid
shape: [4, 5]
cases:
  - {name: begin-short, op: slice, begin: [1], size: [2, 3]}
  - {name: begin-long, op: slice, begin: [1, 1, 0], size: [2, 3]}
  - {name: size-short, op: slice, begin: [1, 1], size: [2]}
  - {name: size-long, op: slice, begin: [1, 1], size: [2, 3, 1]}
  - {name: end-short, op: strided_slice, begin: [1, 1], end: [3], strides: [1, 1]}
  - {name: end-long, op: strided_slice, begin: [1], end: [3, 4], strides: [1]}
  - {name: strides-short, op: strided_slice, begin: [1, 1], end: [3, 4], strides: [1]}
  - {name: strides-long, op: strided_slice, begin: [1], end: [3], strides: [1, 1], expect: disputed}

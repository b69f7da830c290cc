why: A gather over two axes has its own pitch, which must pass 16 bits. It may also divide the output's index by the row's
  length through a 32-bit reciprocal, which at this length is wrong by the end of the second row.
edition: 4
op: strided_slice
cases:
  - {name: two-rows, shape: [2, 65603], index: ":, ::-1", matrix: {dtype: [float32, int8]}}

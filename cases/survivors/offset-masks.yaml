why: "`offset` and begin_mask meet in one entry. A kernel may lose the mask on the path that adds begin to end."
edition: 7
op: strided_slice
shape: [7]
offset: true
begin_mask: 1
matrix: {dtype: [float32, int8]}
cases:
  - {name: from-the-start, begin: [0], end: [3], strides: [1]}
  - {name: from-the-end, begin: [6], end: [-3], strides: [-1]}
  - {name: masked-begin, begin: [2], end: [3], strides: [1], expect: disputed,
     why: The rules count end from the given begin. The interpreter counts it from the masked one.}
  - {name: masked-begin-down, begin: [4], end: [-3], strides: [-1], expect: disputed,
     why: The rules count end from the given begin. The interpreter counts it from the masked one.}

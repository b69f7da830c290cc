why: Each call breaks one rule, and both witnesses refuse it.
op: strided_slice
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &first [r1a0, r2a0, r3a0, r4a0, r5a0]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
shape: [7]
expect: invalid
spread: {dtype: *main, embed: *ranks}
cases:
  - {name: zero-stride, index: "1:5:0"}
  - {name: zero-stride-on-a-masked-axis, index: "::0"}
  - {name: zero-stride-on-an-empty-range, index: "3:3:0"}
  - {name: zero-stride-on-a-shrunk-axis, begin: [2], end: [3], strides: [0], shrink_axis_mask: 1}
  - {name: zero-stride-on-the-first-axis, index: "0:7:0", spread: {dtype: *main, embed: *first}}
  - {name: end-longer-than-begin, begin: [1], end: [5, 1], strides: [1]}
  - {name: begin-longer-than-end, begin: [1, 0], end: [5], strides: [1, 1]}

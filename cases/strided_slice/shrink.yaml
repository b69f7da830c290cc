why: A shrunk axis takes the one element at begin, whatever end and the stride say, and leaves the output shape.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &places [r1a0, r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4, r6a3]
  - &pairs [r2a0, r3a0, r3a1, r4a0, r4a1, r4a2, r5a0, r5a1, r5a2, r5a3]
  - &around [whole, cropped, whole, cropped, unit]
  - &modes [constant, constant, constant, constant, runtime]
shape: [11]
spread: {dtype: *dtypes, embed: *places, around: *around, index_mode: *modes}
cases:
  - {name: interior, index: "4"}
  - {name: first, index: "0"}
  - {name: last, index: "10"}
  - {name: minus-one, index: "-1"}
  - {name: negative, index: "-4"}
  - {name: minus-length, index: "-11"}
  - {name: end-further-on, begin: [2], end: [9], strides: [1], shrink_axis_mask: 1}
  - {name: end-before-begin, begin: [7], end: [3], strides: [1], shrink_axis_mask: 1}
  - {name: end-equal-to-begin, begin: [-3], end: [-3], strides: [1], shrink_axis_mask: 1}
  - {name: with-a-stride, begin: [5], end: [11], strides: [3], shrink_axis_mask: 1}
  - {name: with-end-mask, begin: [6], end: [7], strides: [1], shrink_axis_mask: 1, end_mask: 1}
  - {name: with-begin-mask-at-zero, begin: [0], end: [5], strides: [1], shrink_axis_mask: 1, begin_mask: 1}
  - {name: axis-of-one, shape: [1], index: "0"}
  - {name: two-axes, shape: [6, 7], index: "4, -2", spread: &on-pairs {dtype: *dtypes, embed: *pairs, around: *around,
       index_mode: *modes}}
  - {name: before-a-reversed-axis, shape: [6, 13], index: "2, :1:-1", spread: *on-pairs}
  - {name: after-a-strided-axis, shape: [15, 6], index: "1::2, 3", spread: *on-pairs}
  - {name: beside-a-kept-axis-of-one, shape: [6, 7], index: "3:4, 5", spread: *on-pairs}
  - name: shrunk-on-every-axis
    spread: {}
    matrix:
      dtype: *dtypes
      rank:
        r1: {shape: [19], index: "17"}
        r2: {shape: [7, 11], index: "5, -1"}
        r3: {shape: [6, 5, 9], index: "4, -1, 1"}
        r4: {shape: [5, 4, 6, 7], index: "3, -1, 1, 5"}
        r5: {shape: [4, 6, 3, 5, 7], index: "2, -1, 1, 3, -1"}
  - name: shrunk-or-masked-on-every-axis
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1: {shape: [19], index: "-2"}
        r2: {shape: [7, 11], index: "-2, 1:"}
        r3: {shape: [6, 5, 9], index: "-2, 1:, 1"}
        r4: {shape: [5, 4, 6, 7], index: "-2, 1:, 1, :-1"}
        r5: {shape: [4, 6, 3, 5, 7], index: "-2, 1:, 1, :-1, :"}

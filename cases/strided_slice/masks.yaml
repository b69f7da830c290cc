why: Bit i of begin_mask or end_mask replaces entry i by the far end in the direction of the stride. The masked slots
  hold values that would matter.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &places [r1a0, r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4, r6a3]
  - &pairs [r2a0, r3a0, r3a1, r4a0, r4a1, r4a2, r5a0, r5a1, r5a2, r5a3]
  - &around [whole, cropped, whole, cropped, unit]
  - &modes [constant, constant, constant, constant, runtime]
shape: [17]
spread: {dtype: *dtypes, embed: *places, around: *around, index_mode: *modes}
cases:
  - {name: begin, begin: [5], end: [13], strides: [1], begin_mask: 1}
  - {name: end, begin: [3], end: [9], strides: [1], end_mask: 1}
  - {name: both, begin: [11], end: [4], strides: [1], begin_mask: 1, end_mask: 1}
  - {name: begin-negative-with-a-stride, begin: [-6], end: [-2], strides: [2], begin_mask: 1}
  - {name: end-zero-with-a-stride, begin: [-14], end: [0], strides: [3], end_mask: 1}
  - {name: end-minus-one, begin: [2], end: [-1], strides: [1], end_mask: 1}
  - {name: begin-down, begin: [9], end: [2], strides: [-1], begin_mask: 1}
  - {name: end-down, begin: [13], end: [6], strides: [-1], end_mask: 1}
  - {name: both-down, begin: [4], end: [11], strides: [-2], begin_mask: 1, end_mask: 1}
  - {name: huge-slots, begin: [2147483647], end: [-2147483648], strides: [2], begin_mask: 1, end_mask: 1}
  - {name: bits-past-the-entries, begin: [3], end: [12], strides: [1], begin_mask: 6, end_mask: 10,
       shrink_axis_mask: 18}
  - {name: all-32-bits, begin: [3], end: [12], strides: [1], begin_mask: -1}
  - {name: one-of-each, shape: [6, 7], begin: [2, 3], end: [4, 5], strides: [1, 1], begin_mask: 1, end_mask: 2,
       spread: &on-pairs {dtype: *dtypes, embed: *pairs, around: *around, index_mode: *modes}}
  - name: lopsided
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1: {shape: [19], begin: [2], end: [18], strides: [1], begin_mask: 1, end_mask: 0}
        r2: {shape: [7, 11], begin: [2, 2], end: [6, 10], strides: [1, 1], begin_mask: 1, end_mask: 2}
        r3: {shape: [6, 5, 9], begin: [2, 1, 2], end: [5, 4, 8], strides: [1, 1, 1], begin_mask: 3, end_mask: 4}
        r4: {shape: [5, 4, 6, 7], begin: [1, 1, 2, 2], end: [4, 3, 5, 6], strides: [1, 1, 1, 1], begin_mask: 11,
          end_mask: 6}
        r5: {shape: [4, 6, 3, 5, 7], begin: [1, 2, 1, 1, 2], end: [3, 5, 2, 4, 6], strides: [1, 1, 1, 1, 1],
          begin_mask: 13, end_mask: 22}
  - name: lopsided-down
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1: {shape: [19], begin: [17], end: [1], strides: [-1], begin_mask: 0, end_mask: 1}
        r2: {shape: [7, 11], begin: [5, 9], end: [1, 1], strides: [-1, -1], begin_mask: 2, end_mask: 1}
        r3: {shape: [6, 5, 9], begin: [4, 3, 7], end: [1, 1, 1], strides: [-1, -1, -1], begin_mask: 6, end_mask: 1}
        r4: {shape: [5, 4, 6, 7], begin: [3, 2, 4, 5], end: [1, 0, 1, 1], strides: [-1, -1, -1, -1], begin_mask: 4,
          end_mask: 13}
        r5: {shape: [4, 6, 3, 5, 7], begin: [2, 4, 1, 3, 5], end: [0, 1, 0, 1, 1], strides: [-1, -1, -1, -1, -1],
          begin_mask: 18, end_mask: 11}

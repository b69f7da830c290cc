why: Corners in which shipped bugs sat, or mutants of TFLite Micro's kernels survived, in the types of microcontrollers.
edition: 2
op: strided_slice
cases:
  - name: length-minus-one
    why: The length computes to exactly -1 at rank 1, which is also the mark of an unknown length.
    shape: [5]
    matrix: {index: ["3:2", "2:3:-1", "4:1:2"], dtype: [float32, int8, int16, int32]}
  - name: masked-words
    why: With unit strides and a depth that is a multiple of 4, int8 kernels copy words, and may forget the masks.
    dtype: int8
    matrix:
      shape: [[1, 5, 3, 4], [2, 4, 5, 8], [1, 4, 4, 16]]
      index: [":, 2:, :, :", ":, :2, :, :", ":, :, 1:, :", ":, 1:, :-1, :"]
  - name: masked-words-of-channels
    dtype: int8
    shape: [2, 3, 2, 12]
    matrix: {index: [":, :, :, 4:", ":, :, :, :8", ":, :, :, 1:5", "1:, :, :, :"]}
  - name: shrink-and-new-axis
    matrix:
      cut:
        shrink-first: {shape: [1, 2, 2], index: "0, None, :, 0:1"}
        new-first: {shape: [2, 3, 4], index: "None, 1, :, 1:3"}
        apart: {shape: [2, 3, 4], index: "1, 1:, None, 2:"}
        shrink-last: {shape: [2, 3, 4], index: ":, None, 1:, 2"}
        new-last: {shape: [3, 4], index: "1, 1:3, None"}
        two-each: {shape: [2, 3, 4], index: "1, None, 2, None, 1:"}
      dtype: [float32, int8]

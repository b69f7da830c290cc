why: GPU and NPU layouts pack channels in groups of 4, 8 or 16. Windows start and end at each place in a group, and
  cross groups.
op: slice
anchors:
  - &quantized [int8, uint8, int16]
cases:
  - name: window
    matrix:
      shape: [[1, 3, 2, 11], [2, 3, 2, 12]]
      begin: [[0, 0, 0, 0], [0, 0, 0, 1], [0, 0, 0, 2], [0, 0, 0, 3], [0, 0, 0, 4]]
      size: [[-1, 3, 2, 1], [-1, 3, 2, 2], [-1, 3, 2, 3], [-1, 3, 2, 4], [-1, 3, 2, 5], [-1, 3, 2, 6]]
  - name: few-channels
    begin: [0, 1, 2, 0]
    size: [1, 3, 4, -1]
    matrix: {dtype: [float32, int8], shape: [[1, 5, 7, 1], [1, 5, 7, 2], [1, 5, 7, 3], [1, 5, 7, 4], [2, 5, 7, 5]]}
  - name: bricks
    shape: [1, 3, 2, 37]
    matrix:
      dtype: *quantized
      begin: [[0, 1, 0, 5], [0, 1, 0, 15], [0, 1, 0, 16]]
      size: [[1, 2, 2, 16], [1, 2, 2, 21]]

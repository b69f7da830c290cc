op: strided_slice
why: Negative indices are wrapped whatever other entries stand beside them.
cases:
  - name: before-empty-ellipsis
    shape: [7]
    index: "-5:-1, ..."
    matrix: {dtype: [float32, int8]}

op: strided_slice
why: A range can be empty at the edge of its axis, on an axis of length 1, and on several axes at once.
cases:
  - name: reverse-from-last-to-last
    why: Walking down, end is clamped to the last index, and a range that ends where it begins is empty.
    shape: [5]
    matrix:
      bounds: {equal: {index: "4:4:-1"}, end-past-axis: {index: ":9:-2"}}
      embed: [r1a0, r2a1, r3a0, r4a3, r5a2]
    spread: {dtype: [float32, int8, int16, int32, uint8, int64]}
  - name: unit-axis
    why: An axis of length 1 cannot be skipped, since its range may leave nothing.
    shape: [1]
    matrix:
      bounds: {after: {index: "1:"}, before: {index: ":0"}}
      embed: [r1a0, r2a0, r3a2, r4a0, r5a3]
    spread: {dtype: [int8, float32, int32, int16, int64, uint8]}
  - name: two-axes
    why: Each length is raised to 0 by itself. Two negative lengths would multiply to a positive size.
    shape: [5, 7]
    matrix:
      bounds: {backwards: {index: "4:1, 5:2"}, equal: {index: "2:2:2, 3:3:-3"}}
      embed: [r2a0, r4a1]
    spread: {dtype: [float32, int8, int32]}

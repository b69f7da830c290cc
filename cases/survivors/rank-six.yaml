op: strided_slice
why: A kernel's generic path, past its loops for five axes, has its own copy of the index arithmetic.
spread: {dtype: [float32, int8, int32]}
cases:
  - name: each-axis
    why: A negative begin and end with a stride, in both directions, on each of the six axes.
    shape: [9]
    matrix:
      direction: {up: {index: "-8:-1:2"}, down: {index: "-2:-9:-3"}}
      embed: [r6a0, r6a1, r6a2, r6a3, r6a4, r6a5]
  - name: masks-on-every-axis
    shape: [3, 4, 3, 2, 3, 5]
    begin: [1, 2, 1, 1, 2, 3]
    end: [2, 3, 2, 1, 2, 4]
    strides: [1, 1, 1, 1, 1, 1]
    matrix:
      bits: {even: {begin_mask: 0b010101, end_mask: 0b101010}, odd: {begin_mask: 0b101010, end_mask: 0b010101}}
      index_mode: [constant, runtime]
  - {name: shrink-every-axis, shape: [3, 4, 3, 2, 3, 5], index: "1, -2, 2, 1, -1, 3"}
  - {name: shrink-and-strides, shape: [3, 4, 3, 2, 3, 5], index: "::2, -2, None, ::-1, 1, ::-2, -4:9:2"}
  - {name: ellipsis-and-strides, shape: [3, 4, 3, 2, 3, 5], index: "-2:, ..., None, -2, ::2"}
  - name: empty
    shape: [5]
    matrix:
      bounds:
        end-zero: {index: "2:0"}
        equal: {index: "2:2:2"}
        begin-past-axis: {index: "7:"}
        end-below-axis: {index: ":-9"}
        reverse-end-minus-one: {index: "3:-1:-1"}
        reverse-begin-below-axis: {index: "-9::-1"}
        reverse-end-past-axis: {index: "4:9:-1"}
    spread: {embed: [r6a0, r6a5, r6a2], dtype: [float32, int8]}
  - {name: rests, op: slice, shape: [3, 4, 3, 2, 3, 5], begin: [1, 1, 0, 1, 1, 0], size: [-1, 2, -1, 1, -1, 3]}
  - name: no-size
    op: slice
    shape: [5]
    matrix: {window: {zero: {begin: [2], size: [0]}, rest-of-nothing: {begin: [5], size: [-1]}}}
    spread: {embed: [r6a0, r6a5]}

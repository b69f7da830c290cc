why: Bugs in OpenCV's importer and its slice layer, each at its smallest.
op: strided_slice
cases:
  - {name: split-axis, why: "SPLIT ignores its axis, and cuts axis 1.", op: split, shape: [4, 2], axis: 0, num_splits: 2,
     values: [1, 2, 3, 4, 5, 6, 7, 8]}
  - {name: layout-of-later-pieces, why: Only the first piece of a SPLIT is known to be in NCHW., op: split,
     shape: [1, 2, 2, 4], axis: 3, num_splits: 2, context: [only-last, before-conv-1x1]}
  - {name: begin-mask, why: "`begin_mask` is ignored, so `x[::-1]` is one element.", shape: [3], index: "::-1", values: [1, 2, 3]}
  - {name: reversal-from-the-end, why: A reversal from index -1 is taken for empty., shape: [3], index: "-1::-1", values: [1, 2, 3]}
  - {name: reversal-to-the-front, why: A reversal that ends below the axis loses an element., shape: [3], index: "2:-4:-2",
     values: [1, 2, 3]}
  - {name: empty-reversal, why: An empty range with a negative stride crashes., shape: [3], index: "0:2:-1", values: [1, 2, 3]}
  - {name: begin-past-the-axis, why: A range past the axis returns an element., shape: [2], index: "3:4", values: [1, 2]}
  - {name: short-indices, why: "At rank 4, short index vectors cut the axes of NCHW.", shape: [1, 2, 1, 2], index: "0:1, 0:1",
     values: [1, 2, 3, 4]}
  - {name: shrink-keeps-its-end, why: A shrunk axis is read up to its end., shape: [2, 1], begin: [0, 0], end: [2, 1],
     strides: [1, 1], shrink_axis_mask: 1, values: [1, 2]}
  - {name: shrink-to-scalar, why: A scalar result has rank 1., shape: [2], index: "1", values: [1, 2]}
  - {name: shrink-last-axis, why: The last axis cannot be shrunk., shape: [2, 2], index: ":, 0", values: [1, 2, 3, 4]}
  - {name: shrink-at-minus-one, why: "Shrinking at index -1 fails, and at higher ranks can damage the heap.", shape: [2],
     index: "-1", values: [1, 2]}
  - {name: ellipsis, why: "`ellipsis_mask` is ignored.", shape: [2, 1], begin: [0, 0], end: [1, 1], strides: [1, 1],
     ellipsis_mask: 1, values: [1, 2]}
  - {name: offset, why: "`offset` is ignored.", shape: [3], begin: [1], end: [2], strides: [1], offset: true, values: [1, 2, 3]}
  - {name: huge-stride, why: Stride INT32_MAX crashes., shape: [2], index: "0:2:2147483647", values: [1, 2]}

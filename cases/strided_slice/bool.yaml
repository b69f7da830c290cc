why: A misread bool is right half of the time. So behaviours that pick only a few indices are repeated here over many
  rows.
op: strided_slice
dtype: bool
embed: r4a3
cases:
  - {name: counters-stride-past-7-bits, shape: [700], index: "3::131"}
  - {name: fast-paths-last-axis-of-one, shape: [13, 1], index: "2:12:2, :", embed: r5a3}
  - {name: huge-indices-stride-int32-max, shape: [17], index: "2:15:2147483647"}
  - {name: huge-indices-stride-minus-int32-max, shape: [17], index: "14:1:-2147483647"}
  - {name: huge-indices-stride-two-to-the-30, shape: [17], index: "1:17:1073741824"}
  - {name: huge-indices-stride-past-16-bits-down, shape: [17], index: "15:0:-65537"}
  - {name: masks-end-zero-with-a-stride, shape: [17], begin: [-14], end: [0], strides: [3], end_mask: 1}
  - {name: negative-indices-begin-minus-one, shape: [17], index: "-1:17"}
  - {name: new-axis-before-a-shrink, shape: [13], index: "None, -4"}
  - {name: new-axis-after-a-shrink, shape: [13], index: "-3, None"}
  - {name: reverse-only-element-zero, shape: [19], index: "0::-1"}
  - {name: reverse-longer-than-the-range, shape: [19], index: "9:5:-7"}
  - {name: shrink-first, shape: [11], index: "0"}
  - {name: shrink-end-before-begin, shape: [11], begin: [7], end: [3], strides: [1], shrink_axis_mask: 1}
  - {name: shrink-with-begin-mask-at-zero, shape: [11], begin: [0], end: [5], strides: [1], shrink_axis_mask: 1,
       begin_mask: 1}
  - {name: shrink-axis-of-one, shape: [1], index: "0"}
  - {name: shrink-beside-a-kept-axis-of-one, shape: [6, 7], index: "3:4, 5", embed: r5a3}
  - {name: strides-longer-than-the-range, shape: [25], index: "4:9:7"}
  - {name: strides-equal-to-the-length, shape: [25], index: "0:25:25"}
  - {name: strides-forty-one-divides, shape: [84], index: "1:83:41"}
  - {name: one-element, shape: [2, 3], embed: r2a0, index: "1, -2", values: [0, 0, 0, 0, 1, 0]}

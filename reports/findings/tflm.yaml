why: Bugs in TensorFlow Lite Micro, each at its smallest. That it checks no bounds is by design, and not listed.
op: strided_slice
cases:
  - {name: huge-stride, why: Stride INT32_MAX crashes., shape: [2], index: "1:2:2147483647", values: [1, 2]}
  - {name: huge-stride-silent, why: Stride INT32_MAX on an inner axis gives wrong data., shape: [6, 2, 2],
     index: "0:6:5, 1::2147483647, 0:-67108864:-2147483647"}
  - {name: slice-rank-6, why: SLICE aborts at rank 6 and does not refuse., op: slice, shape: [1, 1, 1, 1, 1, 1],
     begin: [0, 0, 0, 0, 0, 0], size: [1, 1, 1, 1, 1, 1], values: [1]}
  - {name: length-past-24-bits, why: A length past 2^24 is rounded and then refused., dtype: int8, shape: [16777217], index: ":"}

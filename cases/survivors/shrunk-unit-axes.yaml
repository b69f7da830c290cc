why: An axis of length 1 is often dropped or passed over before its index is wrapped. Index -1 on it is legal.
edition: 4
op: strided_slice
cases:
  - {name: minus-one, shape: [1], index: "-1", matrix: {embed: [r1a0, r2a0, r2a1, r3a1, r4a0, r4a3]},
       spread: {dtype: [float32, int8]}}

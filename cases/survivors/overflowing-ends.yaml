why: A kernel whose `begin + size` overflows may still refuse, because it cannot allocate the output. An empty output
  needs no memory, so here the check itself must hold.
edition: 4
op: slice
expect: invalid
shape: [0, 7]
matrix: {dtype: [float32, int8]}
cases:
  - {name: int32, begin: [0, 2], size: [0, 2147483647]}

op: slice
why: A size that equals the axis length fits only from begin 0.
expect: invalid
cases:
  - {name: whole-length-from-one, shape: [4], begin: [1], size: [4]}

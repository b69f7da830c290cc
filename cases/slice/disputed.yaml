why: TensorFlow and the interpreter differ on these calls. Either answer passes, and so does a refusal.
op: slice
expect: disputed
cases:
  - {name: unsupported-dtype, shape: [5, 9], begin: [1, 2], size: [3, -1], dtype: complex128,
       why: "The rules hold for any type, but the interpreter has no kernel for this one."}

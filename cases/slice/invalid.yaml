why: Each call breaks one rule, and both witnesses refuse it.
op: slice
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &first [r1a0, r2a0, r3a0, r4a0, r5a0]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
  - &last-two [r2a0, r3a1, r4a2, r5a3]
shape: [7]
expect: invalid
spread: {dtype: *main, embed: *ranks}
cases:
  - {name: one-past-the-end, begin: [3], size: [5]}
  - {name: size-above-the-length, begin: [0], size: [8], spread: {dtype: *main, embed: *first}}
  - {name: begin-at-the-length, begin: [7], size: [1], spread: {dtype: *main, embed: *last}}
  - {name: begin-past-the-length, begin: [8], size: [0]}
  - {name: begin-past-the-length-with-minus-one, begin: [8], size: [-1]}
  - {name: negative-begin, begin: [-2], size: [1]}
  - {name: negative-begin-with-minus-one, begin: [-1], size: [-1]}
  - {name: size-minus-two, begin: [1], size: [-2]}
  - {name: end-overflows-int32, begin: [2], size: [2147483647]}
  - {name: int64-begin-past-32-bits, begin: [4294967297], size: [2], index_dtype: int64}
  - {name: int64-size-past-32-bits, begin: [1], size: [4294967298], index_dtype: int64}
  - {name: int64-end-overflows, begin: [2], size: [9223372036854775807], index_dtype: int64, spread: {}}
  - {name: size-longer-than-begin, begin: [1], size: [2, 1]}
  - {name: too-few-entries, shape: [7, 5], begin: [1], size: [2], spread: {dtype: *main, embed: *last-two}}
  - {name: no-entries, begin: [], size: [], spread: {}}
  - {name: too-many-entries, begin: [1, 0], size: [2, 1]}

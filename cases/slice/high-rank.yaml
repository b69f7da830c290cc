why: Rank 6 and above outgrows index arrays of 4, 5, 6 or 8 entries.
op: slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2, int4]
cases:
  - {name: rank-6, shape: [3, 2, 4, 3, 2, 5], begin: [1, 0, 1, 0, 0, 1], size: [2, 2, 2, 2, 2, -1],
       spread: {dtype: *dtypes}}
  - {name: rank-6-runtime-int64, shape: [3, 2, 4, 3, 2, 5], begin: [1, 1, 2, 1, 0, 2], size: [-1, 1, 2, 2, 2, 2],
       index_mode: runtime, index_dtype: int64}
  - {name: rank-6-empty, shape: [3, 2, 4, 3, 2, 5], begin: [1, 0, 4, 0, 0, 1], size: [2, 2, 0, 2, 2, 3]}
  - {name: rank-6-long-rows, shape: [2, 1, 2, 1, 2, 300], begin: [1, 0, 0, 0, 0, 3], size: [1, 1, 2, 1, 2, 291],
       dtype: int8}
  - {name: rank-6-large, shape: [2, 3, 2, 3, 2, 1000], begin: [1, 1, 0, 2, 0, 965], size: [1, 2, 2, 1, 2, 35],
       dtype: int8}
  - {name: rank-7, shape: [3, 2, 2, 3, 2, 3, 4], begin: [1, 0, 1, 1, 0, 0, 1], size: [2, 2, 1, 2, 2, 2, 3],
       spread: {dtype: [float32, int8]}}
  - {name: rank-8, shape: [3, 2, 2, 3, 2, 2, 3, 4], begin: [1, 0, 0, 1, 1, 0, 0, 1], size: [2, 2, 2, -1, 1, 2, 2, 2],
       spread: {dtype: [float32, int8]}}

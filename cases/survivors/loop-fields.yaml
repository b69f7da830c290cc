why: A copy is a nest of loops around one element or one run of them. Each loop has a count, a step in the input and a
  step in the output, and a DMA descriptor has a field for each. A field shows its width only in a loop that repeats.
edition: 4
cases:
  - name: past-8-bits
    matrix:
      call:
        slice-column: {op: slice, shape: [2, 259], begin: [0, 5], size: [2, 1]}
        slice-large-planes-of-columns: {op: slice, shape: [2, 259, 2], begin: [0, 1, 1], size: [2, 258, 1]}
        slice-large-planes-of-runs: {op: slice, shape: [2, 18, 17], begin: [0, 1, 1], size: [2, 17, 16]}
        slice-many-planes-of-columns: {op: slice, shape: [259, 3, 2], begin: [0, 1, 1], size: [259, 2, 1]}
        slice-many-planes-of-runs: {op: slice, shape: [259, 3, 3], begin: [0, 1, 1], size: [259, 2, 2]}
        strided-far-rows-down: {op: strided_slice, shape: [2, 259], index: "::-1, 7:12:2"}
        strided-far-planes-down: {op: strided_slice, shape: [2, 3, 87], index: "::-1, :2, 7:10"}
        strided-many-planes-of-runs: {op: strided_slice, shape: [259, 3, 3], index: ":, 1:, 1:"}
        split-columns: {op: split, shape: [2, 257], axis: 1, num_splits: 257}
      dtype: [float32, int8]
  - name: bytes-past-16-bits
    matrix:
      call:
        slice-column: {op: slice, shape: [2, 16387], begin: [0, 5], size: [2, 1]}
        slice-long-runs: {op: slice, shape: [2, 16387], begin: [0, 1], size: [2, 16386]}
        strided-long-runs-down: {op: strided_slice, shape: [2, 16387], index: "::-1, 1:"}
        split-halves: {op: split, shape: [2, 16390], axis: 1, num_splits: 2}
        sizes-column-and-long-runs: {op: split_v, shape: [2, 16387], axis: 1, size_splits: [1, 16386]}

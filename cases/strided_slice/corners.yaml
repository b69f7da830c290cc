why: The rarer boundaries, packed one to an axis, so that each meets every main dtype at every rank. Other families hold
  each of them alone.
op: strided_slice
anchors:
  - &main [float32, int8, uint8, int16, int32, int64]
cases:
  - name: extreme
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1a: {shape: [13], index: "-13:2147483647:5, ..."}
        r1b: {shape: [13], index: "1::2147483647"}
        r1c: {shape: [13], index: "-2:-2147483648:-2147483647"}
        r1d: {shape: [13], index: "::3"}
        r2a: {shape: [8, 9], index: "-8:2147483647:5, 1::2147483647, ..."}
        r2b: {shape: [8, 9], index: "-2:-2147483648:-2147483647, ::3"}
        r3a: {shape: [6, 5, 8], index: "-6:2147483647:5, 1::2147483647, -2:-2147483648:-2147483647, ..."}
        r3b: {shape: [6, 5, 8], index: "::3, -5:2147483647:5, 1::2147483647"}
        r4a: {shape: [5, 4, 6, 7], index: "-5:2147483647:5, 1::2147483647, -2:-2147483648:-2147483647, ::3, ..."}
        r5a: {shape: [4, 6, 3, 5, 7],
          index: "-4:2147483647:5, 1::2147483647, -2:-2147483648:-2147483647, ::3, -7:2147483647:5, ..."}
  - name: empty
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1a: {shape: [13], index: "2:0"}
        r1b: {shape: [13], index: "13:"}
        r1c: {shape: [13], index: ":-15"}
        r1d: {shape: [13], index: "2:-1:-1"}
        r1e: {shape: [13], index: "1:15:-1"}
        r1f: {shape: [13], index: "-15::-1"}
        r1g: {shape: [13], index: "2:2:2"}
        r2a: {shape: [8, 9], index: "2:0, 9:"}
        r2b: {shape: [8, 9], index: ":-10, 2:-1:-1"}
        r2c: {shape: [8, 9], index: "1:10:-1, -11::-1"}
        r2d: {shape: [8, 9], index: "2:2:2, 2:0"}
        r3a: {shape: [6, 5, 8], index: "2:0, 5:, :-10"}
        r3b: {shape: [6, 5, 8], index: "2:-1:-1, 1:7:-1, -10::-1"}
        r3c: {shape: [6, 5, 8], index: "2:2:2, 2:0, 8:"}
        r4a: {shape: [5, 4, 6, 7], index: "2:0, 4:, :-8, 2:-1:-1"}
        r4b: {shape: [5, 4, 6, 7], index: "1:7:-1, -6::-1, 2:2:2, 2:0"}
        r5a: {shape: [4, 6, 3, 5, 7], index: "2:0, 6:, :-5, 2:-1:-1, 1:9:-1"}
        r5b: {shape: [4, 6, 3, 5, 7], index: "-6::-1, 2:2:2, 2:0, 5:, :-9"}
  - name: shrink
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1: {shape: [19], begin: [-19], end: [18], strides: [3], end_mask: 5, shrink_axis_mask: 1}
        r2: {shape: [7, 11], begin: [-7, 1], end: [6, 10], strides: [3, 2], end_mask: 9, shrink_axis_mask: 1}
        r3: {shape: [6, 5, 9], begin: [-6, 1, 1], end: [5, 4, 8], strides: [3, 2, 1], end_mask: 17, shrink_axis_mask: 3}
        r4: {shape: [5, 4, 6, 7], begin: [-5, 1, 1, 1], end: [4, 3, 5, 6], strides: [3, 2, 1, 2], end_mask: 33,
          shrink_axis_mask: 3}
        r5: {shape: [4, 6, 3, 5, 7], begin: [-4, 1, 1, 1, 1], end: [3, 5, 2, 4, 6], strides: [3, 2, 1, 2, 1],
          end_mask: 65, shrink_axis_mask: 3}

why: A plain copy, or fusing axes into one run, is right only when the axes really are whole. These calls are, or only
  look so.
op: slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2, int4]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &last-three [r3a0, r4a1, r5a2]
  - &last-two [r2a0, r3a1, r4a2, r5a3]
  - &first-two [r2a0, r3a0, r4a0, r5a0]
  - &modes [constant, constant, constant, constant, runtime]
  - &widths [int32, int32, int32, int32, int64]
spread: {dtype: *dtypes, embed: *last-two, around: [whole, unit], index_mode: *modes, index_dtype: *widths}
cases:
  - {name: identity, shape: [13], begin: [0], size: [13], spread: {dtype: *dtypes, embed: *last, around: [whole, thin],
       index_mode: *modes, index_dtype: *widths}}
  - {name: whole-rows, shape: [7, 6], begin: [2, 0], size: [4, 6], spread: {dtype: *dtypes, embed: *first-two,
       index_mode: *modes, index_dtype: *widths}}
  - {name: leading-rows, shape: [7, 6], begin: [0, 0], size: [4, 6]}
  - {name: part-of-one-row, shape: [6, 13], begin: [4, 2], size: [1, 9]}
  - {name: one-whole-row, shape: [6, 13], begin: [4, 0], size: [1, 13]}
  - {name: one-column, shape: [13, 6], begin: [1, 4], size: [11, 1]}
  - {name: from-the-origin, shape: [7, 6], begin: [0, 0], size: [5, 4]}
  - {name: from-the-origin-main-types, shape: [5, 7], begin: [0, 0], size: [4, 1], matrix: {dtype: *main,
       embed: *last-two}, spread: {}}
  - {name: rows-from-zero, shape: [7, 6], begin: [2, 0], size: [4, 5]}
  - {name: rows-to-the-end, shape: [7, 6], begin: [0, 2], size: [7, 4]}
  - {name: square, shape: [6, 6], begin: [1, 2], size: [4, 4]}
  - {name: output-as-wide-as-the-other-axis, shape: [5, 8], begin: [1, 2], size: [3, 5]}
  - {name: last-axis-of-one, shape: [13, 1], begin: [2, 0], size: [9, 1]}
  - {name: first-axis-of-one, shape: [1, 13], begin: [0, 3], size: [1, 9]}
  - {name: half-of-each-row, shape: [5, 12], begin: [0, 6], size: [5, 6]}
  - {name: whole-axis-between-cuts, shape: [5, 6, 7], begin: [1, 0, 2], size: [3, 6, 4], spread: {dtype: *dtypes,
       embed: *last-three, around: [whole, unit], index_mode: *modes, index_dtype: *widths}}
  - {name: axis-of-one-between-cuts, shape: [6, 1, 7], begin: [1, 0, 2], size: [4, 1, 4], spread: {dtype: *dtypes,
       embed: *last-three, around: [whole, unit], index_mode: *modes, index_dtype: *widths}}
  - {name: one-index-between-whole-axes, shape: [5, 6, 7], begin: [0, 4, 0], size: [5, 1, 7], spread: {dtype: *dtypes,
       embed: *last-three, around: [whole, unit], index_mode: *modes, index_dtype: *widths}}
  - {name: two-cuts-above-a-whole-axis, shape: [5, 6, 7], begin: [1, 2, 0], size: [3, 3, 7], spread: {dtype: *dtypes,
       embed: *last-three, around: [whole, unit], index_mode: *modes, index_dtype: *widths}}
  - {name: cube, shape: [5, 5, 5], begin: [1, 0, 2], size: [3, 4, 2], spread: {dtype: *dtypes, embed: *last-three,
       around: [whole, unit], index_mode: *modes, index_dtype: *widths}}
  # A letter for each axis: whole, cut, or one index.
  - name: pattern-at-rank-3
    shape: [4, 3, 5]
    spread: {dtype: *main}
    matrix:
      axes:
        wwc: {begin: [0, 0, 1], size: [4, 3, 4]}
        wwo: {begin: [0, 0, 1], size: [4, 3, 1]}
        wcw: {begin: [0, 1, 0], size: [4, 2, 5]}
        wcc: {begin: [0, 1, 1], size: [4, 2, 4]}
        wco: {begin: [0, 1, 1], size: [4, 2, 1]}
        wow: {begin: [0, 1, 0], size: [4, 1, 5]}
        woc: {begin: [0, 1, 1], size: [4, 1, 4]}
        woo: {begin: [0, 1, 1], size: [4, 1, 1]}
        cww: {begin: [1, 0, 0], size: [3, 3, 5]}
        cwc: {begin: [1, 0, 1], size: [3, 3, 4]}
        cwo: {begin: [1, 0, 1], size: [3, 3, 1]}
        ccw: {begin: [1, 1, 0], size: [3, 2, 5]}
        ccc: {begin: [1, 1, 1], size: [3, 2, 4]}
        cco: {begin: [1, 1, 1], size: [3, 2, 1]}
        cow: {begin: [1, 1, 0], size: [3, 1, 5]}
        coc: {begin: [1, 1, 1], size: [3, 1, 4]}
        coo: {begin: [1, 1, 1], size: [3, 1, 1]}
        oww: {begin: [1, 0, 0], size: [1, 3, 5]}
        owc: {begin: [1, 0, 1], size: [1, 3, 4]}
        owo: {begin: [1, 0, 1], size: [1, 3, 1]}
        ocw: {begin: [1, 1, 0], size: [1, 2, 5]}
        occ: {begin: [1, 1, 1], size: [1, 2, 4]}
        oco: {begin: [1, 1, 1], size: [1, 2, 1]}
        oow: {begin: [1, 1, 0], size: [1, 1, 5]}
        ooc: {begin: [1, 1, 1], size: [1, 1, 4]}
        ooo: {begin: [1, 1, 1], size: [1, 1, 1]}
  - name: pattern-at-rank-4
    shape: [3, 5, 4, 6]
    spread: {dtype: *main}
    matrix:
      axes:
        wwwc: {begin: [0, 0, 0, 1], size: [3, 5, 4, 5]}
        wwcw: {begin: [0, 0, 1, 0], size: [3, 5, 3, 6]}
        wwcc: {begin: [0, 0, 1, 1], size: [3, 5, 3, 5]}
        wcww: {begin: [0, 1, 0, 0], size: [3, 4, 4, 6]}
        wcwc: {begin: [0, 1, 0, 1], size: [3, 4, 4, 5]}
        wccw: {begin: [0, 1, 1, 0], size: [3, 4, 3, 6]}
        wccc: {begin: [0, 1, 1, 1], size: [3, 4, 3, 5]}
        cwww: {begin: [1, 0, 0, 0], size: [2, 5, 4, 6]}
        cwwc: {begin: [1, 0, 0, 1], size: [2, 5, 4, 5]}
        cwcw: {begin: [1, 0, 1, 0], size: [2, 5, 3, 6]}
        cwcc: {begin: [1, 0, 1, 1], size: [2, 5, 3, 5]}
        ccww: {begin: [1, 1, 0, 0], size: [2, 4, 4, 6]}
        ccwc: {begin: [1, 1, 0, 1], size: [2, 4, 4, 5]}
        cccw: {begin: [1, 1, 1, 0], size: [2, 4, 3, 6]}
        cccc: {begin: [1, 1, 1, 1], size: [2, 4, 3, 5]}
  - name: pattern-at-rank-5
    shape: [3, 4, 3, 5, 4]
    spread: {dtype: *main}
    matrix:
      axes:
        wwwwc: {begin: [0, 0, 0, 0, 1], size: [3, 4, 3, 5, 3]}
        wwwcw: {begin: [0, 0, 0, 1, 0], size: [3, 4, 3, 4, 4]}
        wwwcc: {begin: [0, 0, 0, 1, 1], size: [3, 4, 3, 4, 3]}
        wwcww: {begin: [0, 0, 1, 0, 0], size: [3, 4, 2, 5, 4]}
        wwcwc: {begin: [0, 0, 1, 0, 1], size: [3, 4, 2, 5, 3]}
        wwccw: {begin: [0, 0, 1, 1, 0], size: [3, 4, 2, 4, 4]}
        wwccc: {begin: [0, 0, 1, 1, 1], size: [3, 4, 2, 4, 3]}
        wcwww: {begin: [0, 1, 0, 0, 0], size: [3, 3, 3, 5, 4]}
        wcwwc: {begin: [0, 1, 0, 0, 1], size: [3, 3, 3, 5, 3]}
        wcwcw: {begin: [0, 1, 0, 1, 0], size: [3, 3, 3, 4, 4]}
        wcwcc: {begin: [0, 1, 0, 1, 1], size: [3, 3, 3, 4, 3]}
        wccww: {begin: [0, 1, 1, 0, 0], size: [3, 3, 2, 5, 4]}
        wccwc: {begin: [0, 1, 1, 0, 1], size: [3, 3, 2, 5, 3]}
        wcccw: {begin: [0, 1, 1, 1, 0], size: [3, 3, 2, 4, 4]}
        wcccc: {begin: [0, 1, 1, 1, 1], size: [3, 3, 2, 4, 3]}
        cwwww: {begin: [1, 0, 0, 0, 0], size: [2, 4, 3, 5, 4]}
        cwwwc: {begin: [1, 0, 0, 0, 1], size: [2, 4, 3, 5, 3]}
        cwwcw: {begin: [1, 0, 0, 1, 0], size: [2, 4, 3, 4, 4]}
        cwwcc: {begin: [1, 0, 0, 1, 1], size: [2, 4, 3, 4, 3]}
        cwcww: {begin: [1, 0, 1, 0, 0], size: [2, 4, 2, 5, 4]}
        cwcwc: {begin: [1, 0, 1, 0, 1], size: [2, 4, 2, 5, 3]}
        cwccw: {begin: [1, 0, 1, 1, 0], size: [2, 4, 2, 4, 4]}
        cwccc: {begin: [1, 0, 1, 1, 1], size: [2, 4, 2, 4, 3]}
        ccwww: {begin: [1, 1, 0, 0, 0], size: [2, 3, 3, 5, 4]}
        ccwwc: {begin: [1, 1, 0, 0, 1], size: [2, 3, 3, 5, 3]}
        ccwcw: {begin: [1, 1, 0, 1, 0], size: [2, 3, 3, 4, 4]}
        ccwcc: {begin: [1, 1, 0, 1, 1], size: [2, 3, 3, 4, 3]}
        cccww: {begin: [1, 1, 1, 0, 0], size: [2, 3, 2, 5, 4]}
        cccwc: {begin: [1, 1, 1, 0, 1], size: [2, 3, 2, 5, 3]}
        ccccw: {begin: [1, 1, 1, 1, 0], size: [2, 3, 2, 4, 4]}
        ccccc: {begin: [1, 1, 1, 1, 1], size: [2, 3, 2, 4, 3]}

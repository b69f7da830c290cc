why: A plain copy, or fusing axes into one run, is right only when the axes really are whole and in order. These calls
  are, or only look so.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &pairs [r2a0, r3a0, r3a1, r4a0, r4a1, r4a2, r5a0, r5a1, r5a2, r5a3]
  - &last [r1a0, r2a1, r3a2, r4a3, r5a4]
  - &first [r1a0, r2a0, r3a0, r4a0, r5a0]
  - &last-three [r3a0, r4a1, r5a2]
  - &last-two [r2a0, r3a1, r4a2, r5a3]
  - &modes [constant, constant, constant, constant, runtime]
spread: {dtype: *dtypes, embed: *last-two, around: [whole, unit], index_mode: *modes}
cases:
  - {name: identity, shape: [13], index: "0:13", spread: {dtype: *dtypes, embed: *last, around: [whole, thin],
       index_mode: *modes}}
  - {name: identity-by-clamping, shape: [13], index: "-20:20", spread: {dtype: *dtypes, embed: *first, around: [whole,
       thin], index_mode: *modes}}
  - {name: same-shape-two-reversed, shape: [5, 7], index: "::-1, ::-1"}
  - {name: whole-rows, shape: [7, 6], index: "2:6, :", spread: {dtype: *dtypes, embed: *pairs, around: [whole, unit],
       index_mode: *modes}}
  - {name: whole-rows-strided, shape: [7, 6], index: "::2, :"}
  - {name: whole-rows-reversed, shape: [7, 6], index: "5:1:-1, :"}
  - {name: rows-reversed-inside, shape: [7, 6], index: "1:5, ::-1"}
  - {name: whole-range-strided-inside, shape: [5, 7], index: ":, ::2"}
  - {name: even-rows-strided-inside, shape: [5, 8], index: "1:4, 0:8:2"}
  - {name: part-of-one-row, shape: [6, 13], index: "4:5, 2:11"}
  - {name: one-column, shape: [13, 6], index: "1:12, 4:5"}
  - {name: from-the-origin, shape: [7, 6], index: "0:5, 0:4"}
  - {name: square, shape: [6, 6], index: "1:5, 2:6"}
  - {name: output-as-wide-as-the-other-axis, shape: [5, 8], index: "1:4, 2:7"}
  - {name: same-entry-twice, shape: [7, 9], index: "1:6:2, 1:6:2"}
  - {name: last-axis-of-one, shape: [13, 1], index: "2:12:2, :"}
  - {name: reversed-axis-of-one, shape: [1, 13], index: "::-1, 3:12"}
  - {name: strided-axis-of-one, shape: [13, 1], index: "1:11, ::3"}
  - {name: whole-axis-between-cuts, shape: [5, 6, 7], index: "1:4, :, 2:6", spread: {dtype: *dtypes, embed: *last-three,
       around: [whole, unit], index_mode: *modes}}
  - {name: axis-of-one-between-cuts, shape: [6, 1, 7], index: "1:5, :, 2:6", spread: {dtype: *dtypes,
       embed: *last-three, around: [whole, unit], index_mode: *modes}}
  - {name: two-cuts-above-a-whole-axis, shape: [5, 6, 7], index: "1:4, 2:5, :", spread: {dtype: *dtypes,
       embed: *last-three, around: [whole, unit], index_mode: *modes}}
  # Every choice of the axes to cut.
  - name: cut-or-whole-at-rank-3
    shape: [4, 3, 5]
    matrix:
      index: [":, :, 1:", ":, 1:, :", ":, 1:, 1:", "1:, :, :", "1:, :, 1:", "1:, 1:, :", "1:, 1:, 1:"]
    spread: {dtype: *main}
  - name: cut-or-whole-at-rank-4
    shape: [3, 5, 4, 6]
    matrix:
      index: [":, :, :, 1:", ":, :, 1:, :", ":, :, 1:, 1:", ":, 1:, :, :", ":, 1:, :, 1:", ":, 1:, 1:, :",
        ":, 1:, 1:, 1:", "1:, :, :, :", "1:, :, :, 1:", "1:, :, 1:, :", "1:, :, 1:, 1:", "1:, 1:, :, :",
        "1:, 1:, :, 1:", "1:, 1:, 1:, :", "1:, 1:, 1:, 1:"]
    spread: {dtype: *main}
  - name: cut-or-whole-at-rank-5
    shape: [3, 4, 3, 5, 4]
    matrix:
      index: [":, :, :, :, 1:", ":, :, :, 1:, :", ":, :, :, 1:, 1:", ":, :, 1:, :, :", ":, :, 1:, :, 1:",
        ":, :, 1:, 1:, :", ":, :, 1:, 1:, 1:", ":, 1:, :, :, :", ":, 1:, :, :, 1:", ":, 1:, :, 1:, :",
        ":, 1:, :, 1:, 1:", ":, 1:, 1:, :, :", ":, 1:, 1:, :, 1:", ":, 1:, 1:, 1:, :", ":, 1:, 1:, 1:, 1:",
        "1:, :, :, :, :", "1:, :, :, :, 1:", "1:, :, :, 1:, :", "1:, :, :, 1:, 1:", "1:, :, 1:, :, :",
        "1:, :, 1:, :, 1:", "1:, :, 1:, 1:, :", "1:, :, 1:, 1:, 1:", "1:, 1:, :, :, :", "1:, 1:, :, :, 1:",
        "1:, 1:, :, 1:, :", "1:, 1:, :, 1:, 1:", "1:, 1:, 1:, :, :", "1:, 1:, 1:, :, 1:", "1:, 1:, 1:, 1:, :",
        "1:, 1:, 1:, 1:, 1:"]
    spread: {dtype: *main}

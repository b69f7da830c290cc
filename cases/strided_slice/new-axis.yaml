why: A new axis puts a 1 in the output shape and takes no input axis, so later entries and their mask bits shift against
  the axes.
op: strided_slice
anchors:
  - &dtypes [float32, int8, uint8, int16, int32, int64, bool, float16, bfloat16, float64, uint16, uint32, uint64,
    complex64, string, float8_e4m3fn, float8_e5m2]
  - &main [float32, int8, uint8, int16, int32, int64]
  - &places5 [r1a0, r1a0, r2a0, r2a1, r3a0, r3a1, r3a2, r4a0, r4a1, r4a2, r4a3, r5a0, r5a1, r5a2, r5a3, r5a4]
  - &pairs [r2a0, r3a0, r3a1, r4a0, r4a1, r4a2, r5a0, r5a1, r5a2, r5a3]
  - &ranks [r1a0, r2a1, r3a1, r4a2, r5a3]
  - &around [whole, cropped, whole, cropped, unit]
  - &modes [constant, constant, constant, constant, runtime]
shape: [13]
spread: {dtype: *dtypes, embed: *places5, around: *around, index_mode: *modes}
cases:
  - {name: before-a-range, index: "None, 2:11"}
  - {name: after-a-range, index: "3:12, None"}
  - {name: two-after, index: "1:10, None, None"}
  - {name: on-both-sides, index: "None, -2::-1, None"}
  - {name: before-a-shrink, index: "None, -4"}
  - {name: between-a-shrink-and-a-range, shape: [5, 13], index: "2, None, 1:", spread: &on-pairs {dtype: *dtypes,
       embed: *pairs, around: *around, index_mode: *modes}}
  - {name: after-a-shrink, index: "-3, None"}
  - {name: before-a-begin-mask, begin: [0, 4], end: [0, 10], strides: [1, 1], new_axis_mask: 1, begin_mask: 2}
  - {name: before-an-end-mask, begin: [0, -10], end: [0, 7], strides: [1, 2], new_axis_mask: 1, end_mask: 2}
  - {name: slots-ignored, begin: [3, 1], end: [9, 12], strides: [-2, 1], new_axis_mask: 1}
  - {name: own-mask-bits-ignored, begin: [0, 2], end: [0, 11], strides: [1, 1], new_axis_mask: 1, begin_mask: 1,
       end_mask: 1}
  - {name: beats-a-shrink, begin: [0, 2], end: [1, 12], strides: [1, 1], new_axis_mask: 1, shrink_axis_mask: 1}
  - {name: more-than-eight-entries, index: "None, None, None, None, None, None, None, None, 3:"}
  - name: new-on-every-axis
    spread: {}
    matrix:
      dtype: *main
      rank:
        r1: {shape: [19], index: "None, 1:"}
        r2: {shape: [7, 11], index: "None, 1:, :-1"}
        r3: {shape: [6, 5, 9], index: "None, 1:, :-1, :-1"}
        r4: {shape: [5, 4, 6, 7], index: "None, 1:, :-1, :-1, None, 1:"}
        r5: {shape: [4, 6, 3, 5, 7], index: "None, 1:, :-1, :-1, None, 1:, :-1"}
  - {name: stride-zero-ignored, begin: [0, 1], end: [0, 9], strides: [0, 1], new_axis_mask: 1,
     spread: {dtype: *main, embed: *ranks}}

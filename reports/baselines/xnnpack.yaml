# Known failures and skips. The first entry that takes a case says how it must fail.
# `--update-baseline` rewrites this file and keeps each `reason`, but no comments.
format: 1
cases: [builtin]
known:
- reason: XNNPACK does not take these, so the CPU kernel would answer.
  outcome: skipped
  dtype: [bfloat16, bool, complex128, complex64, float64, float8_e4m3fn, float8_e5m2, int16, int32, int4, int64, string,
    uint16, uint32, uint64]
  except: split/invalid/no-outputs[*

- reason: XNNPACK does not take these, so the CPU kernel would answer.
  outcome: skipped
  op: split_v

- reason: XNNPACK does not take these, so the CPU kernel would answer.
  outcome: skipped
  op: strided_slice
  with: wide-stride

- reason: XNNPACK does not take these, so the CPU kernel would answer.
  outcome: skipped
  with: runtime-indices

- reason: XNNPACK does not take these, so the CPU kernel would answer.
  outcome: skipped
  op: strided_slice
  with: negative-stride

- reason: XNNPACK does not take these, so the CPU kernel would answer.
  outcome: skipped
  op: strided_slice
  with: shrink

- reason: XNNPACK does not take these, so the CPU kernel would answer.
  outcome: skipped
  op: strided_slice
  with: new-axis

- reason: XNNPACK does not take these, so the CPU kernel would answer.
  outcome: skipped
  op: strided_slice
  with: ellipsis

- reason: XNNPACK does not take these, so the CPU kernel would answer.
  outcome: skipped
  op: split
  with: many-outputs

- reason: XNNPACK does not take these, so the CPU kernel would answer.
  outcome: skipped
  op: split
  with: one-output

- reason: XNNPACK does not take these, so the CPU kernel would answer.
  outcome: skipped
  op: [slice, strided_slice]
  class: [disputed, invalid]
  without: breaks-past-end
  except:
  - slice/invalid/begin-past-the-length-with-minus-one[*
  - slice/invalid/int64-begin-past-32-bits[*
  - strided_slice/disputed/offset-past-the-axis
  - strided_slice/disputed/offset-from-a-negative-begin-to-zero
  - strided_slice/disputed/offset-with-end-mask

- reason: XNNPACK does not take these, so the CPU kernel would answer.
  outcome: skipped
  op: slice
  with: empty-output
  except:
  - slice/empty/minus-one-at-the-length[*
  - slice/empty/input-minus-one[*
  - slice/empty/at-the-length-on-every-axis[float32-r1]
  - slice/empty/at-the-length-on-every-axis[int8-r1]
  - slice/empty/at-the-length-on-every-axis[uint8-r1]
  - survivors/rank-six/no-size[rest-of-nothing-r6a5]

- reason: XNNPACK does not take these, so the CPU kernel would answer.
  outcome: skipped
  with: unquantized

- reason: XNNPACK does not take these, so the CPU kernel would answer.
  outcome: skipped
  op: strided_slice
  with: short-indices

- reason: XNNPACK does not take these, so the CPU kernel would answer.
  outcome: skipped
  op: split
  match: split/pieces/*
  except:
  - split/pieces/two-halves[*
  - split/pieces/two-single-indices[*
  - split/pieces/three-of-five[*
  - split/pieces/three-single-indices[*
  - split/pieces/four-of-two[*
  - split/pieces/four-of-four[*
  - split/pieces/four-single-indices[*

- reason: XNNPACK does not take these, so the CPU kernel would answer.
  outcome: skipped
  op: strided_slice
  with: stray-mask-bits
  without: begin-mask

- reason: XNNPACK does not take these, so the CPU kernel would answer.
  outcome: skipped
  op: slice
  min_rank: 7

- reason: XNNPACK does not take these, so the CPU kernel would answer.
  outcome: skipped
  op: slice
  match: slice/invalid/int64-end-overflows

- reason: XNNPACK does not take these, so the CPU kernel would answer.
  outcome: skipped
  op: split
  match:
  - split/channel-groups/channels[1x3x2x12-6]
  - split/channel-groups/channels[2x3x2x24-6]
  - split/channel-groups/channels[1x3x2x36-6]
  - split/channel-groups/channels[1x3x2x60-6]
  - split/disputed/int64-axis

- reason: XNNPACK takes the operator, then fails to prepare it.
  outcome: refused
  rank: 0

- reason: XNNPACK takes the operator, then fails to prepare it.
  outcome: refused
  op: split
  match: split/high-rank/ranks-7-to-9[*

- reason: SLICE bounds are not checked, and SPLIT with no outputs crashes.
  outcome: accepted
  class: invalid
  without: [breaks-uneven, breaks-axis-range]

- reason: An end of 0 is taken for "to the end", so an empty result is not empty.
  outcome: wrong
  op: strided_slice
  with: backwards-range
  match: strided_slice/corners/*

- reason: An end of 0 is taken for "to the end", so an empty result is not empty.
  outcome: wrong
  op: strided_slice
  with: empty-output
  without: [end-mask, negative-begin, clamped-end]
  except:
  - strided_slice/empty/begin-equals-end[*
  - strided_slice/empty/backwards[*
  - strided_slice/known-bugs/begin-at-the-length
  - strided_slice/offset/*
  - survivors/empty-ranges/two-axes[*

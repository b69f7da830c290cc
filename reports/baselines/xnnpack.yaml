# Known failures and skips. The first entry that takes a case says how it must fail.
format: 1
edition: 8
cases: [builtin]
known:
- reason: XNNPACK takes only float32, float16, int8 and uint8.
  outcome: skipped
  dtype: [bfloat16, bool, complex128, complex64, float64, float8_e4m3fn, float8_e5m2, int16, int32, int4, int64, string,
    uint16, uint32, uint64]
  except: split/invalid/no-outputs[*

- reason: XNNPACK has no SPLIT_V.
  outcome: skipped
  op: split_v

- reason: XNNPACK takes only constant indices.
  outcome: skipped
  with: runtime-indices

- reason: XNNPACK takes int8 and uint8 only with quantization.
  outcome: skipped
  with: unquantized

- reason: XNNPACK takes only stride 1.
  outcome: skipped
  with: wide-stride

- reason: XNNPACK takes only stride 1.
  outcome: skipped
  with: negative-stride

- reason: XNNPACK declines shrink_axis_mask.
  outcome: skipped
  with: shrink

- reason: XNNPACK declines new_axis_mask.
  outcome: skipped
  with: new-axis

- reason: XNNPACK declines ellipsis_mask.
  outcome: skipped
  with: ellipsis

- reason: XNNPACK needs one entry for each axis.
  outcome: skipped
  with: short-indices

- reason: XNNPACK splits only into two to four pieces.
  outcome: skipped
  op: split
  with: many-outputs

- reason: XNNPACK splits only into two to four pieces.
  outcome: skipped
  op: split
  with: one-output

- reason: XNNPACK declines a SLICE with a size of 0.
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

- reason: XNNPACK declines a SLICE above rank 6.
  outcome: skipped
  op: slice
  min_rank: 7

- reason: XNNPACK declines the call, and the CPU kernel refuses it or would answer.
  outcome: skipped
  op: [slice, strided_slice]
  class: [disputed, invalid]
  without: breaks-past-end
  except:
  - slice/invalid/begin-past-the-length-with-minus-one[*
  - slice/invalid/int64-begin-past-32-bits[*
  - strided_slice/disputed/offset-from-a-negative-begin-to-zero
  - survivors/offset-masks/*

- reason: XNNPACK takes a scalar, then fails to prepare it.
  outcome: refused
  rank: 0

- reason: XNNPACK takes a SPLIT above rank 6, then fails to prepare it.
  outcome: refused
  op: split
  min_rank: 7

- reason: A num_splits below 1 crashes it.
  outcome: crash
  op: split
  with: breaks-split-count

- reason: SLICE's bounds are not checked.
  outcome: accepted
  op: slice
  class: invalid
  except:
  - slice/invalid/int64-end-overflows
  - survivors/skipped-checks/*
  - survivors/overflowing-ends/*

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
  - survivors/thin-corners/*

- reason: An end of 0 is taken for "to the end", so an empty result is not empty.
  outcome: wrong
  op: strided_slice
  with: [backwards-range, clamped-begin, end-mask]

- reason: XNNPACK splits only into two to four pieces.
  outcome: skipped
  op: split
  match:
  - split/channel-groups/channels[1x3x2x12-6]
  - split/channel-groups/channels[2x3x2x24-6]
  - split/channel-groups/channels[1x3x2x36-6]
  - split/channel-groups/channels[1x3x2x60-6]
  - split/pieces/five-of-three[*
  - split/pieces/seven-single-indices[*
  - split/pieces/eight-of-three[*
  - split/pieces/single-indices-main-types[*

- reason: XNNPACK declines these masks even where their bits lie past the entries.
  outcome: skipped
  op: strided_slice
  with: stray-mask-bits
  without: begin-mask

- reason: XNNPACK declines the call, and the CPU kernel refuses it or would answer.
  outcome: skipped
  match:
  - slice/invalid/int64-end-overflows
  - split/disputed/int64-axis
  - survivors/skipped-checks/empty[slice-*

- reason: XNNPACK splits only into two to four pieces.
  outcome: skipped
  op: split
  match: survivors/values-by-path/one-split[*

- reason: The interpreter refuses these illegal calls before the delegate runs.
  outcome: skipped
  op: slice
  match: survivors/overflowing-ends/*

/* SLICE, STRIDED_SLICE, SPLIT and SPLIT_V for every fixed-width type, with no heap. It is C99, and also C++.
 * Each operator checks its parameters, works out a box of the input, and hands that to copy_box. */
#include <string.h>

#include "slicecheck.h"

const slicecheck_kernel_info slicecheck_kernel = {SLICECHECK_VERSION, "example", /*alignment*/ 0, /*padding*/ 0};

enum { MAX_RANK = 16, MAX_ENTRIES = 31 };

/* On each axis, `count` indices, `step` apart, from `start`. */
typedef struct {
  int32_t start[MAX_RANK], step[MAX_RANK], count[MAX_RANK];
} box;

static int refuse(slicecheck_call *call, const char *why) {
  call->message = why;
  return SLICECHECK_REFUSED;
}

static void whole_box(const slicecheck_tensor *input, box *b) {
  for (int32_t axis = 0; axis < input->rank; axis++) {
    b->start[axis] = 0;
    b->step[axis] = 1;
    b->count[axis] = input->shape[axis];
  }
}

/* Elements move as bits. Passing them through a number type could quiet a NaN or flush a subnormal. */
static void copy_element(int32_t bits, unsigned char *out, size_t to, const unsigned char *in, size_t from) {
  if (bits == 4) {
    unsigned nibble = (unsigned)(in[from / 2] >> (from % 2 * 4)) & 15u;
    out[to / 2] = (unsigned char)(to % 2 ? out[to / 2] | nibble << 4 : nibble);
  } else {
    size_t size = (size_t)bits / 8;
    memcpy(out + to * size, in + from * size, size);
  }
}

/* Gives an output its shape, and fills it with the box's elements in row-major order. */
static int copy_box(slicecheck_call *call, const box *b, int32_t output, int32_t rank, const int32_t *shape) {
  const slicecheck_tensor *input = &call->input;
  int32_t at[MAX_RANK] = {0};
  size_t total = 1;
  if (!call->set_shape(call, output, rank, shape)) return refuse(call, "there is no room for the output");
  for (int32_t axis = 0; axis < input->rank; axis++) total *= (size_t)b->count[axis];
  for (size_t to = 0; to < total; to++) {
    size_t from = 0;
    for (int32_t axis = 0; axis < input->rank; axis++) {
      from = from * (size_t)input->shape[axis] + (size_t)(b->start[axis] + at[axis] * b->step[axis]);
    }
    copy_element(call->element_bits, (unsigned char *)call->outputs[output].data, to,
                 (const unsigned char *)input->data, from);
    for (int32_t axis = input->rank - 1; axis >= 0 && ++at[axis] == b->count[axis]; axis--) at[axis] = 0;
  }
  return SLICECHECK_OK;
}

int slicecheck_slice(slicecheck_call *call, const slicecheck_slice_params *p) {
  const int32_t rank = call->input.rank;
  box b;
  if (rank > MAX_RANK) return SLICECHECK_UNSUPPORTED;
  if (p->begin.count != rank || p->size.count != rank) return refuse(call, "begin and size need one entry per axis");
  whole_box(&call->input, &b);
  for (int32_t axis = 0; axis < rank; axis++) {
    const int64_t length = call->input.shape[axis], begin = slicecheck_index(p->begin, axis);
    int64_t size = slicecheck_index(p->size, axis);
    if (begin < 0 || begin > length) return refuse(call, "begin is outside the axis");
    if (size == -1) size = length - begin;
    /* Not begin + size > length, which can overflow. */
    if (size < 0 || size > length - begin) return refuse(call, "size is negative or reaches past the axis");
    b.start[axis] = (int32_t)begin;
    b.count[axis] = (int32_t)size;
  }
  return copy_box(call, &b, 0, rank, b.count);
}

static int bit(int32_t mask, int32_t i) { return (int)((uint32_t)mask >> i & 1u); }

static int64_t clamp(int64_t value, int64_t low, int64_t high) {
  return value < low ? low : value > high ? high : value;
}

static int64_t saturating_add(int64_t a, int64_t b) {
  if (b > 0 && a > INT64_MAX - b) return INT64_MAX;
  if (b < 0 && a < INT64_MIN - b) return INT64_MIN;
  return a + b;
}

/* Entry i as begin:end:stride on an axis. */
static void take_range(const slicecheck_strided_slice_params *p, int32_t i, int64_t length, box *b, int32_t axis) {
  /* A stride longer than any axis takes one element, however long it is. */
  const int64_t stride = clamp(slicecheck_index(p->strides, i), -INT32_MAX, INT32_MAX);
  /* Walking down, -1 stands for "just before element 0". */
  const int64_t low = stride > 0 ? 0 : -1, high = length + low;
  int64_t begin = slicecheck_index(p->begin, i), end = slicecheck_index(p->end, i), distance;
  if (p->offset) end = saturating_add(begin, end);
  begin = clamp(begin < 0 ? begin + length : begin, low, high);
  end = clamp(end < 0 ? end + length : end, low, high);
  if (bit(p->begin_mask, i)) begin = stride > 0 ? low : high;
  if (bit(p->end_mask, i)) end = stride > 0 ? high : low;
  distance = stride > 0 ? end - begin : begin - end;
  b->start[axis] = (int32_t)begin;
  b->step[axis] = (int32_t)stride;
  b->count[axis] = distance > 0 ? (int32_t)((distance - 1) / (stride > 0 ? stride : -stride) + 1) : 0;
}

int slicecheck_strided_slice(slicecheck_call *call, const slicecheck_strided_slice_params *p) {
  const slicecheck_tensor *input = &call->input;
  const int32_t entries = p->begin.count;
  const uint32_t ellipses = (uint32_t)p->ellipsis_mask;
  int32_t shape[MAX_RANK + MAX_ENTRIES], rank = 0, axis = 0, taken = 0;
  box b;
  if (input->rank > MAX_RANK) return SLICECHECK_UNSUPPORTED;
  if (p->end.count != entries || p->strides.count != entries || entries > MAX_ENTRIES) {
    return refuse(call, "begin, end and strides need the same number of entries, at most 31");
  }
  if (ellipses & (ellipses - 1)) return refuse(call, "there is more than one ellipsis");
  /* Mask bits count entries, not axes. An ellipsis and a new axis take no axis of their own. */
  for (int32_t i = 0; i < entries; i++) taken += !bit(p->ellipsis_mask, i) && !bit(p->new_axis_mask, i);
  if (taken > input->rank) return refuse(call, "there are more entries than axes");

  whole_box(input, &b);
  for (int32_t i = 0; i < entries; i++) {
    if (bit(p->ellipsis_mask, i)) {
      for (int32_t spare = input->rank - taken; spare > 0; spare--) shape[rank++] = input->shape[axis++];
    } else if (bit(p->new_axis_mask, i)) {
      shape[rank++] = 1;
    } else if (slicecheck_index(p->strides, i) == 0) {
      return refuse(call, "a stride is 0");
    } else if (bit(p->shrink_axis_mask, i)) {
      /* Only begin counts here. It is wrapped, but not clamped. */
      int64_t index = slicecheck_index(p->begin, i);
      if (index < 0) index += input->shape[axis];
      if (slicecheck_index(p->strides, i) < 0 || index < 0 || index >= input->shape[axis]) {
        return refuse(call, "a shrunk axis needs a positive stride and an index within it");
      }
      b.start[axis] = (int32_t)index;
      b.count[axis++] = 1;
    } else {
      take_range(p, i, input->shape[axis], &b, axis);
      shape[rank++] = b.count[axis++];
    }
  }
  while (axis < input->rank) shape[rank++] = input->shape[axis++];
  return copy_box(call, &b, 0, rank, shape);
}

/* The axis counted from the front, or -1 if it is not a legal one. */
static int32_t wrap_axis(slicecheck_indices operand, int32_t rank) {
  const int64_t axis = slicecheck_index(operand, 0);
  if (operand.dtype != SLICECHECK_INT32 || axis < -rank || axis >= rank) return -1;
  return (int32_t)(axis < 0 ? axis + rank : axis);
}

int slicecheck_split(slicecheck_call *call, const slicecheck_split_params *p) {
  const int32_t rank = call->input.rank, axis = wrap_axis(p->axis, rank);
  int status = SLICECHECK_OK;
  box b;
  if (rank > MAX_RANK) return SLICECHECK_UNSUPPORTED;
  if (axis < 0) return refuse(call, "the axis must be int32 and within the rank");
  if (p->num_splits < 1 || call->input.shape[axis] % p->num_splits != 0) {
    return refuse(call, "num_splits must be positive and divide the axis");
  }
  whole_box(&call->input, &b);
  b.count[axis] /= p->num_splits;
  for (int32_t i = 0; i < p->num_splits && status == SLICECHECK_OK; i++) {
    status = copy_box(call, &b, i, rank, b.count);
    b.start[axis] += b.count[axis];
  }
  return status;
}

int slicecheck_split_v(slicecheck_call *call, const slicecheck_split_v_params *p) {
  const int32_t rank = call->input.rank, axis = wrap_axis(p->axis, rank), pieces = p->size_splits.count;
  int status = SLICECHECK_OK, inferred = 0;
  int64_t rest;
  box b;
  if (rank > MAX_RANK) return SLICECHECK_UNSUPPORTED;
  if (axis < 0) return refuse(call, "the axis must be int32 and within the rank");
  rest = call->input.shape[axis];
  for (int32_t i = 0; i < pieces; i++) {
    const int64_t size = slicecheck_index(p->size_splits, i);
    if (size == -1 && !inferred++) continue;
    if (size < 0 || size > rest) return refuse(call, "the sizes must be at least 0, but for one -1, and fit the axis");
    rest -= size;
  }
  if (pieces == 0 || (rest != 0 && !inferred)) return refuse(call, "the sizes must add up to the axis");
  whole_box(&call->input, &b);
  for (int32_t i = 0; i < pieces && status == SLICECHECK_OK; i++) {
    const int64_t size = slicecheck_index(p->size_splits, i);
    b.count[axis] = (int32_t)(size == -1 ? rest : size);
    status = copy_box(call, &b, i, rank, b.count);
    b.start[axis] += b.count[axis];
  }
  return status;
}

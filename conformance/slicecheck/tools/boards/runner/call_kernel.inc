/* Part of slicecheck_runner.c: calls a kernel that is written against slicecheck.h. */

/* Where weak symbols are sure to work, an operator may be left undefined. */
#if defined(__GNUC__) && defined(__ELF__)
#pragma weak slicecheck_slice
#pragma weak slicecheck_strided_slice
#pragma weak slicecheck_split
#pragma weak slicecheck_split_v
#define CALL(function, params) \
  (function ? function(call, &params) : skip(call, "the kernel does not define this operator"))
#else
#define CALL(function, params) function(call, &params)
#endif

enum { SLICE = 65, STRIDED_SLICE = 45, SPLIT = 49, SPLIT_V = 102 }; /* BuiltinOperator in the schema */
enum { MAX_OPERANDS = 3 };                                         /* the most that one of these has */

static int skip(slicecheck_call *call, const char *why) {
  call->message = why;
  return SLICECHECK_UNSUPPORTED;
}

static int known_header(void) {
  return slicecheck_kernel.header_version >= 1 && slicecheck_kernel.header_version <= SLICECHECK_VERSION;
}

static const char *kernel_version(void) {
  return known_header() && slicecheck_kernel.version ? slicecheck_kernel.version : "";
}

static int has_shape(const slicecheck_tensor *tensor, int32_t rank, const int32_t *shape) {
  return rank == tensor->rank && (!rank || !memcmp(shape, tensor->shape, 4 * (size_t)rank));
}

static int set_shape(slicecheck_call *call, int32_t i, int32_t rank, const int32_t *shape) {
  const size_t size = 4 * (size_t)rank;
  int32_t *copy;
  (void)call;
  if (now.fault) return 0;
  if (i < 0 || (uint32_t)i >= now.num_outputs || rank < 0 || rank > MAX_RANK) {
    now.fault = rank < 0 || rank > MAX_RANK ? "bad-rank" : "bad-output";
    return 0;
  }
  now.outputs[i].stated = 1;
  if (has_shape(&now.tensors[i], rank, shape)) return 1;
  open_line("shape");
  put_number((int32_t)now.lines); /* a shape may be stated twice, and the last one counts */
  put_number(i);
  for (int32_t axis = 0; axis < rank; axis++) put_number(shape[axis]);
  send_line();
  copy = (int32_t *)allocate_plain(size);
  if (copy && rank) memcpy(copy, shape, size);
  if (!copy || !place_output((uint32_t)i, rank, copy)) now.fault = "bad-shape";
  return !now.fault;
}

static slicecheck_indices next_indices(void) {
  slicecheck_indices indices;
  indices.dtype = (int32_t)next_word();
  indices.count = (int32_t)next_word();
  indices.data = next_input(indices.dtype == SLICECHECK_INT64 ? 64 : 32);
  return indices;
}

static int dispatch(uint32_t op, slicecheck_call *call, const slicecheck_indices *operands, const int32_t *options) {
  if (op == SLICE) {
    const slicecheck_slice_params params = {operands[0], operands[1]};
    return CALL(slicecheck_slice, params);
  } else if (op == STRIDED_SLICE) {
    const slicecheck_strided_slice_params params = {
        operands[0], operands[1], operands[2], options[0], options[1], options[2], options[3], options[4], options[5]};
    return CALL(slicecheck_strided_slice, params);
  } else if (op == SPLIT) {
    const slicecheck_split_params params = {operands[0], options[0]};
    return CALL(slicecheck_split, params);
  } else {
    const slicecheck_split_v_params params = {operands[1], operands[0]};
    return CALL(slicecheck_split_v, params);
  }
}

/* A decoy's answer is not judged, so it gets no other buffer. */
static int keep_shape(slicecheck_call *call, int32_t i, int32_t rank, const int32_t *shape) {
  return i >= 0 && i < call->num_outputs && has_shape(&now.tensors[i], rank, shape);
}

/* Other run-time indices in the same buffers, which expose a kernel that reads them only once. */
static void send_decoy(uint32_t op, slicecheck_call call, const slicecheck_indices *operands, const int32_t *options) {
  for (uint32_t i = 1; i < now.num_inputs; i++) {
    memcpy(now.inputs[i].data, next_block().data, now.inputs[i].original.size);
  }
  call.set_shape = keep_shape;
  dispatch(op, &call, operands, options);
  for (uint32_t i = 0; i < now.num_inputs; i++) {
    memcpy(now.inputs[i].data, now.inputs[i].original.data, now.inputs[i].original.size);
  }
  for (uint32_t i = 0; i < now.num_outputs; i++) memset(now.tensors[i].data, POISON[now.run], now.outputs[i].size);
}

/* Whether it was called. */
static int call_kernel(int *returned, const char **message) {
  static input inputs[1 + MAX_OPERANDS];
  slicecheck_call call;
  slicecheck_indices operands[MAX_OPERANDS] = {{NULL, 0, 0}};
  const uint32_t op = next_word(), num_operands = next_word(), scale = next_word();
  const int32_t *options;
  block shape;
  if (op != SLICE && op != STRIDED_SLICE && op != SPLIT && op != SPLIT_V) {
    *returned = skip(&call, "slicecheck.h has no function for this operator");
    *message = call.message;
    now.num_outputs = 0;
    return 1;
  }
  now.inputs = inputs;
  now.alignment = slicecheck_kernel.alignment;
  now.padding = slicecheck_kernel.padding;
  if (!known_header() || now.alignment & (now.alignment - 1)) {
    now.fault = "bad-kernel";
    return 0;
  }
  memcpy(&call.scale, &scale, 4);
  call.zero_point = (int32_t)next_word();
  call.dtype = (int32_t)next_word();
  call.runtime_indices = (int32_t)next_word();
  options = (const int32_t *)next_block().data;
  shape = next_block();
  call.input.shape = (const int32_t *)shape.data;
  call.input.rank = (int32_t)(shape.size / 4);
  call.input.data = next_input(now.bits);
  for (uint32_t i = 0; i < num_operands; i++) operands[i] = next_indices();
  next_outputs();
  if (now.fault) return 0;
  call.outputs = now.tensors;
  call.num_outputs = (int32_t)now.num_outputs;
  call.element_bits = (int32_t)now.bits;
  call.message = NULL;
  call.set_shape = set_shape;
  if (next_word()) send_decoy(op, call, operands, options);
  *returned = dispatch(op, &call, operands, options);
  *message = call.message;
  return 1;
}

/* Serves any kernel that implements slicecheck.h on stdin and stdout, for a device that has no Python.
 *     cc -std=c99 -I FOLDER_OF_THE_HEADER -o serve serve.c kernel.c
 * It has no guard bytes. Outputs start out filled with 0xA5, and keep the shapes that the kernel states. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "slicecheck.h"

/* So that a kernel may lack an operator. */
#pragma weak slicecheck_slice
#pragma weak slicecheck_strided_slice
#pragma weak slicecheck_split
#pragma weak slicecheck_split_v

enum { MAX_OUTPUTS = 4096, MAX_RANK = 96, MAX_BLOCKS = 4 * MAX_OUTPUTS + 16, MAX_BYTES = 1 << 28 };

static const struct { const char *name; int32_t code, bits; } dtypes[] = {
    {"float32", SLICECHECK_FLOAT32, 32}, {"float16", SLICECHECK_FLOAT16, 16}, {"bfloat16", SLICECHECK_BFLOAT16, 16},
    {"float64", SLICECHECK_FLOAT64, 64}, {"int4", SLICECHECK_INT4, 4}, {"int8", SLICECHECK_INT8, 8},
    {"int16", SLICECHECK_INT16, 16}, {"int32", SLICECHECK_INT32, 32}, {"int64", SLICECHECK_INT64, 64},
    {"uint8", SLICECHECK_UINT8, 8}, {"uint16", SLICECHECK_UINT16, 16}, {"uint32", SLICECHECK_UINT32, 32},
    {"uint64", SLICECHECK_UINT64, 64}, {"complex64", SLICECHECK_COMPLEX64, 64}, {"bool", SLICECHECK_BOOL, 8},
    {"complex128", SLICECHECK_COMPLEX128, 128}, {"float8_e4m3fn", SLICECHECK_FLOAT8_E4M3FN, 8},
    {"float8_e5m2", SLICECHECK_FLOAT8_E5M2, 8}};

static char *line;
static void *blocks[MAX_BLOCKS];
static int num_blocks;
static slicecheck_tensor outputs[MAX_OUTPUTS];
static char stated[MAX_OUTPUTS];

static void fail(const char *why) {
  fprintf(stderr, "serve: %s\n", why);
  exit(1);
}

/* Memory that lasts until the next request, with the alignment and padding that the kernel asks for. */
static void *allocate(size_t size) {
  const size_t alignment = slicecheck_kernel.alignment > 16 ? slicecheck_kernel.alignment : 16;
  char *block = num_blocks < MAX_BLOCKS ? malloc(size + alignment + slicecheck_kernel.padding) : NULL;
  if (!block) fail("out of memory");
  blocks[num_blocks++] = block;
  return memset(block + alignment - (uintptr_t)block % alignment, 0xA5, size);
}

static int read_line(void) {
  static size_t room;
  size_t length = 0;
  do {
    if (room - length < 2 && !(line = realloc(line, room = 2 * room + 4096))) fail("out of memory");
    if (!fgets(line + length, (int)(room - length), stdin)) return 0;
    length += strlen(line + length);
  } while (line[length - 1] != '\n');
  return 1;
}

/* The text after `key=`. */
static char *field(const char *key) {
  char pattern[32], *found;
  snprintf(pattern, sizeof pattern, " %s=", key);
  if (!(found = strstr(line, pattern))) fail("a field is missing");
  return found + strlen(pattern);
}

static int is(const char *key, const char *word) {
  return !strncmp(field(key), word, strlen(word)) && field(key)[strlen(word)] == ' ';
}

static int32_t number(const char *key) { return (int32_t)strtoll(field(key), NULL, 10); }

/* One number, or a list of them. */
static slicecheck_indices numbers(char *text, int wide) {
  const size_t length = strcspn(text += *text == '[', "] ");
  void *data = allocate((length / 2 + 1) * sizeof(int64_t));
  slicecheck_indices list = {data, wide ? SLICECHECK_INT64 : SLICECHECK_INT32, 0};
  for (const char *end = text + length; text < end; text++, list.count++) {
    const int64_t value = strtoll(text, &text, 10);
    if (wide) ((int64_t *)data)[list.count] = value;
    else ((int32_t *)data)[list.count] = (int32_t)value;
  }
  return list;
}

static slicecheck_indices operand(const char *key) { return numbers(field(key), is("index_dtype", "int64")); }

static size_t bytes(const slicecheck_tensor *tensor, int32_t bits) {
  double size = bits; /* cannot overflow */
  for (int32_t axis = 0; axis < tensor->rank; axis++) {
    if (tensor->shape[axis] < 0) fail("a shape has a negative length");
    size *= tensor->shape[axis];
  }
  if (size > 8.0 * MAX_BYTES) fail("a tensor is too large");
  return (size_t)((size + 7) / 8);
}

static slicecheck_tensor tensor(char *shape, int32_t bits) {
  const slicecheck_indices lengths = numbers(shape, 0);
  slicecheck_tensor made = {NULL, lengths.data, lengths.count};
  made.data = allocate(bytes(&made, bits));
  return made;
}

static int set_shape(slicecheck_call *call, int32_t i, int32_t rank, const int32_t *shape) {
  int32_t *copy;
  size_t before;
  if (i < 0 || i >= call->num_outputs || rank < 0 || rank > MAX_RANK) fail("set_shape got a bad output or rank");
  before = bytes(&outputs[i], call->element_bits);
  copy = allocate((size_t)rank * sizeof *copy);
  for (int32_t axis = 0; axis < rank; axis++) copy[axis] = shape[axis];
  outputs[i].shape = copy;
  outputs[i].rank = rank;
  if (bytes(&outputs[i], call->element_bits) > before) outputs[i].data = allocate(bytes(&outputs[i], call->element_bits));
  return stated[i] = 1;
}

static int invoke(slicecheck_call *call) {
  if (is("op", "slice") && slicecheck_slice) {
    const slicecheck_slice_params p = {operand("begin"), operand("size")};
    return slicecheck_slice(call, &p);
  }
  if (is("op", "strided_slice") && slicecheck_strided_slice) {
    const slicecheck_strided_slice_params p = {
        operand("begin"),        operand("end"),          operand("strides"),         number("begin_mask"), number("end_mask"),
        number("ellipsis_mask"), number("new_axis_mask"), number("shrink_axis_mask"), number("offset")};
    return slicecheck_strided_slice(call, &p);
  }
  if (is("op", "split") && slicecheck_split) {
    const slicecheck_split_params p = {operand("axis"), number("num_splits")};
    return slicecheck_split(call, &p);
  }
  if (is("op", "split_v") && slicecheck_split_v) {
    const slicecheck_split_v_params p = {numbers(field("axis"), 0), operand("size_splits")};
    return slicecheck_split_v(call, &p);
  }
  call->message = "the kernel has no such operator";
  return SLICECHECK_UNSUPPORTED;
}

static int digit(char c) { return c <= '9' ? c - '0' : c - 'a' + 10; }

/* Returns 0 for a dtype that slicecheck.h lacks. */
static int parse(slicecheck_call *call) {
  const char *hex = field("input");
  for (size_t i = 0; i < sizeof dtypes / sizeof *dtypes; i++) {
    if (is("dtype", dtypes[i].name)) call->dtype = dtypes[i].code, call->element_bits = dtypes[i].bits;
  }
  if (!call->element_bits) return 0;
  call->input = tensor(field("shape"), call->element_bits);
  for (size_t i = 0, size = bytes(&call->input, call->element_bits); i < size; i++) {
    ((unsigned char *)call->input.data)[i] = (unsigned char)(digit(hex[2 * i]) << 4 | digit(hex[2 * i + 1]));
  }
  for (char *at = field("output_shapes"); *at != ']'; at = strchr(at, ']') + 1) {
    stated[call->num_outputs] = 0;
    outputs[call->num_outputs++] = tensor(at + 1, call->element_bits);
  }
  call->outputs = outputs;
  call->scale = strtof(field("scale"), NULL);
  call->zero_point = number("zero_point");
  call->runtime_indices = is("index_mode", "runtime");
  call->set_shape = set_shape;
  return 1;
}

static void print_output(const slicecheck_call *call, int32_t i) {
  const unsigned char *data = outputs[i].data;
  fputs(stated[i] ? " [" : " ?", stdout);
  for (int32_t axis = 0; stated[i] && axis < outputs[i].rank; axis++) {
    printf("%s%" PRId32, axis ? "," : "", outputs[i].shape[axis]);
  }
  fputs(stated[i] ? "]:" : ":", stdout);
  for (size_t n = 0, size = bytes(&outputs[i], call->element_bits); n < size; n++) printf("%02x", data[n]);
}

int main(void) {
  static const char *const words[] = {"ok", "refused", "unsupported"};
  printf("@slicecheck protocol 1 %s\n", slicecheck_kernel.version ? slicecheck_kernel.version : "");
  while (!fflush(stdout) && read_line()) {
    slicecheck_call call = {0};
    const int status = parse(&call) ? invoke(&call) : SLICECHECK_UNSUPPORTED;
    printf("@slicecheck %ld %s", strtol(line + strlen("id="), NULL, 10), status < 0 || status > 2 ? "error" : words[status]);
    if (status != SLICECHECK_OK && call.message) printf(" %.*s", (int)strcspn(call.message, "\n"), call.message);
    for (int32_t i = 0; status == SLICECHECK_OK && i < call.num_outputs; i++) print_output(&call, i);
    putchar('\n');
    while (num_blocks) free(blocks[--num_blocks]);
  }
  return 0;
}

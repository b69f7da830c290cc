/* An external delegate that takes float32 SLICE. Its options choose a fault and its flags.
 * The structs follow TensorFlow Lite's ABI, as far as they are needed here. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { OK = 0, FAILED = 1, FLOAT32 = 1, INT32 = 2, READ_ONLY = 1, DYNAMIC = 4, SLICE = 65, MAX_RANK = 8 };

typedef struct { int size, data[]; } Ints;
typedef struct { Ints *inputs, *outputs; } Node;
typedef struct Context Context;
typedef struct Delegate Delegate;

typedef struct {
  int type;
  void *data;
  Ints *dims;
  struct { float scale; int32_t zero_point; } unused_params;
  int allocation;
  size_t bytes;
  void *unused_pointers[3];
  int unused_handle;
  bool unused_flags[2];
  struct { int type; void *params; } unused_quantization;
  void *unused_tail[2];
} Tensor;

typedef struct {
  void *unused_init, *unused_free;
  int (*prepare)(Context *, Node *), (*invoke)(Context *, Node *);
  void *unused_profiling;
  int32_t code;
  const char *name;
  int version;
  void *unused_tail[2];
  uint64_t unused_inplace;
} Kernel;

struct Context {
  size_t tensor_count;
  int (*plan)(Context *, Ints **);
  Tensor *tensors;
  void *unused_impl;
  int (*resize)(Context *, Tensor *, Ints *);
  void (*report)(Context *, const char *, ...);
  void *unused_add;
  int (*node)(Context *, int, Node **, Kernel **);
  int (*replace)(Context *, Kernel, const Ints *, Delegate *);
};

struct Delegate {
  void *unused_data;
  int (*prepare)(Context *, Delegate *);
  void *unused_handles[3];
  int64_t flags;
  void *unused_builder;
};

static char fault[32];
static int32_t begin[MAX_RANK];
static int runs;
static const Ints *operands; /* of the SLICE: the node that replaces it lists them in another order */

static bool has(const char *name) { return strcmp(fault, name) == 0; }
static Tensor *input(Context *c, int i) { return &c->tensors[operands->data[i]]; }
static Tensor *output(Context *c, Node *n) { return &c->tensors[n->outputs->data[0]]; }

static int size_output(Context *c, Node *n) {
  const Ints *shape = input(c, 0)->dims;
  const int32_t *from = input(c, 1)->data, *size = input(c, 2)->data;
  Ints *dims = malloc(sizeof(Ints) + MAX_RANK * sizeof(int)); /* the interpreter frees it */
  dims->size = shape->size;
  for (int i = 0; i < shape->size; i++) {
    dims->data[i] = size[i] == -1 ? shape->data[i] - from[i] : size[i];
    if (from[i] < 0 || dims->data[i] < 0 || dims->data[i] > shape->data[i] - from[i]) {
      free(dims);
      c->report(c, "toy: the box is outside the input.");
      return FAILED;
    }
    if (!(has("reads-once") && runs)) begin[i] = from[i];
  }
  if (has("flat"))
    for (; dims->size > 1; dims->size--) dims->data[0] *= dims->data[dims->size - 1];
  return c->resize(c, output(c, n), dims);
}

static int prepare_kernel(Context *c, Node *n) {
  if (has("fails-prepare")) return FAILED;
  if (input(c, 1)->allocation == READ_ONLY) return size_output(c, n);
  if (output(c, n)->allocation != DYNAMIC) output(c, n)->data = NULL;
  output(c, n)->allocation = DYNAMIC;
  return OK;
}

static int invoke_kernel(Context *c, Node *n) {
  if (has("crashes")) abort();
  if (has("fails-invoke") || (output(c, n)->allocation == DYNAMIC && size_output(c, n) != OK)) return FAILED;
  runs++;
  const Ints *shape = input(c, 0)->dims, *dims = output(c, n)->dims;
  const float *x = input(c, 0)->data;
  float *y = output(c, n)->data;
  for (size_t k = has("skips-first"); k < output(c, n)->bytes / sizeof(float); k++) {
    size_t rest = k, at = 0, step = 1;
    for (int i = dims->size; i-- > 0; step *= shape->data[i]) {
      at += (rest % dims->data[i] + (has("ignores-begin") ? 0 : begin[i])) * step;
      rest /= dims->data[i];
    }
    y[k] = x[at];
  }
  return OK;
}

static int take_nodes(Context *c, Delegate *self) {
  Ints *plan;
  Node *n;
  Kernel *cpu, own = {.prepare = prepare_kernel, .invoke = invoke_kernel, .name = "toy", .version = 1};
  if (c->plan(c, &plan) != OK || c->node(c, plan->data[0], &n, &cpu) != OK) return FAILED;
  operands = n->inputs;
  if (has("declines") || cpu->code != SLICE || input(c, 0)->type != FLOAT32) return OK;
  if (input(c, 1)->type != INT32 || input(c, 0)->dims->size > MAX_RANK) return OK;
  plan->size = 1; /* only the first node */
  return c->replace(c, own, plan, self);
}

Delegate *tflite_plugin_create_delegate(char **keys, char **values, size_t count, void (*report)(const char *)) {
  Delegate delegate = {.prepare = take_nodes, .flags = 1}; /* 1 allows dynamic tensors; 2 asks for the CPU's shapes */
  fault[0] = 0;
  runs = 0;
  for (size_t i = 0; i < count; i++) {
    if (strcmp(keys[i], "fault") == 0) strncat(fault, values[i], sizeof fault - 1);
    else if (strcmp(keys[i], "flags") == 0) delegate.flags = atoi(values[i]);
    else if (strcmp(keys[i], "powered") != 0 || strcmp(values[i], "true") != 0) {
      report("toy: bad option");
      return NULL;
    }
  }
  return memcpy(malloc(sizeof delegate), &delegate, sizeof delegate);
}

void tflite_plugin_destroy_delegate(Delegate *delegate) { free(delegate); }

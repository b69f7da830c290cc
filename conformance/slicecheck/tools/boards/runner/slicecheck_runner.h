/* Runs one image of a slicecheck export on a target, and prints a log for `slicecheck import`. C99 and C++11.
 * Link slicecheck_runner.c, one image-N.c, your kernel, and a main that calls slicecheck_run. */
#ifndef SLICECHECK_RUNNER_H
#define SLICECHECK_RUNNER_H

#include "slicecheck.h"

/* The layout of the table and of the log. */
#define SLICECHECK_RUNNER_VERSION 1

/* 1 in an export that was made with --models. */
#define SLICECHECK_MODELS 0

/* Bytes to add to an image's buffer, for a kernel that needs more alignment, padding or arena than it allows. */
#ifndef SLICECHECK_SPARE
#define SLICECHECK_SPARE 0
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Runs the image's cases from number *next on; 0 is all of them. *next is moved past each case before the
 * kernel is called. Keep it where it survives a reset, and the run resumes after a case that crashed.
 * Returns 1 at the end, or 0 if the kernel wrote over memory that is not the image's: reset, and call it again. */
int slicecheck_run(volatile uint32_t *next);

/* You define this. It gets one whole line, with its '\n', and must have sent it by the time it returns. */
void slicecheck_print(const char *line);

/* For host/main.c: a checksum of the ranks and shapes of the latest outputs. */
extern uint32_t slicecheck_shapes;

#if SLICECHECK_MODELS
/* How many operators the export's models have, and whether a BuiltinOperator of the schema is one of them. */
#define SLICECHECK_OPERATORS 0
#define SLICECHECK_USES(code) 0

typedef struct slicecheck_buffer {
  void *data;
  size_t size;
} slicecheck_buffer;

typedef struct slicecheck_model_call {
  slicecheck_buffer model, arena;   /* a .tflite file, and memory for the interpreter; both 16-byte aligned */
  const slicecheck_buffer *inputs;  /* the model's inputs, in order */
  const slicecheck_buffer *decoy;   /* NULL, or other inputs: invoke with them first, and ignore what comes of it */
  const slicecheck_buffer *outputs; /* poisoned */
  int32_t num_inputs, num_outputs;
  int32_t dtype;       /* of every output */
  const char *message; /* you may point this at the reason for not returning OK */
} slicecheck_model_call;

/* You define this. Copy the outputs and then the inputs into the interpreter's tensors, invoke, and copy both back:
 * that is how an unwritten output and a changed input show. Leave the inputs of a model of several operators, whose
 * memory an interpreter may reuse. Return SLICECHECK_OK, _REFUSED or _UNSUPPORTED. */
int slicecheck_run_model(slicecheck_model_call *call);
#endif

/* What an image-N.c defines. Only the runner reads it. */
typedef struct slicecheck_image_info {
  const char *export_id;
  const uint32_t *table;
  unsigned char *memory;
  uint32_t number, table_words, memory_size;
} slicecheck_image_info;
extern const slicecheck_image_info slicecheck_image;

#ifdef __cplusplus
}
#endif

#endif

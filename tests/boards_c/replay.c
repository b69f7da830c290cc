/* For an export with models: checks how the buffers are handed over, and prints them for a real interpreter. */
#include <stdio.h>

#include "slicecheck_runner.h"

const char *fault = "";

static void send(const slicecheck_buffer *buffer) {
  fputc(' ', stderr);
  for (size_t i = 0; i < buffer->size; i++) fprintf(stderr, "%02x", ((const unsigned char *)buffer->data)[i]);
}

/* One line to stderr: the model, the inputs, any decoy. Then a status and, if it is OK, the outputs from stdin. */
int slicecheck_run_model(slicecheck_model_call *call) {
  int status;
  if ((uintptr_t)call->model.data % 16 || (uintptr_t)call->arena.data % 16) return -1;
  ((unsigned char *)call->arena.data)[call->arena.size - 1] = 0;
  fprintf(stderr, "%d", (int)call->num_inputs);
  send(&call->model);
  for (int32_t i = 0; i < call->num_inputs; i++) send(&call->inputs[i]);
  for (int32_t i = 0; call->decoy && i < call->num_inputs; i++) send(&call->decoy[i]);
  fputc('\n', stderr);
  fflush(stderr);
  status = getchar();
  for (int32_t i = 0; status == SLICECHECK_OK && i < call->num_outputs; i++) {
    if (fread(call->outputs[i].data, 1, call->outputs[i].size, stdin) != call->outputs[i].size) return -1;
  }
  return status;
}

/* Part of slicecheck_runner.c: hands a .tflite model to slicecheck_run_model. */

static const char *kernel_version(void) { return ""; }

static slicecheck_buffer next_buffer(void) {
  slicecheck_buffer buffer;
  buffer.data = next_input(128);
  buffer.size = now.inputs[now.num_inputs - 1].original.size;
  return buffer;
}

/* Whether it was called. */
static int call_kernel(int *returned, const char **message) {
  slicecheck_model_call call;
  const uint32_t arena_size = next_word(), num_inputs = next_word(), has_decoy = next_word();
  slicecheck_buffer *inputs, *decoy, *outputs;
  inputs = (slicecheck_buffer *)allocate_plain((2 * num_inputs + now.num_outputs) * sizeof(slicecheck_buffer));
  now.inputs = (input *)allocate_plain((1 + 2 * num_inputs) * sizeof(input));
  if (now.fault) return 0;
  decoy = inputs + num_inputs;
  outputs = decoy + num_inputs;
  call.dtype = (int32_t)next_word();
  call.model = next_buffer();
  for (uint32_t i = 0; i < num_inputs; i++) {
    inputs[i] = next_buffer();
    decoy[i] = next_word() ? next_buffer() : inputs[i];
  }
  next_outputs();
  call.arena.data = allocate(arena_size, 16, POISON[now.run], 0);
  if (now.fault) return 0;
  call.arena.size = arena_size + room(); /* all that is left */
  for (uint32_t i = 0; i < now.num_outputs; i++) {
    outputs[i].data = now.tensors[i].data;
    outputs[i].size = now.outputs[i].size;
  }
  call.inputs = inputs;
  call.decoy = has_decoy ? decoy : NULL;
  call.outputs = outputs;
  call.num_inputs = (int32_t)num_inputs;
  call.num_outputs = (int32_t)now.num_outputs;
  call.message = NULL;
  *returned = slicecheck_run_model(&call);
  *message = call.message;
  return 1;
}

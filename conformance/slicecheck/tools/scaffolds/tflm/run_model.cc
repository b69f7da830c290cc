// Runs the cases of `slicecheck export --format c --models` on TFLite Micro, with whichever kernels it is linked to.
#include <cstring>

#include "slicecheck_runner.h"
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"
#include "tensorflow/lite/schema/schema_generated.h"

namespace {

int Fail(slicecheck_model_call* call, int status, const char* why) {
  call->message = why;
  return status;
}

bool Fits(const TfLiteTensor* tensor, const slicecheck_buffer& buffer) {
  return tensor != nullptr && tensor->bytes >= buffer.size && (tensor->data.raw != nullptr || buffer.size == 0);
}

void Copy(void* to, const void* from, size_t size) {
  if (size > 0) std::memcpy(to, from, size);  // an empty tensor may have no buffer
}

TfLiteStatus Invoke(tflite::MicroInterpreter& interpreter, const slicecheck_model_call& call,
                    const slicecheck_buffer* inputs) {
  for (int i = 0; i < call.num_inputs; i++) Copy(interpreter.input(i)->data.raw, inputs[i].data, inputs[i].size);
  // The poison, so that an element that the kernel does not write shows.
  for (int i = 0; i < call.num_outputs; i++) {
    Copy(interpreter.output(i)->data.raw, call.outputs[i].data, call.outputs[i].size);
  }
  return interpreter.Invoke();
}

}  // namespace

int slicecheck_run_model(slicecheck_model_call* call) {
  tflite::MicroMutableOpResolver<4> resolver;
  resolver.AddSlice();
  resolver.AddStridedSlice();
  resolver.AddSplit();
  resolver.AddSplitV();
  tflite::MicroInterpreter interpreter(tflite::GetModel(call->model.data), resolver,
                                       static_cast<uint8_t*>(call->arena.data), call->arena.size);
  if (interpreter.AllocateTensors() != kTfLiteOk) return Fail(call, SLICECHECK_REFUSED, "AllocateTensors failed");

  bool fit = true;
  for (int i = 0; i < call->num_inputs; i++) fit = fit && Fits(interpreter.input(i), call->inputs[i]);
  for (int i = 0; i < call->num_outputs; i++) fit = fit && Fits(interpreter.output(i), call->outputs[i]);
  if (!fit) return Fail(call, SLICECHECK_UNSUPPORTED, "a tensor is smaller than the model declares it");

  // A kernel that reads its run-time indices only once keeps these.
  if (call->decoy != nullptr) Invoke(interpreter, *call, call->decoy);
  const TfLiteStatus status = Invoke(interpreter, *call, call->inputs);

  for (int i = 0; i < call->num_inputs; i++) {
    Copy(call->inputs[i].data, interpreter.input(i)->data.raw, call->inputs[i].size);
  }
  for (int i = 0; i < call->num_outputs; i++) {
    Copy(call->outputs[i].data, interpreter.output(i)->data.raw, call->outputs[i].size);
  }
  return status == kTfLiteOk ? SLICECHECK_OK : Fail(call, SLICECHECK_REFUSED, "Invoke failed");
}

// Runs the cases of `slicecheck export --format c --models` on TFLite Micro, with whichever kernels it is linked to.
#include <cstring>

#include "slicecheck_runner.h"
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"
#include "tensorflow/lite/schema/schema_generated.h"

// The interpreter lies in one or the other, by the age of the fork.
namespace tflite::micro {}
using namespace tflite;
using namespace tflite::micro;

namespace {

using Resolver = MicroMutableOpResolver<SLICECHECK_OPERATORS>;

// Only the operators of the export are linked. Delete those that your fork lacks: their cases become inconclusive.
#define ADD_IF_USED(name, add) \
  if (SLICECHECK_USES(BuiltinOperator_##name)) resolver.add()

void AddOperators(Resolver& resolver) {
  ADD_IF_USED(ABS, AddAbs);
  ADD_IF_USED(ADD, AddAdd);
  ADD_IF_USED(AVERAGE_POOL_2D, AddAveragePool2D);
  ADD_IF_USED(BATCH_MATMUL, AddBatchMatMul);
  ADD_IF_USED(CAST, AddCast);
  ADD_IF_USED(CONCATENATION, AddConcatenation);
  ADD_IF_USED(CONV_2D, AddConv2D);
  ADD_IF_USED(DEPTHWISE_CONV_2D, AddDepthwiseConv2D);
  ADD_IF_USED(DEPTH_TO_SPACE, AddDepthToSpace);
  ADD_IF_USED(DEQUANTIZE, AddDequantize);
  ADD_IF_USED(DIV, AddDiv);
  ADD_IF_USED(EXPAND_DIMS, AddExpandDims);
  ADD_IF_USED(FULLY_CONNECTED, AddFullyConnected);
  ADD_IF_USED(GATHER, AddGather);
  ADD_IF_USED(LEAKY_RELU, AddLeakyRelu);
  ADD_IF_USED(LOGISTIC, AddLogistic);
  ADD_IF_USED(MAXIMUM, AddMaximum);
  ADD_IF_USED(MAX_POOL_2D, AddMaxPool2D);
  ADD_IF_USED(MEAN, AddMean);
  ADD_IF_USED(MINIMUM, AddMinimum);
  ADD_IF_USED(MIRROR_PAD, AddMirrorPad);
  ADD_IF_USED(MUL, AddMul);
  ADD_IF_USED(NEG, AddNeg);
  ADD_IF_USED(PACK, AddPack);
  ADD_IF_USED(PAD, AddPad);
  ADD_IF_USED(PRELU, AddPrelu);
  ADD_IF_USED(QUANTIZE, AddQuantize);
  ADD_IF_USED(REDUCE_MAX, AddReduceMax);
  ADD_IF_USED(RELU, AddRelu);
  ADD_IF_USED(RELU6, AddRelu6);
  ADD_IF_USED(RESHAPE, AddReshape);
  ADD_IF_USED(RESIZE_BILINEAR, AddResizeBilinear);
  ADD_IF_USED(RESIZE_NEAREST_NEIGHBOR, AddResizeNearestNeighbor);
  ADD_IF_USED(REVERSE_V2, AddReverseV2);
  ADD_IF_USED(SHAPE, AddShape);
  ADD_IF_USED(SLICE, AddSlice);
  ADD_IF_USED(SOFTMAX, AddSoftmax);
  ADD_IF_USED(SPACE_TO_DEPTH, AddSpaceToDepth);
  ADD_IF_USED(SPLIT, AddSplit);
  ADD_IF_USED(SPLIT_V, AddSplitV);
  ADD_IF_USED(SQUARED_DIFFERENCE, AddSquaredDifference);
  ADD_IF_USED(STRIDED_SLICE, AddStridedSlice);
  ADD_IF_USED(SUB, AddSub);
  ADD_IF_USED(SUM, AddSum);
  ADD_IF_USED(TANH, AddTanh);
  ADD_IF_USED(TRANSPOSE, AddTranspose);
  ADD_IF_USED(TRANSPOSE_CONV, AddTransposeConv);
  ADD_IF_USED(UNPACK, AddUnpack);
}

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

TfLiteStatus Invoke(MicroInterpreter& interpreter, const slicecheck_model_call& call,
                    const slicecheck_buffer* inputs) {
  // The poison, so that an element that the kernel does not write shows. It goes first: an input may share its memory.
  for (int i = 0; i < call.num_outputs; i++) {
    Copy(interpreter.output(i)->data.raw, call.outputs[i].data, call.outputs[i].size);
  }
  for (int i = 0; i < call.num_inputs; i++) Copy(interpreter.input(i)->data.raw, inputs[i].data, inputs[i].size);
  return interpreter.Invoke();
}

}  // namespace

int slicecheck_run_model(slicecheck_model_call* call) {
  const Model* model = GetModel(call->model.data);
  Resolver resolver;
  AddOperators(resolver);
  MicroInterpreter interpreter(model, resolver, static_cast<uint8_t*>(call->arena.data), call->arena.size);
  if (interpreter.AllocateTensors() != kTfLiteOk) return Fail(call, SLICECHECK_REFUSED, "AllocateTensors failed");

  bool fit = true;
  for (int i = 0; i < call->num_inputs; i++) fit = fit && Fits(interpreter.input(i), call->inputs[i]);
  for (int i = 0; i < call->num_outputs; i++) fit = fit && Fits(interpreter.output(i), call->outputs[i]);
  if (!fit) return Fail(call, SLICECHECK_UNSUPPORTED, "a tensor is smaller than the model declares it");

  // A kernel that reads its run-time indices only once keeps these.
  if (call->decoy != nullptr) Invoke(interpreter, *call, call->decoy);
  const TfLiteStatus status = Invoke(interpreter, *call, call->inputs);

  // With several operators, the memory of an input is rightly reused.
  const bool inputs_last = model->subgraphs()->Get(0)->operators()->size() == 1;
  for (int i = 0; inputs_last && i < call->num_inputs; i++) {
    Copy(call->inputs[i].data, interpreter.input(i)->data.raw, call->inputs[i].size);
  }
  for (int i = 0; i < call->num_outputs; i++) {
    Copy(call->outputs[i].data, interpreter.output(i)->data.raw, call->outputs[i].size);
  }
  return status == kTfLiteOk ? SLICECHECK_OK : Fail(call, SLICECHECK_REFUSED, "Invoke failed");
}

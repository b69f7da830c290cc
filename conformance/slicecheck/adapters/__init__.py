"""The bundled adapters. Each is imported only by the worker that runs it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Bundled:
    target: str  # module:name, under this package
    summary: str
    how: str = ""  # how to get what it needs
    needs_options: bool = False  # it is a way in for the user's own implementation


def _extra(name: str, note: str = "") -> str:
    return f"""`pip install ".[{name}]"` in a clone of slicecheck{note}"""


BUNDLED = {
    "reference": Bundled("reference:run", "plain index loops that read as the specification"),
    "litert": Bundled("runtimes.litert:LiteRT", "LiteRT's optimised CPU kernels", "`pip install ai-edge-litert`"),
    "tensorflow": Bundled(
        "runtimes.litert:TensorFlow", "tf.lite.Interpreter's optimised CPU kernels", _extra("tensorflow")
    ),
    "tflm": Bundled("runtimes.tflm:Micro", "TensorFlow Lite Micro", _extra("tflm", " (Linux x86-64 only)")),
    "onert": Bundled("runtimes.onert:Onert", "Samsung ONE's runtime", _extra("onert", " (Linux, Python up to 3.12)")),
    "xnnpack": Bundled("runtimes.delegates:XNNPack", "LiteRT's XNNPACK delegate", "`pip install ai-edge-litert`"),
    "litert-gpu": Bundled("runtimes.litert_gpu:LiteRTGPU", "LiteRT's GPU accelerator", "`pip install ai-edge-litert`"),
    "openvino": Bundled("runtimes.openvino:OpenVINO", "Intel's OpenVINO on the CPU", _extra("openvino")),
    "opencv": Bundled("runtimes.opencv:OpenCV", "OpenCV's dnn module", _extra("opencv")),
    "onnxruntime": Bundled("runtimes.onnxruntime:ONNXRuntime", "ONNX Runtime, through tf2onnx", _extra("onnxruntime")),
    "tvm": Bundled("runtimes.tvm:TVM", "Apache TVM, compiled with LLVM", _extra("tvm")),
    "tosa": Bundled(
        "runtimes.tosa:TOSA",
        "Arm's TOSA converter and reference model",
        "`pip install tosa-tools tosa-converter-for-tflite` in an environment of its own, and give that to --python",
    ),
    "vela": Bundled("runtimes.vela:Vela", "Arm's compiler for Ethos-U NPUs; it only compiles", _extra("vela")),
    "gles": Bundled("shaders.gles:Shader", "a GLSL ES 3.1 compute shader, bundled or yours", _extra("gles")),
    "luci": Bundled("programs.luci:Luci", "Samsung ONE's circle-interpreter"),
    "delegate": Bundled("runtimes.delegates:External", "your external delegate library", needs_options=True),
    "library": Bundled(
        "native.library:Library", "your C or C++ shared library; or just give its path", needs_options=True
    ),
    "process": Bundled("programs.process:Process", "your long-lived program, on stdin and stdout", needs_options=True),
    "command": Bundled("programs.command:Command", "your model runner, one process per case", needs_options=True),
}

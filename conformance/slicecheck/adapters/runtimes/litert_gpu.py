"""LiteRT's GPU accelerator, through `CompiledModel`, with no CPU to fall back on."""

from __future__ import annotations

import contextlib
import math
import os
import re
import tempfile
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import compiled_model as litert

from slicecheck.adapters.runtimes.delegates import blame
from slicecheck.contract import Outputs
from slicecheck.support.errors import InputError
from slicecheck.workers.worker import Restart
from sliceoracle.call import Call, decoy
from sliceoracle.dtypes import DTYPES, Array, Shape, from_bytes, to_bytes
from sliceoracle.errors import POISON, Refused, Unsupported
from sliceoracle.ops.slice import Slice

_DRIVER_VARIABLES = ("VK_DRIVER_FILES", "VK_ICD_FILENAMES")
# Where Chromium and Chrome keep SwiftShader, a Vulkan driver that needs no GPU.
_BROWSERS = ("/usr/lib/chromium", "/usr/lib/chromium-browser", "/usr/lib64/chromium-browser", "/opt/google/chrome")


class LiteRTGPU:
    def __init__(self) -> None:
        # An empty folder in place of the bundled NPU plug-ins, which would be tried on every model.
        self._empty = tempfile.TemporaryDirectory()
        paths = litert.EnvironmentOptions(compiler_plugin_path=self._empty.name, dispatch_library_path=self._empty.name)
        self._environment = litert.Environment.create(options=paths)
        log = _Log()
        try:
            self._compile(Call(np.zeros(2, np.float32), Slice((1,), (1,))))
        except (Refused, Unsupported):
            raise _no_device() from None
        device = re.search(r"Selected adapter: ([^,\n]*)(?:.*backend=(\w+))?", log.text())
        where = " through ".join(filter(None, device.groups())) if device else "a device that it does not name"
        self.version = f"litert {metadata.version('ai-edge-litert')} on {where}"

    def close(self) -> None:
        self._empty.cleanup()

    def run(self, call: Call) -> Outputs:
        with self._compile(call) as model:
            if first := decoy(call):
                with contextlib.suppress(Refused):  # only the case's own indices are judged
                    _invoke(model, first)
            # The shapes come from the CPU kernel, which the runtime prepares before it delegates.
            return Outputs(_invoke(model, call), shapes_checked=False)

    def _compile(self, call: Call) -> Any:
        # By default the accelerator may round float32 to float16.
        options = litert.Options(litert.HardwareAccelerator.GPU, gpu_options=litert.GpuOptions(enforce_f32=True))
        self._flatbuffer = call.tflite()  # the model does not copy it
        log = _Log()
        try:
            model = litert.CompiledModel.from_buffer(self._flatbuffer, environment=self._environment, options=options)
        except RuntimeError as error:  # the reason is only in the log
            said = log.text()
            if declined := re.search(r"not supported by GPU delegate:\n(.*)", said):
                raise Unsupported(f"the accelerator left the operator to the CPU: {declined[1]}") from None
            problems = re.findall(r"^(?:ERROR:|E0000 .*?\]) (.*)", said, re.MULTILINE)
            if not problems and "modify graph" in str(error):  # the runtime says this only once per process
                raise Unsupported("the accelerator takes no model whose outputs are sized at run time") from None
            raise blame(" ".join(problems) or _last_line(error)) from None
        if not model.is_fully_accelerated():
            raise Unsupported("the accelerator left the operator to the CPU")
        return model


def _invoke(model: Any, call: Call) -> list[Array]:
    details = model.get_output_tensor_details(next(iter(model.get_signature_list())))
    shapes: list[Shape] = [tuple(details[f"output{i}"]["shape"]) for i in range(len(call.output_shapes))]
    sizes = [(math.prod(shape) * DTYPES[call.dtype].bits + 7) // 8 for shape in shapes]
    # Everything travels as bytes, because the binding knows only some of the accelerator's types.
    contents = [*map(to_bytes, call.model_inputs()), *(bytes([POISON]) * size for size in sizes)]
    try:
        inputs, outputs = model.create_input_buffers(0), model.create_output_buffers(0)
        for buffer, data in zip((*inputs, *outputs), contents, strict=True):
            if data:
                buffer.write(np.frombuffer(data, np.int8))
    except RuntimeError as error:
        raise Unsupported(f"LiteRT's Python binding cannot pass these tensors: {_last_line(error)}") from None
    try:
        model.run_by_index(0, inputs, outputs)
        raw = [buffer.read(n, np.int8).tobytes() if n else b"" for buffer, n in zip(outputs, sizes, strict=True)]
    except RuntimeError as error:
        raise Refused(_last_line(error)) from None
    return [from_bytes(data, call.dtype, shape) for data, shape in zip(raw, shapes, strict=True)]


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2].lstrip("\N{BOX DRAWINGS LIGHT UP AND RIGHT} ")


def _no_device() -> Exception:
    chosen = next((f"{name}={os.environ[name]}" for name in _DRIVER_VARIABLES if os.environ.get(name)), "")
    drivers = (Path(folder, "vk_swiftshader_icd.json") for folder in _BROWSERS)
    if not chosen and (driver := next((str(path) for path in drivers if path.is_file()), None)):
        return Restart({"VK_ICD_FILENAMES": driver})
    return InputError(
        f"LiteRT finds no usable GPU{chosen and f' with {chosen}'}; install a Vulkan driver for yours or, to run in "
        "software, Debian's libvulkan1 and chromium (for its SwiftShader), and leave VK_ICD_FILENAMES unset or "
        "point it at the driver's .json file"
    )


class _Log:
    """What native code prints from now on. A worker's stderr is a file, so it is read in place, not diverted."""

    def __init__(self) -> None:
        self._start = os.fstat(2).st_size

    def text(self) -> str:
        with contextlib.suppress(OSError):
            os.lseek(2, self._start, os.SEEK_SET)
            try:
                return os.read(2, 1 << 16).decode(errors="replace").replace("\r", "")
            finally:
                os.lseek(2, 0, os.SEEK_END)
        return ""

"""LiteRT's GPU accelerator, through `CompiledModel`, with no CPU to fall back on."""

from __future__ import annotations

import contextlib
import os
import re
import tempfile
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import compiled_model as litert

from slicecheck.adapters import templates
from slicecheck.adapters.driver import ModelFile, graph_for
from slicecheck.adapters.runtimes.delegates import blame
from slicecheck.adapters.runtimes.stderr import overheard
from slicecheck.contract import Outputs
from slicecheck.support.errors import InputError
from slicecheck.workers.worker import Restart
from sliceoracle.call import Call, lower
from sliceoracle.dtypes import Array, byte_size, from_bytes, to_bytes
from sliceoracle.errors import POISON, Refused, Unsupported
from sliceoracle.graph import Tensor
from sliceoracle.model import SIGNATURE_KEY
from sliceoracle.ops.slice import Slice

_DRIVER_VARIABLES = ("VK_DRIVER_FILES", "VK_ICD_FILENAMES")
# Where Chromium and Chrome keep SwiftShader, a Vulkan driver that needs no GPU.
_BROWSERS = ("/usr/lib/chromium", "/usr/lib/chromium-browser", "/usr/lib64/chromium-browser", "/opt/google/chrome")


class LiteRTGPU:
    resizes_outputs = False

    def __init__(self) -> None:
        # An empty folder in place of the bundled NPU plug-ins, which would be tried on every model.
        self._empty = tempfile.TemporaryDirectory()
        paths = litert.EnvironmentOptions(compiler_plugin_path=self._empty.name, dispatch_library_path=self._empty.name)
        self._environment = litert.Environment.create(options=paths)
        probe = ModelFile.of(lower(Call(np.zeros(2, np.float32), Slice((1,), (1,)))))
        try:
            with overheard() as log:
                self.prepare(probe).close()
        except (Refused, Unsupported):
            raise _no_device() from None
        device = re.search(r"Selected adapter: ([^,\n]*)(?:.*backend=(\w+))?", log.getvalue())
        where = " through ".join(filter(None, device.groups())) if device else "a device that it does not name"
        self.version = f"litert {metadata.version('ai-edge-litert')} on {where}"

    def close(self) -> None:
        self._empty.cleanup()

    def prepare(self, model: ModelFile) -> _Session:
        return _Session(model, self._environment)

    def script(self, call: Call) -> str:
        graph = graph_for(self, call)
        return templates.fill(
            __file__,
            [tensor.dtype for tensor in (*graph.inputs, *graph.outputs)],
            drivers={name: os.environ[name] for name in _DRIVER_VARIABLES if os.environ.get(name)},
            key=SIGNATURE_KEY,
            inputs=[tensor.name for tensor in graph.inputs],
            outputs={tensor.name: (_byte_size(tensor), tensor.dtype, tensor.shape or ()) for tensor in graph.outputs},
        )


class _Session:
    def __init__(self, model: ModelFile, environment: object) -> None:
        self._graph, self._flatbuffer = model.graph, bytes(model)  # the compiled model does not copy it
        try:
            self._model = _compile(self._flatbuffer, environment)
        except RuntimeError as error:
            # The reason is only in the log. That is read on a second try, so that a crash leaves it with the case.
            with overheard() as log, contextlib.suppress(RuntimeError):
                _compile(self._flatbuffer, environment).close()
            raise self._failure(error, log.getvalue()) from None
        if not self._model.is_fully_accelerated():
            self.close()
            raise Unsupported("the accelerator left an operator to the CPU")

    def close(self) -> None:
        self._model.close()

    def invoke(self, inputs: list[Array]) -> Outputs:
        graph, model = self._graph, self._model
        if [array.shape for array in inputs] != [tensor.shape for tensor in graph.inputs]:
            raise Unsupported("the accelerator compiles for the shapes that the model declares")
        # By name, since the signature's order need not be the model's.
        try:
            sources = {t.name: model.create_input_buffer_by_name(SIGNATURE_KEY, t.name) for t in graph.inputs}
            targets = {t.name: model.create_output_buffer_by_name(SIGNATURE_KEY, t.name) for t in graph.outputs}
            # Everything travels as bytes, because the binding knows only some of the accelerator's types.
            contents = [*map(to_bytes, inputs), *(bytes([POISON]) * _byte_size(t) for t in graph.outputs)]
            for buffer, data in zip((*sources.values(), *targets.values()), contents, strict=True):
                if data:
                    buffer.write(np.frombuffer(data, np.int8))
        except RuntimeError as error:
            raise Unsupported(f"LiteRT's Python binding cannot pass these tensors: {_last_line(error)}") from None
        arrays = []
        try:
            model.run_by_name(SIGNATURE_KEY, sources, targets)
            for tensor in graph.outputs:
                size = _byte_size(tensor)
                data = targets[tensor.name].read(size, np.int8).tobytes() if size else b""
                arrays.append(from_bytes(data, tensor.dtype, tensor.shape or ()))
        except RuntimeError as error:
            raise Refused(_last_line(error)) from None
        # The shapes come from the CPU kernel, which the runtime prepares before it delegates.
        return Outputs(arrays, shapes_checked=False)

    def _failure(self, error: RuntimeError, log: str) -> Refused | Unsupported:
        if declined := re.search(r"not supported by GPU delegate:\n(.*)", log):
            return Unsupported(f"the accelerator left an operator to the CPU: {declined[1]}")
        problems = re.findall(r"^(?:ERROR:|E0000 .*?\]) (.*)", log, re.MULTILINE)
        if not problems and "modify graph" in str(error):  # the runtime says this only once per process
            return Unsupported("the accelerator takes no model whose outputs are sized at run time")
        return blame(" ".join(problems) or _last_line(error), self._graph)


def _compile(flatbuffer: bytes, environment: object) -> Any:
    # By default the accelerator may round float32 to float16.
    options = litert.Options(litert.HardwareAccelerator.GPU, gpu_options=litert.GpuOptions(enforce_f32=True))
    return litert.CompiledModel.from_buffer(flatbuffer, environment=environment, options=options)


def _byte_size(tensor: Tensor) -> int:
    return byte_size(tensor.shape or (), tensor.dtype)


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

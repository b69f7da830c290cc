"""onert, the runtime of Samsung's ONE, through the C API (nnfw.h) of the library in its wheel.

The wheel's Python session lacks uint8, and has onert allocate the outputs, which crashes on run-time indices.
"""

from __future__ import annotations

import ctypes
import errno
import math
import os
from ctypes import byref, c_int32, c_size_t, c_void_p
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from slicecheck.adapters.driver import ModelFile, graph_for
from slicecheck.adapters.native.guarded import Arena, Buffer, Place
from slicecheck.adapters.runtimes.foreign import on_disk
from slicecheck.adapters.runtimes.heap import poisoned_heap, reach_small_blocks
from sliceoracle.call import Call
from sliceoracle.dtypes import Array, Shape, byte_size, from_bytes, to_bytes
from sliceoracle.errors import POISON, Misbehaved, Refused, Unsupported
from sliceoracle.graph import Graph, Tensor
from sliceoracle.ops.strided_slice import StridedSlice

FORK_SAFE = True
_MAX_RANK = 6  # NNFW_MAX_RANK
_OUTPUT_TOO_SMALL = 5  # NNFW_STATUS_INSUFFICIENT_OUTPUT_SIZE

_SCRIPT = """\
def run():
    from ctypes import CDLL, byref, c_int32, c_size_t, c_void_p
    from importlib.util import find_spec

    onert, session = CDLL(str(Path(find_spec("onert").origin).parent / "native/libonert.so")), c_void_p()
    info = (c_int32 * 64)()  # nnfw_tensorinfo: type, rank, lengths

    def nnfw(name, *arguments):
        if status := getattr(onert, "nnfw_" + name)(session, *arguments):
            raise RuntimeError(f"nnfw_{{name}} returned {{status}}")

    def resize(i, shape):
        nnfw("input_tensorinfo", i, info)
        if tuple(info[2 : 2 + info[1]]) != shape:
            info[1 : 2 + len(shape)] = len(shape), *shape
            nnfw("set_input_tensorinfo", i, info)

    def impossible(i):
        shape = info[2 : 2 + info[1]]
        if min(shape, default=0) < 0 or np.prod(shape, dtype=float) * np.dtype(dtypes[i]).itemsize > buffers[i].size:
            print("output", i, "has the shape", shape)
            return True

    dtypes = {dtypes}
    onert.nnfw_create_session(byref(session))
    nnfw("load_model_from_file", MODEL.encode())
    nnfw("set_available_backends", {backends!r})
    for i, shape in {before}.items():  # onert works out open lengths only for inputs that get resized
        resize(i, shape)
    nnfw("prepare")
    for i, shape in {after}.items():
        resize(i, shape)
    for inputs in feeds:
        for i, value in enumerate(inputs):
            resize(i, value.shape)
            nnfw("set_input", i, info[0], c_void_p(value.ctypes.data), c_size_t(value.nbytes))
        buffers = [np.full(size, 0xA5, np.uint8) for size in {rooms}]
        for i, buffer in enumerate(buffers):
            nnfw("output_tensorinfo", i, info)
            if i not in {open_outputs} and impossible(i):
                return []
            nnfw("set_output", i, info[0], c_void_p(buffer.ctypes.data), c_size_t(buffer.size))
        nnfw("run")
    outputs = []
    for i, buffer in enumerate(buffers):
        nnfw("output_tensorinfo", i, info)
        if impossible(i):
            return []
        outputs.append(np.ndarray(info[2 : 2 + info[1]], dtypes[i], buffer))
        if (buffer[outputs[i].nbytes :] != 0xA5).any():
            print("onert wrote past output", i)
            return []
    return outputs
"""


class _TensorInfo(ctypes.Structure):
    # onert does not stop at its own limit on the rank.
    _fields_ = (("dtype", c_int32), ("rank", c_int32), ("dims", c_int32 * 64))

    @property
    def shape(self) -> Shape:
        return tuple(self.dims[: self.rank])


class Onert:
    def __init__(self, backends: str = "cpu") -> None:
        spec = find_spec("onert")
        if not spec or not spec.origin:
            raise ModuleNotFoundError("No module named 'onert'")
        reach_small_blocks()
        self.version = metadata.version("onert")
        self._library = ctypes.CDLL(str(Path(spec.origin).parent / "native" / "libonert.so"), use_errno=True)
        self._backends, self._arena = backends.encode(), Arena(0, 0)

    def prepare(self, model: ModelFile) -> _Session:
        if any(len(tensor.shape or ()) > _MAX_RANK for tensor in (*model.graph.inputs, *model.graph.outputs)):
            raise Unsupported(f"onert's API cannot describe a tensor above rank {_MAX_RANK}")
        session = _Session(self._library, self._arena, model.graph)
        try:
            with on_disk(model) as path:
                session.load(path, self._backends)
        except Exception:
            session.close()
            raise
        return session

    def script(self, call: Call) -> str:
        graph = graph_for(self, call)
        before, after = _stand_in_shapes(graph)
        return _SCRIPT.format(
            backends=self._backends,
            before=before,
            after=after,
            rooms=_rooms(graph),
            dtypes=[tensor.dtype for tensor in graph.outputs],
            open_outputs=[i for i, tensor in enumerate(graph.outputs) if tensor.signature],
        )


class _Session:
    def __init__(self, library: ctypes.CDLL, arena: Arena, graph: Graph) -> None:
        self._library, self._arena, self._graph, self._handle = library, arena, graph, c_void_p()
        if library.nnfw_create_session(byref(self._handle)):
            raise RuntimeError("nnfw_create_session failed")

    def close(self) -> None:
        self._library.nnfw_close_session(self._handle)

    def load(self, path: Path, backends: bytes) -> None:
        self._call("load_model_from_file", os.fsencode(path))
        self._call("set_available_backends", backends)
        before, after = _stand_in_shapes(self._graph)
        for i, shape in before.items():
            self._resize(i, shape)
        self._call("prepare")
        for i, shape in after.items():
            self._resize(i, shape)

    def invoke(self, inputs: list[Array]) -> list[Array]:
        sources, targets = [], []
        try:
            for i, (tensor, array) in enumerate(zip(self._graph.inputs, inputs, strict=True)):
                self._resize(i, array.shape)
                sources.append(self._bind("input", i, tensor, to_bytes(array)))
            for i, (tensor, room) in enumerate(zip(self._graph.outputs, _rooms(self._graph), strict=True)):
                if not tensor.signature:  # or nnfw_run would refuse our buffer, and seem to check the parameters
                    self._shape(i, room)
                targets.append(self._bind("output", i, tensor, bytes([POISON]) * room))
            self._call("run")
        finally:
            self._arena.release()
        for buffer in sources:
            if buffer.changed_data() is not None or buffer.changed_guard() is not None:
                raise Misbehaved("input-changed", f"onert wrote to `{buffer.name}`, or beside it")
        return [self._output(i, buffer) for i, buffer in enumerate(targets)]

    def _resize(self, i: int, shape: Shape) -> None:
        info = self._info("input", i)
        if info.shape != shape:
            info.rank, info.dims[: len(shape)] = len(shape), shape
            self._call("set_input_tensorinfo", i, byref(info))

    def _bind(self, role: str, i: int, tensor: Tensor, data: bytes) -> Buffer:
        # A stray read of the input must not look like an output that was never written.
        guard = POISON if role == "output" else POISON ^ 0xFF
        buffer = self._arena.place(tensor.name, data, 1, Place.ALIGNED, guard)
        self._call(f"set_{role}", i, self._info(role, i).dtype, c_void_p(buffer.address), c_size_t(buffer.size))
        return buffer

    def _output(self, i: int, buffer: Buffer) -> Array:
        shape, dtype, data = self._shape(i, buffer.size), self._graph.outputs[i].dtype, buffer.read()
        size = byte_size(shape, dtype)
        if data[size:].strip(bytes([POISON])) or buffer.changed_guard() is not None:
            raise Misbehaved("out-of-bounds", f"onert wrote outside output {i}, of shape {list(shape)}")
        return from_bytes(data[:size], dtype, shape)

    def _shape(self, i: int, room: int) -> Shape:
        """Raises Misbehaved if onert gives the output a shape that no right one has."""
        shape = self._info("output", i).shape
        too_large = byte_size(shape, self._graph.outputs[i].dtype) > room or math.prod(filter(None, shape)) >> 40
        if too_large or min(shape, default=0) < 0:
            raise Misbehaved("shape", f"output {i} has the shape {list(shape)}")
        return shape

    def _info(self, role: str, i: int) -> _TensorInfo:
        info = _TensorInfo()
        try:
            self._call(f"{role}_tensorinfo", i, byref(info))
        except Refused as error:
            raise Unsupported(f"onert's API cannot describe this tensor: {error}") from None
        return info

    def _call(self, name: str, *arguments: object) -> None:
        with poisoned_heap(self._graph):
            ctypes.set_errno(0)
            status = getattr(self._library, f"nnfw_{name}")(self._handle, *arguments)
        # Neither is a check of the parameters: onert took them, and worked out a size that no slice has.
        if status == _OUTPUT_TOO_SMALL or (status and ctypes.get_errno() == errno.ENOMEM):
            raise Misbehaved("shape", f"nnfw_{name} asked for more room than any right output needs")
        if status:  # the reason is only on stderr, which is kept with the case
            raise Refused(f"nnfw_{name} returned {status}")


def _stand_in_shapes(graph: Graph) -> tuple[dict[int, Shape], dict[int, Shape]]:
    """Shapes to give the inputs before `nnfw_prepare` and after it, by their place. `invoke` sets the true ones.

    onert takes outputs of open length only once an input was resized. And it works out those of STRIDED_SLICE only
    if an operand has another shape than it was prepared for.
    """
    before = {i: tensor.shape or () for i, tensor in enumerate(graph.inputs) if tensor.signature}
    if not any(tensor.signature for tensor in graph.outputs):
        return before, {}
    longer = {i: tuple(n + 1 for n in t.shape) for i, t in enumerate(graph.inputs) if t.shape and 0 not in t.shape}
    indices = {tensor.name for node in graph.nodes if node.code == StridedSlice.CODE for tensor in node.inputs[1:]}
    return before | {i: shape for i, shape in longer.items() if graph.inputs[i].name in indices}, longer


def _rooms(graph: Graph) -> list[int]:
    """Bytes for each output. There are more than it needs, so that a wrong shape can be seen."""
    spare = max(array.nbytes for invocation in graph.invocations for array in invocation.inputs) // len(graph.outputs)
    return [
        max(byte_size(invocation.output_shapes[i], tensor.dtype) for invocation in graph.invocations) + spare + 256
        for i, tensor in enumerate(graph.outputs)
    ]

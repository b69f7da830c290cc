"""Runs a GLSL ES 3.1 compute shader through EGL. `slice.comp`, the bundled one, shows the interface.

As in TensorFlow Lite's OpenGL back end, the host resolves masks and negative indices, and the shader copies.
"""

from __future__ import annotations

import contextlib
import ctypes
import ctypes.util
import hashlib
import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import moderngl
import numpy as np

from slicecheck.contract import Outputs
from slicecheck.support.errors import InputError, suggest
from slicecheck.support.files import read_bytes, shown
from sliceoracle.call import Call, legal_windows
from sliceoracle.dtypes import Array, Shape
from sliceoracle.errors import POISON, Misbehaved, Unsupported
from sliceoracle.ops.base import Window

BUNDLED_SHADER = Path(__file__).with_name("slice.comp")
_SOURCE_BYTES = 1 << 20
_UNIFORMS = {"src_size": "4i", "dst_size": "4i", "start": "4i", "stride": "4i", "grid_offset": "3i"}
# Bound along with each tensor, because a driver silently drops a write outside the bound range.
_GUARD_BYTES = 16 << 10
_INPUT_GUARD = 0xC3  # not POISON, or an overrun would copy guard onto guard unseen
_GL_COMPUTE_WORK_GROUP_SIZE = 0x8267
_EGL: dict[str, Any] = {"backend": "egl"}


class Shader:
    def __init__(self, shader: str = "") -> None:
        path = Path(str(shader)).expanduser() if shader else BUNDLED_SHADER
        source = read_bytes(path, _SOURCE_BYTES)
        self._gl = _context()
        self._program = _compile(self._gl, source.decode("utf-8-sig", "replace"), shown(path))
        self._local_size = _local_size(self._program)
        digest = hashlib.sha256(source).hexdigest()[:12]
        self.version = f"{path.name} sha256:{digest} on {self._gl.info['GL_RENDERER']}, {self._gl.info['GL_VERSION']}"

    def close(self) -> None:
        self._gl.release()

    def run(self, call: Call) -> Outputs:
        if call.dtype != "float32" or call.input.ndim > 4:
            raise Unsupported("a shader gets float32 tensors up to rank 4")
        windows = legal_windows(call.params, call.input.shape, call.index_dtype)
        if not windows:
            raise Unsupported("a shader gets resolved indices, so it never sees an illegal call")
        if all(0 in window.shape for window in windows):
            raise Unsupported("a shader is not run for an empty output")
        size = _bhwc(call.input.shape, 1)
        self._check_room(size)
        data = _pack(call.input.view(np.uint32).reshape(size)).tobytes() + bytes([_INPUT_GUARD]) * _GUARD_BYTES
        with self._bound(0, data) as source:
            arrays = [self._output(number, size, window) for number, window in enumerate(windows)]
            if source.read() != data:
                raise Misbehaved("input-changed", "the shader wrote to its input")
        return Outputs(arrays, shapes_checked=False)

    def _check_room(self, size: Shape) -> None:
        most = self._gl.info["GL_MAX_SHADER_STORAGE_BLOCK_SIZE"] % (1 << 32)  # it is read as a signed number
        if (needed := _packed_bytes(size) + _GUARD_BYTES) > most:
            raise Unsupported(f"the packed input takes {needed:,} bytes, and this driver binds at most {most:,}")

    def _output(self, number: int, src_size: Shape, window: Window) -> Array:
        if 0 in window.shape:
            return np.empty(window.shape, np.float32)
        size = _bhwc(tuple(map(len, window.axes)), 1)
        # A stride past int32 takes a single element, so its exact value does not matter.
        strides = tuple(max(-(1 << 31), min(axis.step, (1 << 31) - 1)) for axis in window.axes)
        start = _bhwc(tuple(axis.start for axis in window.axes), 0)
        for name, value in (
            ("src_size", src_size),
            ("dst_size", size),
            ("start", start),
            ("stride", _bhwc(strides, 1)),
        ):
            self._set(name, value)
        words = self._fill(number, size, POISON)
        # The input may hold the poison too. An element is unwritten only if it also keeps another filling.
        if (kept := words == POISON * 0x01010101).any():
            kept &= self._fill(number, size, POISON ^ 0xFF) == (POISON ^ 0xFF) * 0x01010101
            if kept.any():
                first = list(map(int, np.unravel_index(kept.argmax(), window.shape)))
                count = f"{kept.sum()} of the {kept.size} elements of output {number}"
                raise Misbehaved("unwritten", f"{count} were not written, the first at {first}")
        return words.view(np.float32).reshape(window.shape)

    def _fill(self, number: int, size: Shape, byte: int) -> Array:
        """Runs the shader on an output that is filled with `byte`, and returns its bits."""
        length = _packed_bytes(size)
        with self._bound(1, bytes([byte]) * (length + _GUARD_BYTES)) as output:
            self._dispatch((size[2], size[1], size[0] * _groups(size)))
            data = np.frombuffer(output.read(), np.uint8)
        if (error := self._gl.error) != "GL_NO_ERROR":
            raise RuntimeError(f"OpenGL reported {error}")
        if (touched := np.flatnonzero(data[length:] != byte)).size:
            where = f"vec4 {(length + touched[0]) // 16} of output {number}, which has {length // 16}"
            raise Misbehaved("out-of-bounds", f"the shader wrote to {where}")
        return _unpack(data[:length].view(np.uint32), size)

    def _dispatch(self, grid: Shape) -> None:
        counts = self._gl.info["GL_MAX_COMPUTE_WORK_GROUP_COUNT"]
        reach = [count * local for count, local in zip(counts, self._local_size, strict=True)]
        offsets = list(itertools.product(*(range(0, n, step) for n, step in zip(grid, reach, strict=True))))
        if len(offsets) > 1 and self._program.get("grid_offset", None) is None:
            raise Unsupported("the output needs more than one dispatch, and the shader does not use `grid_offset`")
        for offset in offsets:
            self._set("grid_offset", offset)
            axes = zip(grid, offset, self._local_size, counts, strict=True)
            self._program.run(*(min(-((first - n) // local), most) for n, first, local, most in axes))
        self._gl.memory_barrier()

    def _set(self, name: str, value: Shape) -> None:
        if uniform := self._program.get(name, None):  # the compiler drops one that is not used
            uniform.value = value

    @contextlib.contextmanager
    def _bound(self, binding: int, data: bytes) -> Iterator[Any]:
        buffer = self._gl.buffer(data)
        try:
            buffer.bind_to_storage_buffer(binding)
            yield buffer
        finally:
            buffer.release()


def _bhwc(values: Shape, missing: int) -> Shape:
    return (missing,) * (4 - len(values)) + values


def _groups(size: Shape) -> int:
    return (size[3] + 3) // 4


def _packed_bytes(size: Shape) -> int:
    return 16 * math.prod(size[:3]) * _groups(size)


def _pack(tensor: Array) -> Array:
    """BHWC to [batch][channel / 4][height][width][channel % 4], with zeros in the spare lanes."""
    padded = np.zeros((*tensor.shape[:3], 4 * _groups(tensor.shape)), tensor.dtype)
    padded[..., : tensor.shape[3]] = tensor
    return padded.reshape(*tensor.shape[:3], -1, 4).transpose(0, 3, 1, 2, 4)


def _unpack(words: Array, size: Shape) -> Array:
    planes = words.reshape(size[0], -1, size[1], size[2], 4)
    return planes.transpose(0, 2, 3, 1, 4).reshape(*size[:3], -1)[..., : size[3]].copy()


def _context() -> Any:
    try:
        gl = moderngl.create_context(430, standalone=True, **_EGL)
        if gl.version_code < 450 and "GL_ARB_ES3_1_compatibility" not in gl.extensions:
            raise ValueError(f"OpenGL {gl.info['GL_VERSION']} cannot compile GLSL ES 3.1")
    except Exception as error:  # its loader raises plain Exception
        raise InputError(
            f"there is no usable EGL device ({error}); on Linux, install your GPU's driver or, to run in software, "
            "Debian's libegl1, libegl-mesa0, libgl1 and libgl1-mesa-dri"
        ) from None
    return gl


def _compile(gl: Any, source: str, name: str) -> Any:
    """Also refuses what the harness would leave unset, which would otherwise look like a wrong kernel."""
    try:
        program = gl.compute_shader(source)
    except (moderngl.Error, KeyError, ValueError) as error:
        raise InputError(f"{name} does not compile:\n{str(error).rpartition('====')[2].strip()}") from None
    for key in program:
        member = program[key]
        if isinstance(member, moderngl.StorageBlock):
            if member.binding not in (0, 1):
                raise InputError(
                    f"{name}: `{key}` has binding {member.binding}; write 0 for the input, 1 for the output"
                )
        elif key not in _UNIFORMS:
            raise InputError(f"{name}: nothing sets the uniform `{key}`; {suggest(key, _UNIFORMS)}")
        elif getattr(member, "fmt", "") != _UNIFORMS[key] or member.array_length != 1:
            raise InputError(f"{name}: declare `{key}` as `uniform highp ivec{_UNIFORMS[key][0]} {key};`")
    return program


def _local_size(program: Any) -> Shape:
    """Asked of the driver, since the source may set it through macros. moderngl has no call for this."""
    find = ctypes.CDLL(ctypes.util.find_library("EGL") or "libEGL.so.1").eglGetProcAddress
    find.restype = ctypes.CFUNCTYPE(None, ctypes.c_uint, ctypes.c_uint, ctypes.c_void_p)
    size = (ctypes.c_int * 3)()
    find(b"glGetProgramiv")(program.glo, _GL_COMPUTE_WORK_GROUP_SIZE, size)
    return tuple(size)

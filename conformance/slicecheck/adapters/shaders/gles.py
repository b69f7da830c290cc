"""Runs GLSL ES 3.1 compute shaders through EGL: one fixed file, or what a generator writes for each call.

`slice.comp`, the bundled shader, shows the interface.
"""

from __future__ import annotations

import contextlib
import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from slicecheck.adapters import templates
from slicecheck.adapters.decoys import kernel_decoy
from slicecheck.adapters.loading import load_adapter
from slicecheck.adapters.shaders.dispatch import Dispatch, fixed_dispatch, generated_dispatches
from slicecheck.adapters.shaders.packing import bhwc, pack, packed_bytes, unpack, window_size
from slicecheck.adapters.shaders.program import Program, ShaderError, open_context
from slicecheck.contract import Outputs
from slicecheck.support.errors import InputError
from slicecheck.support.files import read_bytes, shown
from slicecheck.support.text import counted
from sliceoracle.call import Call, legal_windows
from sliceoracle.dtypes import Array, Shape
from sliceoracle.errors import POISON, Misbehaved, Unsupported
from sliceoracle.ops.base import Window

BUNDLED_SHADER = Path(__file__).with_name("slice.comp")
_SOURCE_BYTES = 1 << 20
_HARNESS_UNIFORMS = {"src_size": 4, "dst_size": 4, "grid_offset": 3}  # each is an ivec of this length
# Bound along with each tensor, because a driver silently drops a write outside the bound range.
_GUARD_BYTES = 16 << 10
_INPUT_GUARD = 0xC3  # not POISON, or an overrun would copy guard onto guard unseen


class Shader:
    def __init__(self, shader: str = "", generator: str = "") -> None:
        if shader and generator:
            raise InputError("give the option `shader` or `generator`, not both")
        self._generate = _load_generator(generator) if generator else None
        self._gl = open_context()
        self._path = Path(str(shader)).expanduser() if shader else BUNDLED_SHADER
        name = generator or self._load_shader(self._path)
        self.version = f"{name} on {self._gl.info['GL_RENDERER']}, {self._gl.info['GL_VERSION']}"

    def close(self) -> None:
        self._gl.release()

    def run(self, call: Call) -> Outputs:
        windows = _windows(call)
        size = bhwc(call.input.shape)
        most = self._gl.info["GL_MAX_SHADER_STORAGE_BLOCK_SIZE"] % (1 << 32)  # it is read as a signed number
        if (needed := packed_bytes(size) + _GUARD_BYTES) > most:
            raise Unsupported(f"the packed input takes {needed:,} bytes, and this driver binds at most {most:,}")
        dispatches = self._dispatches(call, windows)
        data = pack(call.input.view(np.uint32).reshape(size)).tobytes() + bytes([_INPUT_GUARD]) * _GUARD_BYTES
        arrays = []
        with self._bound(0, data) as source:
            for number, (dispatch, window) in enumerate(zip(dispatches, windows, strict=True)):
                if 0 in window.shape:
                    arrays.append(np.empty(window.shape, np.float32))
                    continue
                with self._program_for(dispatch) as program:
                    program.set(_uniforms(call, window, dispatch))
                    arrays.append(self._output(number, program, dispatch.grid, window))
            if source.read() != data:
                raise Misbehaved("input-changed", "the shader wrote to its input")
        return Outputs(arrays, shapes_checked=False)

    def script(self, call: Call) -> str:
        """It holds a generated shader as text, and reads a fixed one from its file."""
        windows, runs = _windows(call), []
        for dispatch, window in zip(self._dispatches(call, windows), windows, strict=True):
            try:
                with self._program_for(dispatch) as program:
                    work_groups = program.work_groups(dispatch.grid)
            except ShaderError:
                work_groups = dispatch.grid
            uniforms = {key: np.asarray(value).tolist() for key, value in _uniforms(call, window, dispatch).items()}
            runs.append((dispatch.source if self._generate else "", uniforms, work_groups, window.shape))
        return templates.fill(__file__, runs=runs, path="" if self._generate else str(self._path.resolve()))

    def _load_shader(self, path: Path) -> str:
        """Returns its name, for the results."""
        data = read_bytes(path, _SOURCE_BYTES)
        self._source = data.decode("utf-8-sig", "replace")
        try:
            self._fixed = Program(self._gl, self._source, shown(path))
            self._fixed.check({**_HARNESS_UNIFORMS, "start": 4, "stride": 4})
        except ShaderError as error:
            raise InputError(str(error)) from None
        return f"{path.name} sha256:{hashlib.sha256(data).hexdigest()[:12]}"

    def _dispatches(self, call: Call, windows: tuple[Window, ...]) -> list[Dispatch]:
        if self._generate is None:
            return [fixed_dispatch(self._source, window) for window in windows]
        if decoy := kernel_decoy(call):
            with contextlib.suppress(Exception):  # only the case's own answer is judged
                self._generate(decoy)
        dispatches = generated_dispatches(self._generate(call))
        if len(dispatches) != len(windows):
            written = counted(len(dispatches), "output")
            raise Misbehaved("shape", f"the generator wrote shaders for {written}, not {len(windows)}")
        return dispatches

    @contextlib.contextmanager
    def _program_for(self, dispatch: Dispatch) -> Iterator[Program]:
        if self._generate is None:
            yield self._fixed
            return
        try:
            program = Program(self._gl, dispatch.source, "the generated shader")
        except ShaderError:
            for number, line in enumerate(dispatch.source.splitlines(), 1):  # the compiler's message counts lines
                print(f"{number:4} {line}", file=sys.stderr)
            raise
        try:
            program.check({**_HARNESS_UNIFORMS, **dict.fromkeys(dispatch.uniforms)})
            yield program
        finally:
            program.release()

    def _output(self, number: int, program: Program, grid: Shape, window: Window) -> Array:
        size = window_size(window)
        words = self._fill(number, program, grid, size, POISON)
        # The input may hold the poison too. An element is unwritten only if it also keeps another filling.
        if (kept := words == POISON * 0x01010101).any():
            kept &= self._fill(number, program, grid, size, POISON ^ 0xFF) == (POISON ^ 0xFF) * 0x01010101
            if kept.any():
                first = list(map(int, np.unravel_index(kept.argmax(), window.shape)))
                count = f"{kept.sum()} of the {kept.size} elements of output {number}"
                raise Misbehaved("unwritten", f"{count} were not written, the first at {first}")
        return words.view(np.float32).reshape(window.shape)

    def _fill(self, number: int, program: Program, grid: Shape, size: Shape, byte: int) -> Array:
        """Runs the shader on an output that is filled with `byte`, and returns its bits."""
        length = packed_bytes(size)
        with self._bound(1, bytes([byte]) * (length + _GUARD_BYTES)) as output:
            program.run(grid)
            data = np.frombuffer(output.read(), np.uint8)
        if (error := self._gl.error) != "GL_NO_ERROR":
            raise RuntimeError(f"OpenGL reported {error}")
        if (touched := np.flatnonzero(data[length:] != byte)).size:
            where = f"vec4 {(length + touched[0]) // 16} of output {number}, which has {length // 16}"
            raise Misbehaved("out-of-bounds", f"the shader wrote to {where}")
        return unpack(data[:length].view(np.uint32), size)

    @contextlib.contextmanager
    def _bound(self, binding: int, data: bytes) -> Iterator[Any]:
        buffer = self._gl.buffer(data)
        try:
            buffer.bind_to_storage_buffer(binding)
            yield buffer
        finally:
            buffer.release()


def _windows(call: Call) -> tuple[Window, ...]:
    """Raises Unsupported for a call that no shader sees."""
    if call.dtype != "float32" or call.input.ndim > 4:
        raise Unsupported("a shader gets float32 tensors up to rank 4")
    windows = legal_windows(call.params, call.input.shape, call.index_dtype)
    if not windows:
        raise Unsupported("the harness sizes a shader's outputs, so a shader never sees an illegal call")
    if all(0 in window.shape for window in windows):
        raise Unsupported("a shader is not run for an empty output")
    return windows


def _uniforms(call: Call, window: Window, dispatch: Dispatch) -> dict[str, Any]:
    return {"src_size": bhwc(call.input.shape), "dst_size": window_size(window), **dispatch.uniforms}


def _load_generator(name: str) -> Any:
    try:
        generate = load_adapter(str(name), {})  # a generator is named as a Python adapter is
    except InputError as error:
        raise InputError(f"option `generator`: {error}") from None
    if not callable(generate):
        raise InputError(f"option `generator`: `{name}` is no function; write file.py:function")
    return generate

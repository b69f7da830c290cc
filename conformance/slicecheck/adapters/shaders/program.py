"""An OpenGL context, and compute shaders compiled in it."""

from __future__ import annotations

import ctypes
import ctypes.util
import functools
import itertools
import re
from collections.abc import Mapping
from typing import Any

import moderngl

from slicecheck.support.errors import InputError, suggest
from sliceoracle.dtypes import Shape
from sliceoracle.errors import Unsupported

_GL_COMPUTE_WORK_GROUP_SIZE = 0x8267
_EGL: dict[str, Any] = {"backend": "egl"}
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_ES_VERSION = re.compile(r"\s*#\s*version\s+3[12]0\s+es\b")


class ShaderError(Exception):
    """The shader cannot be run."""


def open_context() -> Any:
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


class Program:
    def __init__(self, gl: Any, source: str, name: str) -> None:
        # The context is desktop OpenGL, which also takes a language that no phone does.
        if not _ES_VERSION.match(_COMMENT.sub(" ", source)):
            raise ShaderError(f"{name} is not GLSL ES; start it with `#version 310 es` or `#version 320 es`")
        try:
            self._program = gl.compute_shader(source)
        except (moderngl.Error, KeyError, ValueError) as error:
            gl.error  # noqa: B018  # reading clears it, so that the next case does not get this one's
            raise ShaderError(f"{name} does not compile: {str(error).rpartition('====')[2].strip()}") from None
        self._gl, self._name = gl, name

    def release(self) -> None:
        self._program.release()

    def check(self, known: Mapping[str, int | None]) -> None:
        """Refuses what would be left unset, and so look like a wrong kernel.

        `known` has each uniform that will be set, with N if it must be an ivecN.
        """
        for key in self._program:
            member = self._program[key]
            if isinstance(member, moderngl.StorageBlock):
                if member.binding not in (0, 1):
                    advice = "write 0 for the input, 1 for the output"
                    raise ShaderError(f"{self._name}: `{key}` has binding {member.binding}; {advice}")
            elif key not in known:
                raise ShaderError(f"{self._name}: nothing sets the uniform `{key}`; {suggest(key, known)}")
            elif (n := known[key]) and (getattr(member, "fmt", "") != f"{n}i" or member.array_length != 1):
                raise ShaderError(f"{self._name}: declare `{key}` as `uniform highp ivec{n} {key};`")

    def set(self, uniforms: Mapping[str, Any]) -> None:
        for key, value in uniforms.items():
            if uniform := self._program.get(key, None):  # the compiler drops one that is not used
                try:
                    uniform.value = value
                except Exception as error:  # of many types, from the packing
                    raise ShaderError(f"{self._name}: the uniform `{key}` cannot hold {value!r}: {error}") from None

    def run(self, grid: Shape) -> None:
        """Covers the grid of invocations with whole work groups, in as many dispatches as that takes."""
        most_groups, local_size = self._gl.info["GL_MAX_COMPUTE_WORK_GROUP_COUNT"], self._local_size()
        reach = [count * local for count, local in zip(most_groups, local_size, strict=True)]
        starts = [range(0, n, step) for n, step in zip(grid, reach, strict=True)]
        if any(len(axis) > 1 for axis in starts) and self._program.get("grid_offset", None) is None:
            raise Unsupported("the output needs more than one dispatch, and the shader does not use `grid_offset`")
        for offset in itertools.product(*starts):
            self.set({"grid_offset": offset})
            left = tuple(n - first for n, first in zip(grid, offset, strict=True))
            self._program.run(*map(min, self.work_groups(left), most_groups))
        self._gl.memory_barrier()

    def work_groups(self, grid: Shape) -> Shape:
        """How many it takes to cover the grid."""
        return tuple((n + local - 1) // local for n, local in zip(grid, self._local_size(), strict=True))

    def _local_size(self) -> Shape:
        """Asked of the driver, since the source may set it through macros."""
        size = (ctypes.c_int * 3)()
        _gl_get_program()(self._program.glo, _GL_COMPUTE_WORK_GROUP_SIZE, size)
        return tuple(size)


@functools.cache
def _gl_get_program() -> Any:
    """glGetProgramiv, for which moderngl has no call."""
    find = ctypes.CDLL(ctypes.util.find_library("EGL") or "libEGL.so.1").eglGetProcAddress
    find.restype = ctypes.CFUNCTYPE(None, ctypes.c_uint, ctypes.c_uint, ctypes.c_void_p)
    return find(b"glGetProgramiv")

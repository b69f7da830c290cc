"""Builds faulty kernels. Each builder is right but for one stage, which a fault replaces.

The stages: read the operands, resolve each axis, find each element's source, move the values, shape the outputs.
A rule that returns None leaves its stage right. Illegal calls are refused, except by `unchecked`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from sliceoracle.call import Call
from sliceoracle.dtypes import Array, Shape
from sliceoracle.errors import POISON, Refused
from sliceoracle.ops.base import Invalid, Params, Window

Kernel = Callable[[Call], list[Array]]


def windows(call: Call) -> tuple[Window, ...]:
    return _resolve(call.params, call.input.shape, call.index_dtype)


@lru_cache(maxsize=1 << 14)  # every fault asks about the same cases
def _resolve(params: Params, shape: Shape, index_dtype: str) -> tuple[Window, ...]:
    try:
        return params.resolve(shape, index_dtype)
    except Invalid as invalid:
        raise Refused(str(invalid)) from None


def right(call: Call) -> list[Array]:
    return [window.take(call.input) for window in windows(call)]


def unwritten(shape: Shape, like: Array) -> Array:
    if like.dtype == object:
        return np.full(shape, bytes([POISON]), object)
    return np.full(math.prod(shape) * like.itemsize, POISON, np.uint8).view(like.dtype).reshape(shape)


def gather(x: Array, sources: Array) -> Array:
    """A source outside the input leaves its element unwritten."""
    flat = sources.ravel()
    y, inside = unwritten(flat.shape, x), (flat >= 0) & (flat < x.size)
    y[inside] = x.ravel()[flat[inside]]
    return y.reshape(sources.shape)


def take(x: Array, window: Window) -> Array:
    """Like `Window.take`, for a window that may reach outside the input."""
    if math.prod(n or 1 for n in window.shape) > 4 * math.prod(n or 1 for n in x.shape) + 4096:
        raise Refused("the output does not fit the arena")
    if all(not r or (0 <= r[0] < n and 0 <= r[-1] < n) for r, n in zip(window.axes, x.shape, strict=True)):
        return window.take(x)
    return gather(x, window.sources(x.shape))


def wrap(value: Any, bits: int, signed: bool = True) -> Any:
    """What is left of an integer, or an array of them, in a narrower type."""
    half = 1 << bits - 1 if signed else 0
    return (value + half) % (1 << bits) - half


def run_of(start: int, count: int, step: int = 1) -> range:
    if count < 0:
        raise Refused("an output has a negative length")
    return range(start, start + count * step, step)


def when(condition: Callable[[Call], object], kernel: Kernel) -> Kernel:
    return lambda call: kernel(call) if condition(call) else right(call)


def refusing(condition: Callable[[Any, Shape], object]) -> Kernel:
    def kernel(call: Call) -> list[Array]:
        if condition(call.params, call.input.shape):
            raise Refused("not supported")
        return right(call)

    return kernel


def unchecked(rule: str, condition: Callable[[Any, Shape], object]) -> Kernel:
    """Reports success on a call that breaks the rule."""

    def kernel(call: Call) -> list[Array]:
        try:
            call.params.resolve(call.input.shape, call.index_dtype)
        except Invalid as invalid:
            if invalid.rule == rule and condition(call.params, call.input.shape):
                return [unwritten(shape, call.input) for shape in call.output_shapes]
        return right(call)

    return kernel


def misread(**fields: Callable[[Any, Shape], Any]) -> Kernel:
    """Reads these parameters as other values, and goes on correctly from there."""

    def kernel(call: Call) -> list[Array]:
        windows(call)
        seen = {key: rule(call.params, call.input.shape) for key, rule in fields.items()}
        changes = {key: tuple(value) if isinstance(value, list) else value for key, value in seen.items()}
        return right(replace(call, params=replace(call.params, **changes)))

    return kernel


@dataclass(frozen=True)
class Axis:
    """One input axis of one output."""

    right: range
    index: int
    shape: Shape
    params: Any
    output: int

    @property
    def length(self) -> int:
        return self.shape[self.index]

    @property
    def last(self) -> bool:
        return self.index == len(self.shape) - 1

    def at(self, start: int) -> range:
        return run_of(start, len(self.right), self.right.step)

    def counted(self, count: int) -> range:
        return run_of(self.right.start, count, self.right.step)

    def stepped(self, step: int) -> range:
        return run_of(self.right.start, len(self.right), step)


def per_axis(rule: Callable[[Axis], range | None]) -> Kernel:
    """The rule gives the indices that are taken on an axis. If their number is wrong, so is the shape."""

    def kernel(call: Call) -> list[Array]:
        x, outputs = call.input, []
        for number, window in enumerate(windows(call)):
            found = (rule(Axis(r, i, x.shape, call.params, number)) for i, r in enumerate(window.axes))
            axes = tuple(old if new is None else new for new, old in zip(found, window.axes, strict=True))
            if axes != window.axes and any(max(abs(r.start), abs(r.stop)) >> 40 for r in axes):
                raise Refused("an index does not fit an address")
            counts = tuple(map(len, axes))
            outputs.append(take(x, Window(axes, window.shape if counts == tuple(map(len, window.axes)) else counts)))
        return outputs

    return kernel


@dataclass(frozen=True)
class Copy:
    """The copy into one output that is not empty, from an input that is not a scalar."""

    axes: tuple[range, ...]
    shape: Shape  # of the input
    width: int  # bytes per element

    @property
    def counts(self) -> Shape:
        return tuple(map(len, self.axes))

    @property
    def size(self) -> int:
        return math.prod(self.counts)

    @property
    def pitches(self) -> list[int]:
        return [math.prod(self.shape[axis + 1 :]) for axis in range(len(self.shape))]

    @property
    def first(self) -> int:
        return sum(r[0] * pitch for r, pitch in zip(self.axes, self.pitches, strict=True))

    @property
    def reach(self) -> int:
        """The greatest source."""
        return sum(max(r[0], r[-1]) * pitch for r, pitch in zip(self.axes, self.pitches, strict=True))

    @cached_property
    def run(self) -> int:
        """How many elements one memcpy can move: whole inner axes fuse with the first that is cut."""
        run = 1
        for r, length in zip(self.axes[::-1], self.shape[::-1], strict=True):
            run *= len(r) if r.step == 1 else 1
            if r != range(length):
                break
        return run

    def sources(self, pitches: Sequence[int] | None = None) -> Array:
        """The flat input index of every element, with one axis per input axis."""
        flat = np.zeros((), np.int64)
        for r, pitch in zip(self.axes, pitches or self.pitches, strict=True):
            flat = flat[..., None] + np.arange(r.start, r.stop, r.step, dtype=np.int64) * pitch
        return flat

    def runs(self) -> Array:
        return self.sources().reshape(-1, self.run)


def copied(condition: Callable[[Copy], object], rule: Callable[[Copy], Array]) -> Kernel:
    """Where the condition holds, the rule gives each element's source, in output order; -1 for none."""

    def kernel(call: Call) -> list[Array]:
        x, outputs = call.input, []
        for window in windows(call):
            copy = Copy(window.axes, x.shape, x.itemsize)
            taken = x.ndim and all(window.axes) and condition(copy)
            outputs.append(gather(x, rule(copy).reshape(window.shape)) if taken else window.take(x))
        return outputs

    return kernel


def only_first(sources: Array, count: int, axis: int = -1) -> Array:
    """A loop over this axis that ends early."""
    np.moveaxis(sources, axis, 0)[count:] = -1
    return sources


def converted(rule: Callable[[Array, Call], Array]) -> Kernel:
    """The rule changes the values of each output, which it gets flat."""

    def kernel(call: Call) -> list[Array]:
        with np.errstate(all="ignore"):
            return [rule(y.ravel(), call).astype(y.dtype, copy=False).reshape(y.shape) for y in right(call)]

    return kernel


def afterwards(rule: Callable[[list[Array], Call], list[Array]]) -> Kernel:
    return lambda call: rule(right(call), call)

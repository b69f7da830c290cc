"""What to run for each output: one fixed shader on resolved indices, or what the user's generator returns."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from typing import Any, NamedTuple

from slicecheck.adapters.shaders.packing import bhwc, groups, window_size
from sliceoracle.dtypes import Shape
from sliceoracle.ops.base import Window

_INT32_MIN, _INT32_MAX = -(1 << 31), (1 << 31) - 1


class Dispatch(NamedTuple):
    source: str
    uniforms: Mapping[str, Any]
    grid: Shape  # invocations along x, y and z


def fixed_dispatch(source: str, window: Window) -> Dispatch:
    size = window_size(window)
    start = tuple(axis.start for axis in window.axes)
    # A stride past int32 takes a single element, so its exact value does not matter.
    stride = tuple(max(_INT32_MIN, min(axis.step, _INT32_MAX)) for axis in window.axes)
    uniforms = {"start": bhwc(start, 0), "stride": bhwc(stride)}
    return Dispatch(source, uniforms, (size[2], size[1], size[0] * groups(size)))


def generated_dispatches(returned: Any) -> list[Dispatch]:
    """A generator's answer, which is one (source, uniforms, grid) or a list of them."""
    try:
        items = [returned] if returned and isinstance(returned[0], str) else returned
        return [_dispatch(*item) for item in items]
    except (TypeError, ValueError, KeyError) as error:
        wanted = "(source, uniforms, grid), or a list with one of those for each output"
        raise TypeError(f"the generator must return {wanted}: {error}") from None


def _dispatch(source: Any, uniforms: Any, grid: Any) -> Dispatch:
    if not isinstance(source, str) or not isinstance(uniforms, Mapping):
        raise TypeError("the source is text, and the uniforms are a dict")
    if len(grid) != 3:
        raise ValueError("the grid is three integers")
    return Dispatch(source, uniforms, tuple(map(operator.index, grid)))

"""NumPy's index notation, as STRIDED_SLICE parameters."""

from __future__ import annotations

import re

from slicecheck.support.text import clipped, parse_integer
from sliceoracle.ops.strided_slice import MASKS, MAX_ENTRIES, StridedSlice


def parse_index(text: str) -> StridedSlice:
    """Encodes `1:, ..., None, -1` as TensorFlow's own indexing does. Raises ValueError."""
    inner = re.fullmatch(r"x?\[(.*)\]", text.strip(), re.DOTALL)
    body = (inner[1] if inner else text).strip()
    entries = [] if body == "()" else [entry.strip() for entry in body.removesuffix(",").split(",")]
    if len(entries) > MAX_ENTRIES:
        raise ValueError(f"{len(entries)} entries pass the limit of {MAX_ENTRIES}")
    masks = dict.fromkeys(MASKS, 0)
    rows = []
    for i, entry in enumerate(entries):
        if entry in ("...", "\N{HORIZONTAL ELLIPSIS}", "None", "newaxis", "np.newaxis", "tf.newaxis"):
            masks["new_axis_mask" if entry[-1].isalpha() else "ellipsis_mask"] |= 1 << i
            rows.append((0, 0, 1))
            continue
        parts = [part.strip() for part in entry.split(":")]
        numbers = [parse_integer(part) for part in parts]
        unread = any(n is None and part not in ("", "None") for n, part in zip(numbers, parts, strict=True))
        if unread or len(parts) > 3 or not entry:
            raise ValueError(f"cannot read `{clipped(entry)}`; write an integer, begin:end:stride, `...` or `None`")
        begin, end, stride = (*numbers, None, None)[:3]
        if len(parts) == 1 and begin is not None:
            masks["shrink_axis_mask"] |= 1 << i
            end = begin if begin == (1 << 31) - 1 else begin + 1  # unused, and it must fit int32
        masks["begin_mask"] |= (begin is None) << i
        masks["end_mask"] |= (end is None) << i
        rows.append((begin or 0, end or 0, 1 if stride is None else stride))
    begins, ends, strides = (tuple(row[column] for row in rows) for column in range(3))
    return StridedSlice(begins, ends, strides, *masks.values())  # type: ignore[arg-type]

"""The lines that go to and come from a long-lived program. docs/programs.md is the specification."""

from __future__ import annotations

import binascii
import json
import math
import re
from collections.abc import Callable
from dataclasses import fields
from typing import IO

from slicecheck.contract import DeviceLost, Outputs
from slicecheck.results import raw
from slicecheck.support import limits
from sliceoracle.call import Call
from sliceoracle.dtypes import Array, to_bytes
from sliceoracle.errors import Misbehaved, Refused, Unsupported

VERSION = 1
OPERATORS = ("slice", "strided_slice", "split", "split_v")
MARK = b"@slicecheck "
SLACK_BYTES = 1 << 20
_OUTPUT = re.compile(rb"(\?|\[(?:\d{1,10}(?:,\d{1,10}){0,63})?\]):")


class ProtocolError(Exception):
    """The program wrote something that the protocol does not allow."""


class KernelError(Exception):
    """The program reported a fault of its own."""


def request(number: int, call: Call) -> bytes:
    quantization = call.quantization
    values = {
        "id": number,
        "op": call.op,
        "dtype": call.dtype,
        "shape": call.input.shape,
        "scale": quantization.scale if quantization else 0,
        "zero_point": quantization.zero_point if quantization else 0,
        "index_mode": call.index_mode,
        "index_dtype": call.index_dtype,
        **{field.name: getattr(call.params, field.name) for field in fields(call.params)},
        "output_shapes": call.output_shapes,
        "input": to_bytes(call.input).hex(),
    }
    return " ".join(f"{key}={_text(value)}" for key, value in values.items()).encode() + b"\n"


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(int(value) if isinstance(value, bool) else value, separators=(",", ":"))


def reply_limit(call: Call, sent: bytes) -> int:
    """Room for a few times what the right answer takes."""
    declared = sum(map(math.prod, call.output_shapes)) * call.input.itemsize
    return min(SLACK_BYTES + 4 * len(sent) + 4 * declared, limits.REPLY_BYTES)


def read_message(stream: IO[bytes], limit: int, stray: Callable[[bytes], object]) -> bytes:
    """The next marked line, without its mark. All else goes to `stray`. Raises EOFError if the stream ends first."""
    left = limit
    while line := stream.readline(left + 1):
        if (left := left - len(line)) < 0:
            raise ProtocolError(f"the program wrote more than {limit:,} bytes without finishing a reply")
        before, mark, message = line.partition(MARK)
        if before.strip():
            stray(before.rstrip())
        if mark and not message.endswith(b"\n"):
            raise EOFError(f"{len(message):,} bytes into its reply")
        if mark:
            return message.strip()
    raise EOFError("before it replied")


def parse_greeting(message: bytes) -> str:
    """The program's own version."""
    if not (found := re.fullmatch(rb"protocol (\d{1,9})(?: (.*))?", message)):
        raise ProtocolError(f"its first line must be `@slicecheck protocol {VERSION}`, not {_shown(MARK + message)}")
    if int(found[1]) != VERSION:
        raise ProtocolError(f"it speaks version {int(found[1])} of the protocol, and this release version {VERSION}")
    return (found[2] or b"")[:200].decode(errors="replace")


def split_reply(message: bytes, number: int) -> tuple[bytes, bytes]:
    """Its status, and what follows that. Raises DeviceLost if that is the status."""
    echoed, status, rest = (*message.split(None, 2), b"", b"", b"")[:3]
    if echoed != b"%d" % number:
        raise ProtocolError(f"the reply to request {number} must start with that id, but is {_shown(message)}")
    if status == b"lost":
        raise DeviceLost(_reason(status, rest))
    return status, rest


def _reason(status: bytes, rest: bytes) -> str:
    return rest[:1000].decode(errors="replace") or f"the program said {status.decode()}"


def parse_reply(message: bytes, number: int, call: Call) -> Outputs:
    """The outputs, or the exception that stands for the reply."""
    status, rest = split_reply(message, number)
    answers = {b"refused": Refused, b"unsupported": Unsupported, b"error": KernelError}
    if status in answers:
        raise answers[status](_reason(status, rest))
    if status != b"ok":
        raise ProtocolError(f"the status is {_shown(status)}; write ok, refused, unsupported, error or lost")
    words = rest.split(None, 2 * limits.OUTPUTS)
    if len(words) > 2 * limits.OUTPUTS:
        raise ProtocolError(f"the reply has more than {2 * limits.OUTPUTS} outputs")
    arrays = [_output(word, i, call) for i, word in enumerate(words)]
    return Outputs(arrays, shapes_checked=not any(word.startswith(b"?") for word in words))


def _output(word: bytes, i: int, call: Call) -> Array:
    if not (head := _OUTPUT.match(word)):
        raise ProtocolError(f"output {i} is {_shown(word)}; write SHAPE:HEX, such as [2,1]:0a0b")
    try:
        data = binascii.unhexlify(word[head.end() :])
    except ValueError:
        raise ProtocolError(f"the data of output {i} is not pairs of hex digits: {_shown(word)}") from None
    if head[1] == b"?":
        try:
            return raw.unshaped(data, call.dtype, call.output_shapes[i : i + 1])
        except ValueError as error:
            raise Misbehaved("shape", f"output {i} {error}") from None
    try:
        return raw.shaped(data, call.dtype, tuple(map(int, re.findall(rb"\d+", head[1]))))
    except ValueError as error:
        raise ProtocolError(f"output {i} {error}") from None


def _shown(text: bytes) -> str:
    start = repr(text[:60])[2:-1]
    return f"`{start}...`" if len(text) > 60 else f"`{start}`"

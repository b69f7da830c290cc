"""Rebuilds what a kernel gave back from the lines that the C runner printed for one case."""

from __future__ import annotations

import zlib

from slicecheck.corpus.entries import CorpusEntry
from slicecheck.results.reply import RawTensor, Reply, ReplyKind
from slicecheck.support import limits
from slicecheck.tools.boards.records import Line
from slicecheck.tools.boards.table import references
from sliceoracle.call import Call
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import Array, byte_size, element_keys
from sliceoracle.errors import POISON, Unsupported

DAMAGED = Reply("lost", "its lines in the log are damaged or incomplete; run it again")
SUSPECT = "suspect"  # the reason of a lost reply that no other run makes good, since it may have been a failure
_GARBLED = Reply("lost", "its lines in the log are damaged, and what is left of them is no pass", reason=SUSPECT)

# By the runner's status: the reply's kind, reason and message.
_FAULTS: dict[str, tuple[ReplyKind, str, str]] = {
    "past-output": ("misbehaved", "out-of-bounds", "the kernel wrote outside an output"),
    "escaped": ("misbehaved", "out-of-bounds", "the kernel wrote far outside its buffers"),
    "past-input": ("misbehaved", "out-of-bounds", "the kernel wrote next to an input"),
    "input-changed": ("misbehaved", "input-changed", "the kernel changed its input"),
    "bad-shape": ("misbehaved", "shape", "the kernel stated a shape that there is no room for"),
    "bad-rank": ("misbehaved", "shape", "the kernel stated a rank that is negative or above 48"),
    "bad-output": ("misbehaved", "count", "the kernel stated the shape of an output that does not exist"),
    "bad-status": ("error", "", "the kernel returned none of SLICECHECK_OK, _REFUSED and _UNSUPPORTED"),
    "bad-kernel": (
        "error",
        "",
        "`slicecheck_kernel` is of a newer header, or an alignment that is no power of 2",
    ),
    "no-room": ("unsupported", "", "the kernel's alignment or padding needs more RAM; define SLICECHECK_SPARE"),
}


def is_last(line: Line) -> bool:
    return line.kind == "ran" and line.fields[:2] != ("0", "ok")


def rebuild(entry: CorpusEntry, lines: list[Line]) -> list[Reply]:
    """The reply of each run that has its `ran` line, and a lost reply for what does not add up."""
    if not lines:
        return []
    call = entry.case.call()
    replies: list[Reply] = []
    details: set[Line] = set()
    for line in lines:
        if line.kind != "ran":
            details.add(line)
            continue
        run, _, count = line.fields[:3]
        if int(run) > len(replies):  # the first run's line is lost, but it gave outputs
            suspect = bool(details) or entry.golden.klass == CaseClass.INVALID
            replies.append(_GARBLED if suspect else DAMAGED)
        try:
            replies.append(_run(call, references(entry, call), details if int(count) else set(), line))
        except (ValueError, LookupError, Unsupported):
            replies.append(_GARBLED)
        details = set()
    return _unwritten(replies) or ([*replies, _GARBLED] if details else replies)


def _run(call: Call, reference: list[bytes], lines: set[Line], ran: Line) -> Reply:
    _, status, count, stated, differing, crc, said = ran.fields
    if status in ("refused", "unsupported"):
        return Reply("refused" if status == "refused" else "unsupported", said)
    shapes = dict(enumerate(call.output_shapes))
    restated = sorted((int(a), int(b), c) for a, b, c in (line.fields for line in lines if line.kind == "shape"))
    shapes |= {i: tuple(map(int, lengths.split())) for _, i, lengths in restated}
    if status != "ok":
        kind, reason, message = _FAULTS[status]
        if status == "bad-shape" and restated:
            i = restated[-1][1]
            message += f": {list(shapes[i])} for output {i}, not {list(call.output_shapes[i])}"
        return Reply(kind, message, reason=reason)
    if int(count) != len(lines):
        raise ValueError("lines are missing")
    sizes = [byte_size(shapes[i], call.dtype) for i in range(len(reference))]
    if min(sizes) < 0 or sum(sizes) > limits.REPLY_BYTES:
        raise ValueError("no target holds these shapes")
    buffers = {i: bytearray(data[: sizes[i]].ljust(sizes[i], b"\0")) for i, data in enumerate(reference)}
    sent = 0
    for output, offset, digits in (line.fields for line in lines if line.kind == "data"):
        buffer, at, chunk = buffers[int(output)], int(offset), bytes.fromhex(digits)
        if not 0 <= at <= len(buffer) - len(chunk):
            raise ValueError("a chunk lies outside its output")
        buffer[at : at + len(chunk)] = chunk
        sent += len(chunk)
    tensors = tuple(RawTensor(call.dtype, shapes[i], bytes(buffer)) for i, buffer in buffers.items())
    note = ""
    if 0 < sent < int(differing):
        note = f"The target sent only the first {sent:,} of {int(differing):,} bytes in chunks that differ."
        note += " What follows them is not counted, and is shown as expected."
    elif zlib.crc32(b"".join(tensor.data for tensor in tensors)) != int(crc) & 0xFFFFFFFF:
        raise ValueError("the rebuilt outputs are not those that the target summed")
    return Reply("outputs", note, tensors, stated == "1" or bool(restated))


def _unwritten(replies: list[Reply]) -> list[Reply]:
    """An element that holds each run's own poison was not written."""
    if [reply.kind for reply in replies] != ["outputs", "outputs"]:
        return []
    for i, (first, second) in enumerate(zip(replies[0].outputs, replies[1].outputs, strict=True)):
        if first.shape == second.shape and first.data != second.data:
            left = _poisoned(first, POISON) & _poisoned(second, POISON ^ 0xFF)
            if left.any():
                count = f"{left.sum()} of the {left.size} elements"
                if replies[0].message:  # only a part of the outputs came back
                    count = f"at least {count}"
                message = f"{count} of output {i} were not written, the first at flat index {left.argmax()}"
                return [replies[0]._replace(kind="misbehaved", message=message, reason="unwritten")]
    return []


def _poisoned(tensor: RawTensor, byte: int) -> Array:
    filled = tensor._replace(data=bytes([byte]) * len(tensor.data))
    same: Array = element_keys(tensor.array()) == element_keys(filled.array())
    return same

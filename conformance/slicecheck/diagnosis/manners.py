"""How a call fails, by the implementation's own words and crash site."""

from __future__ import annotations

import functools
import re

from slicecheck.adapters.decoys import OWN_INDICES
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result
from slicecheck.support.text import counted
from slicecheck.workers.backtrace import crash_site
from sliceoracle.dtypes import DTYPES
from sliceoracle.ops import OPS

_NAMES = "|".join(sorted((name.replace("_", "_?") for name in (*DTYPES, *OPS, "float")), key=len, reverse=True))
# What differs between two messages from one line of a kernel.
_VARIABLE = re.compile(
    rf"""(?<!\w)'\w[^']{{100,}}         # a long quotation, which is a dump of the model
    | (?<!\S)\S*/                       # folders
    | (?<=\w)<(?:[^\s>]|,\ ){{1,200}}(?<!-)>  # a type's arguments, as in tensor<2xf32>
    | \b\w*\d\w*                        # such as 3x4, i8 and output0
    | \bpiece\b | {_NAMES} | [^a-z]""",
    re.VERBOSE,
)
# glibc's words. It finds the damage at some later call, which says nothing of who did it.
_HEAP_DAMAGE = re.compile(
    r"\b(?:free|malloc|malloc_consolidate|realloc|munmap_chunk)\(\): .*(?:invalid|corrupt|double|unaligned|mismatch)"
    r"|double free or corruption|corrupted (?:double-linked|size)"
)
_QUOTED = 200  # characters of a line of the log


def manner(result: Result) -> tuple[str, str]:
    """How a call fails, less all that changes with the call. A refusal in other words comes from another line."""
    if result.outcome in (Outcome.REFUSED, Outcome.ERROR, Outcome.SKIPPED):
        return result.outcome, _wording(_own_evidence(result, most=None))
    if result.outcome == Outcome.CRASH:
        return result.outcome, "the heap" if _HEAP_DAMAGE.search(result.log) else crash_site(result.log)
    return result.outcome, result.reason


def manner_or_message(result: Result) -> tuple[str, str]:
    """A crash's message stands in for its site, where no backtrace names that."""
    outcome, how = manner(result)
    return outcome, how or (result.message if outcome == Outcome.CRASH else "")


@functools.lru_cache(maxsize=1 << 14)
def _wording(text: str) -> str:
    """Each word once, since some are said again for each output."""
    return " ".join(dict.fromkeys(_VARIABLE.sub(" ", text.lower()).split()))


def evidence(result: Result) -> str:
    """The one line that says most about a failure."""
    if not (after := result.after):
        return _own_evidence(result)
    latest = f", the last of them {after.last[-1]}" if after.last else ""
    return f"only after {counted(after.calls, 'other call')}{latest}: {_own_evidence(result)}"


def _own_evidence(result: Result, most: int | None = _QUOTED) -> str:
    printed = [line.strip() for line in result.log.splitlines() if re.match(r"(?!INFO|I\d{4} ).*[A-Za-z]", line)]
    if result.outcome == Outcome.REFUSED:  # the reason is in the kernel's words, and not in our notes or a decoy's
        own = max((i for i, line in enumerate(printed) if line == f"slicecheck: {OWN_INDICES}"), default=0)
        printed = [line for line in printed[own:] if not line.startswith("slicecheck: ")]
    telling = next((line for line in printed if line.startswith("SUMMARY:")), printed[0] if printed else "")
    telling = telling.removeprefix("slicecheck: ")
    told = result.detail.text
    if result.outcome in (Outcome.WRONG, Outcome.ACCEPTED):
        return told if told and result.reason in ("", "values", "shape") else result.message
    message = result.message.strip().partition("\n")[0]
    return (
        f"{message} ({telling[:most]})"
        if telling and result.outcome not in (Outcome.ERROR, Outcome.SKIPPED)
        else message or result.outcome
    )

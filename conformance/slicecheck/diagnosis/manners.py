"""How a call fails, by the implementation's own words and crash site."""

from __future__ import annotations

import re

from slicecheck.adapters.decoys import OWN_INDICES
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result
from slicecheck.support.text import counted
from slicecheck.workers.backtrace import crash_site
from sliceoracle.dtypes import DTYPES
from sliceoracle.ops import OPS

# What differs between two messages from one line of a kernel: folders; types such as tensor<2xf32>; words with a digit,
# such as 3x4, i8 and output0; and the names of the dtype, the operator and a piece.
_NAMES = "|".join(sorted((name.replace("_", "_?") for name in (*DTYPES, *OPS, "float")), key=len, reverse=True))
_VARIABLE = re.compile(rf"\S*/|(?<=\w)<\S.*?>|\b\w*\d\w*|\bpiece\b|{_NAMES}|[^a-z]")
_SOURCE_LINE = re.compile(r"\b\w+\.(?:c|cc|cpp|cu|h|hpp|py|rs):\d+")
_FAILED_CHECK = re.compile(r"\b(?:check|assertion)(?: \w+){1,5}")
# glibc's words. It finds the damage at some later call, which says nothing of who did it.
_HEAP_DAMAGE = re.compile(
    r"(?:free|malloc\w*|realloc|munmap_chunk)\(\): |double free or corr|corrupted (?:double|size)"
)
_QUOTED = 200  # characters of a line of the log


def manner(result: Result) -> tuple[str, str]:
    """How a call fails, less all that changes with the call. A refusal in other words comes from another line."""
    if result.outcome in (Outcome.REFUSED, Outcome.ERROR, Outcome.SKIPPED):
        return result.outcome, _wording(_own_evidence(result, most=None))
    if result.outcome == Outcome.CRASH:
        return result.outcome, "the heap" if _HEAP_DAMAGE.search(result.log) else crash_site(result.log)
    return result.outcome, result.reason


def _wording(text: str) -> str:
    """A failed check that names its line is known by that. What follows is often a dump of the model."""
    words, lines = _VARIABLE.sub(" ", text.lower()).split(), _SOURCE_LINE.findall(text)
    if lines and (check := _FAILED_CHECK.search(" ".join(words))):
        return " ".join([*lines, check[0]])
    return " ".join(dict.fromkeys(words))  # some are said again for each output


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

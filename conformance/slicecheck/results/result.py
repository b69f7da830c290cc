"""The result of one case. It stands alone: views never go back to the case files."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from msgspec import Struct, field

from slicecheck.corpus.case import Case, CaseKeys
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.results.detail import Control, Detail, History
from slicecheck.results.expectation import Expectation, expectation
from slicecheck.results.explain import explain
from slicecheck.results.judge import demanded, judge
from slicecheck.results.outcome import FAILURES, Outcome, Standing
from slicecheck.results.reply import Reply
from sliceoracle.classes import CaseClass
from sliceoracle.contexts import CONTEXTS, WITHOUT_OPERATOR, where
from sliceoracle.dtypes import DTYPES, Shape

_MESSAGE_LENGTH = 1000


class Result(Struct, frozen=True, omit_defaults=True, kw_only=True):
    # The case.
    id: str
    klass: CaseClass = field(name="class")
    op: str
    dtype: str
    shape: Shape
    params: CaseKeys = {}  # its other keys, but for `values`
    notation: str = ""
    features: tuple[str, ...] = ()
    edition: int = 1
    why: str = ""
    expectation: Expectation = Expectation()
    undefined: bool = False  # the interpreter's answer is, so any result is allowed
    # What the implementation did.
    outcome: Outcome
    side: str = ""
    reason: str = ""
    message: str = ""
    log: str = ""
    seconds: float = 0.0
    shapes_checked: bool = True
    detail: Detail = Detail()
    # What other calls showed about that.
    control: Control | None = None
    confirmed: bool = False  # a failure that was seen on a worker that had run nothing else
    after: History | None = None  # the failure needs earlier calls, none of which can have damaged memory
    unstable: str = ""  # how it failed after other cases, if that was not held against it
    busy: History | None = None  # that was a timeout after these calls, which only a busy machine excuses
    # What the baseline says.
    baseline: Standing = Standing.UNLISTED
    entry: int | None = None  # the place of the entry that takes it, in the run's `baseline`

    @property
    def failed(self) -> bool:
        return self.outcome in FAILURES

    @property
    def may_need_others(self) -> bool:
        """Whether it failed, and was not seen to fail alone. To pass in a smaller run then proves no fix."""
        return self.failed and not self.confirmed

    @property
    def call(self) -> str:
        context = self.params.get("context")
        return call_in_words(self.notation, self.dtype, self.shape, context if isinstance(context, list) else ())

    def case(self) -> Case | None:
        """The call again, if the result holds all of it."""
        if "explicit-values" in self.features or self.dtype not in DTYPES or min(self.shape, default=0) < 0:
            return None
        try:
            case = Case.from_keys(self.id, {"op": self.op, "dtype": self.dtype, "shape": [*self.shape], **self.params})
            whole = case.fingerprint and case.features >= set(self.features)
        except (KeyError, TypeError, ValueError, OverflowError):  # damaged, or from a release with other operators
            return None
        return case if whole else None


def call_in_words(notation: str, dtype: str, shape: Shape, context: Sequence[object]) -> str:
    """Such as "x[1:3] on int8 [4], before CONV_2D". A notation ends in its context's words, which move to the end."""
    names = tuple(map(str, context))
    known = set(names) <= {*CONTEXTS, WITHOUT_OPERATOR}  # not so in results from a later release
    words = f", {where(names)}" if names and known else ""
    return f"{notation.removesuffix(words)} on {dtype} {list(shape)}{words}"


def result_of(entry: CorpusEntry, reply: Reply, *, like_interpreter: bool = False) -> Result:
    """Judges a reply, wherever it came from."""
    case, golden = entry
    outcome, message, reason, side = judge(golden, reply, like_interpreter=like_interpreter)
    return Result(
        id=case.id,
        klass=golden.klass,
        op=case.op,
        dtype=case.dtype,
        shape=case.shape,
        params=case.other_keys,
        notation=case.notation,
        features=_in_order(case.features),
        edition=case.edition,
        why=case.why,
        expectation=expectation(entry, ran=outcome != Outcome.NOT_RUN),
        undefined=golden.interpreter == "undefined",
        outcome=outcome,
        side=side,
        reason=reason,
        message=message[:_MESSAGE_LENGTH],
        log=reply.log,
        seconds=round(reply.seconds, 4),
        shapes_checked=reply.shapes_checked,
        detail=explain(case, demanded(golden, like_interpreter), reply, reason) if outcome in FAILURES else Detail(),
    )


@functools.cache
def _in_order(features: frozenset[str]) -> tuple[str, ...]:
    return tuple(sorted(features))


def not_run(entry: CorpusEntry, message: str = "") -> Result:
    return result_of(entry, Reply("lost", message or "the run was interrupted"))

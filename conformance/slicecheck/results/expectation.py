"""What a case asks of an implementation, in words, so that a stored result can say it."""

from __future__ import annotations

from msgspec import Struct

from slicecheck.corpus.describe import broken_rule, summarize
from slicecheck.corpus.entries import CorpusEntry
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import DTYPES, Shape


class Expectation(Struct, frozen=True, omit_defaults=True):
    shapes: tuple[Shape, ...] = ()  # of a valid case's outputs
    illegal: str = ""  # the rule that the call breaks, if it breaks one
    rules: str = ""  # of a disputed case: what each witness answers
    interpreter: str = ""


def expectation(entry: CorpusEntry, *, ran: bool = True) -> Expectation:
    case, golden = entry
    if golden.klass == CaseClass.DISPUTED:
        values = ran or DTYPES[case.dtype].native  # a run that stopped early should not wait for ml_dtypes
        sides = (summarize(case, side, values=values) for side in (golden.rules, golden.interpreter))
        return Expectation((), broken_rule(case), *sides)
    if isinstance(golden.rules, str):
        return Expectation(illegal=broken_rule(case))
    return Expectation(tuple(output.shape for output in golden.rules))

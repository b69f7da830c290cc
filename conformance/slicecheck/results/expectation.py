"""What a case asks of an implementation, in words, so that a stored result can say it."""

from __future__ import annotations

from msgspec import Struct

from slicecheck.corpus.describe import broken_rule, summarize
from slicecheck.corpus.entries import CorpusEntry
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import Shape


class Expectation(Struct, frozen=True, omit_defaults=True):
    shapes: tuple[Shape, ...] = ()  # of a valid case's outputs
    illegal: str = ""  # the rule that the call breaks, if it breaks one
    rules: str = ""  # of a disputed case: what each witness answers
    interpreter: str = ""


def expectation(entry: CorpusEntry) -> Expectation:
    case, golden = entry
    if golden.klass == CaseClass.DISPUTED:
        return Expectation((), broken_rule(case), summarize(case, golden.rules), summarize(case, golden.interpreter))
    if isinstance(golden.rules, str):
        return Expectation(illegal=broken_rule(case))
    return Expectation(tuple(output.shape for output in golden.rules))

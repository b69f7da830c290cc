"""A failed case, with all that experiments compare it by."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from slicecheck.corpus.case import Case
from slicecheck.diagnosis.causes import is_right_alone
from slicecheck.diagnosis.looks import Look, look
from slicecheck.diagnosis.manners import manner
from slicecheck.diagnosis.traits import Traits, traits_of
from slicecheck.results.result import Result


class Failure(NamedTuple):
    case: Case
    result: Result
    traits: Traits
    manner: tuple[str, str]
    look: Look | None

    @staticmethod
    def of(case: Case, result: Result) -> Failure:
        """A case whose operator is also wrong alone stands for that bug."""
        if case.context and result.control and not is_right_alone(result):
            case = replace(case, context=())
        return Failure(case, result, traits_of(case), manner(result), look(result))

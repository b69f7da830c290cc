"""Decides which trails are one bug."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from slicecheck.corpus.case import DEFAULT_QUANTIZATION, Case
from slicecheck.corpus.spelling import as_operator
from slicecheck.diagnosis.causes import manner
from slicecheck.diagnosis.lab import Lab
from slicecheck.diagnosis.trails import Trail, follow
from slicecheck.diagnosis.traits import Needs, Traits, family
from slicecheck.results.outcome import Outcome
from slicecheck.results.result import Result
from sliceoracle.call import legal_windows
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import to_bytes

Link = tuple[Trail, Trail]

_COMMON = {"runtime-indices", "int64-indices", "explicit-values"}  # each is a whole path, with room for many bugs
_TELLING_SIZE = 8  # elements. Many bugs need fewer
_SPREAD = 4  # between the smallest inputs on which one bug shows


def in_other_operators(trail: Trail, ops: Iterable[str], lab: Lab, trails: list[Trail]) -> Iterator[Link]:
    """Asks other operators for the same elements. The same wrong answer, with the same edge, is the same bug."""
    if trail.case.context or trail.result.klass != CaseClass.VALID:
        return
    given = replace(trail.case, values=to_bytes(trail.case.call().input))
    for op in ops:
        there, result = _first_failure(_translated(given, op), lab)
        if not there or not result or _answer(result) != _answer(trail.result):
            continue
        beside = (case for near in trail.border for case in _translated(near, op))
        if not any((seen := lab.result(case)) and manner(seen) == trail.manner for case in beside):
            other = follow(replace(there, values=trail.case.values), lab, trails)
            if other:
                yield trail, other


def _translated(case: Case, op: str) -> list[Case]:
    return [replace(case, params=params) for params in as_operator(case.params, case.shape, op)]


def _first_failure(cases: list[Case], lab: Lab) -> tuple[Case, Result] | tuple[None, None]:
    for case in cases:
        if (result := lab.result(case)) and result.failed:
            return case, result
    return None, None


def _answer(result: Result) -> object:
    """Stray memory differs from call to call."""
    actual = result.detail.actual
    if actual is None or result.detail.symptom == "foreign":
        return manner(result), result.detail.symptom
    return manner(result), actual.shape, actual.cells


@dataclass(frozen=True)
class Bug:
    trails: list[Trail]
    failing: list[Traits]  # of their calls, and of the run's failures that they explain

    @cached_property
    def ops(self) -> set[str]:
        return {trail.case.op for trail in self.trails}

    @cached_property
    def shared(self) -> Needs:
        return Needs.shared_by(self.failing)

    @cached_property
    def core(self) -> frozenset[str]:
        """The features that each of its minimal calls needs."""
        return frozenset.intersection(*(frozenset(family(f) or f for f in trail.core) for trail in self.trails))

    def __add__(self, other: Bug) -> Bug:
        return Bug(self.trails + other.trails, self.failing + other.failing)


def join(
    bugs: list[Bug], links: Iterable[Link], passing: Callable[[str], list[Traits]], unchecked: set[str]
) -> list[Bug]:
    """Starts from one for each trail. `passing` gives an operator's valid calls that pass.

    What the `unchecked` operators accept is one bug, whichever rule it breaks: they trust their input.
    """
    linked = set(links)
    tests: list[Callable[[Bug, Bug], bool]] = [
        lambda a, b: any(pair in linked or pair[::-1] in linked for pair in itertools.product(a.trails, b.trails)),
        lambda a, b: any(test(*pair) for test in _PAIR_TESTS for pair in itertools.product(a.trails, b.trails)),
        lambda a, b: all(t.case.op in unchecked and t.result.outcome == Outcome.ACCEPTED for t in (a + b).trails),
        _share_a_feature,
        lambda a, b: _share_a_region(a, b, passing),
    ]
    for test in tests:
        joined: list[Bug] = []
        for bug in bugs:
            for other in list(joined):
                if test(other, bug) and not _mixes_copying_and_indexing(other + bug):
                    joined.remove(other)
                    bug = other + bug
            joined.append(bug)
        bugs = joined
    return bugs


def _alike(a: Trail, b: Trail) -> bool:
    """Whether two minimal calls need the same things."""
    if a.case.op == b.case.op and _is_about_a_value(a) and _is_about_a_value(b):
        return ("int" in a.case.dtype) == ("int" in b.case.dtype)
    ours, theirs = ({family(f) or f for f in trail.core} for trail in (a, b))
    if ours != theirs or not _same_dtypes(a, b):
        return False
    if a.case.op != b.case.op:  # wrong answers can be compared, and have been
        return bool(ours) and a.manner == b.manner and a.result.outcome != Outcome.WRONG
    return bool(ours)


def _is_about_a_value(trail: Trail) -> bool:
    return trail.case.values is not None and trail.case.size == 1


def _same_threshold(a: Trail, b: Trail) -> bool:
    """A failure that needs only a size shows under other features too, at about that size."""
    if a.case.op != b.case.op or a.manner != b.manner or not _same_dtypes(a, b):
        return False
    if a.result.detail.symptom != b.result.detail.symptom:
        return False
    plain, other = sorted((a, b), key=lambda trail: (len(trail.core), trail.case.size))
    telling = not other.core or plain.case.size >= _TELLING_SIZE
    return not plain.core and telling and plain.case.size <= other.case.size <= _SPREAD * plain.case.size


def _same_overflow(a: Trail, b: Trail) -> bool:
    """A narrow integer goes wrong in many ways, all at about its limit. One of 16 bits or more spans operators."""
    low, high = sorted(max(trail.traits.sizes) for trail in (a, b))
    least = 1 << 7 if a.case.op == b.case.op else 1 << 15
    return least <= low and high <= min(2 * low + 2, 1 << 25) and _same_dtypes(a, b)


def _same_run(a: Trail, b: Trail) -> bool:
    """A stride on an outer axis only cuts the copy into runs. A bug in copying a run of some length then shows too."""
    plain, strided = sorted((a, b), key=lambda trail: len(trail.core))
    if plain.core or not strided.core & {"wide-stride", "negative-stride"} or a.case.op != b.case.op:
        return False
    return (
        a.manner == b.manner
        and _same_dtypes(a, b)
        and 2 <= _run(plain.case) <= _run(strided.case) < 2 * _run(plain.case)
    )


def _run(case: Case) -> int:
    """How many elements of its first output lie side by side in the input."""
    windows, run = legal_windows(case.params, case.shape), 1
    for kept, length in reversed(list(zip(windows[0].axes, case.shape, strict=True))) if windows else ():
        run *= len(kept) if kept.step == 1 else 1
        if kept != range(length):
            break
    return run


_PAIR_TESTS = _alike, _same_threshold, _same_overflow, _same_run


def _mixes_copying_and_indexing(bug: Bug) -> bool:
    """What changes a value on its way does not change a shape, or refuse a call."""
    symptoms = {(trail.result.detail.symptom, trail.result.reason) for trail in bug.trails}
    return ("altered", "values") in symptoms and any(reason != "values" for _, reason in symptoms)


def _share_a_feature(a: Bug, b: Bug) -> bool:
    """One feature is mishandled, and that shows in several ways."""
    return bool((a.core & b.core) - _COMMON) and _may_be_one(a, b)


def _share_a_region(a: Bug, b: Bug, passing: Callable[[str], list[Traits]]) -> bool:
    """Whether what both have in common is narrow, and takes hardly more passing calls than what one of them has."""
    if not _may_be_one(a, b) or any(trail.result.klass != CaseClass.VALID for trail in a.trails + b.trails):
        return False
    calls = [call for op in a.ops & b.ops for call in passing(op)]
    regions = (replace(bug.shared, dtypes=frozenset(), max_rank=None) for bug in (a, b, a + b))
    first, second, both = (sum(map(region.met_by, calls)) for region in regions)
    return both <= 1.5 * max(first, second) + 2 and both <= 0.3 * len(calls)


def _may_be_one(a: Bug, b: Bug) -> bool:
    """Other words or another crash site mean another line of the kernel."""

    def compatible(ours: Trail, theirs: Trail) -> bool:
        told = ours.result.outcome == theirs.result.outcome != Outcome.WRONG
        return (
            ours.case.op == theirs.case.op
            and _same_dtypes(ours, theirs)
            and not (told and ours.manner != theirs.manner)
        )

    return any(compatible(*pair) for pair in itertools.product(a.trails, b.trails))


def _same_dtypes(a: Trail, b: Trail) -> bool:
    if a.case.quantization == b.case.quantization != DEFAULT_QUANTIZATION.get(a.case.dtype) and a.case.quantization:
        return True  # it is about these parameters
    return a.case.dtype == b.case.dtype or a.case.dtype in b.reach.dtypes or b.case.dtype in a.reach.dtypes

"""Turns a bug's trails into a finding: what it needs, and how the run's cases bear that out."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from slicecheck.corpus.case import Case
from slicecheck.corpus.values import as_text
from slicecheck.diagnosis.causes import in_words, symptoms
from slicecheck.diagnosis.details import features_in
from slicecheck.diagnosis.failures import Failure
from slicecheck.diagnosis.joining import Bug
from slicecheck.diagnosis.narrowing import needs_of
from slicecheck.diagnosis.pinpointing import pinpointed
from slicecheck.diagnosis.surroundings import is_one_operator
from slicecheck.diagnosis.trails import Trail
from slicecheck.diagnosis.traits import Needs, Traits, breaches, traits_alone, traits_of
from slicecheck.results.controls import holds
from slicecheck.results.finding import Finding
from slicecheck.results.outcome import Outcome, Standing
from slicecheck.results.result import Result, call_in_words
from slicecheck.support.text import counted, listed
from sliceoracle.classes import CaseClass
from sliceoracle.contexts import CONTEXTS

_ALSO, _NAMED = 2, 4


def write_up(
    bug: Bug,
    members: list[Failure],
    passing_of: Callable[[str, CaseClass, bool], list[Traits]],
    results: Sequence[Result],
    cases: Mapping[str, Case],
) -> Finding:
    """`passing_of` gives an operator's calls of one class that pass, from the run and from the experiments.

    Its last argument says whether their contexts count.
    """
    first = min(bug.trails, key=_simplicity)
    klass, own = first.result.klass, [member.result for member in members]
    ops = sorted({trail.case.op for trail in bug.trails} | {result.op for result in own})
    failing = [*(traits for trail in bug.trails for traits in trail.failing.values()), *(m.traits for m in members)]
    shared = Needs.shared_by(failing)
    peers = [result for result in results if result.op in ops and result.klass == klass]
    passing = [traits for op in ops for traits in passing_of(op, klass, bool(first.case.context))]

    dtype_matters = any(trail.passing_dtypes - shared.dtypes for trail in bug.trails)
    if first.of_value:  # its call is not tried in other dtypes, which may not hold the value
        dtype_matters = sum(call.dtype not in shared.dtypes for call in passing) > len(passing) / 2
    features = shared.features & (first.traits.core | {"in-context"})
    if features.isdisjoint(CONTEXTS):  # in a run of few contexts, nothing that passes may show what it needs
        features |= set(filter(is_one_operator, shared.features))
    needs = Needs(shared.dtypes if dtype_matters else frozenset(), features=features)
    needs = needs_of(needs, failing, passing, len(members))
    ids, traits = {result.id for result in own}, traits_of if first.case.context else traits_alone
    kinds = _kinds(first, failing, shared)

    @functools.cache  # mostly, no detail is added
    def beside(needs: Needs) -> list[Result]:
        """The run's other cases that meet them."""
        rule, only_a_filter = needs.filter(ops), not any(needs.others())
        found = [r for r in peers if rule.accepts(r, klass)]
        if kinds:
            found += (r for r in results if r.klass == CaseClass.INVALID and rule.accepts(r, r.klass))
            found = [r for r in found if any(set(kind) <= set(r.features) for kind in kinds)]
        return [r for r in found if r.id not in ids and (only_a_filter or needs.met_by(traits(cases[r.id])))]

    if not first.of_value:
        right = [call for call in passing if call.case.id in cases]  # experiments crowd around the minimal calls
        needs = pinpointed(needs, failing, right, len(members), sum(map(holds, beside(needs))))
    rule, others, fitting = needs.filter(ops), tuple(needs.others()), [*own, *beside(needs)]
    if kinds:
        others += (listed((listed(map(in_words, kind)) for kind in kinds), "or"),)
    conditions = len(rule.having) + bool(rule.dtype) + bool(needs.min_rank or needs.max_rank is not None)
    refused = klass == CaseClass.VALID and all(trail.result.outcome == Outcome.REFUSED for trail in bug.trails)
    return Finding(
        cases=tuple(result.id for result in own),
        minimal=replace(first.result, baseline=Standing.UNLISTED, entry=None),
        filter=rule,
        others=others,
        implied=tuple(feature for feature in rule.having if feature in features_in(needs.details)),
        immaterial=(*(() if dtype_matters else _other_dtypes(shared.dtypes, peers)), *_contexts(bug)),
        fitting=dict(Counter(result.outcome for result in fitting)),
        nearby=_nearby(first) if first.border else "",
        also=_also(bug, first),
        whole=refused and conditions <= 1 and not others and not any(map(needs.met_by, passing)),
    )


def _simplicity(trail: Trail) -> tuple[bool, int, bool, int]:
    """A call in another dtype than float32 would suggest that the bug needs it."""
    odd_dtype = trail.case.dtype != "float32"
    return trail.result.klass != CaseClass.VALID, len(trail.core), odd_dtype, len(trail.result.call)


def _kinds(first: Trail, failing: list[Traits], shared: Needs) -> list[tuple[str, ...]]:
    """If a bug's legal calls need features that its illegal ones lack: those, and then each rule that these break."""
    legal = [call.features for call in failing if not breaches(call.features)]
    lost = Needs(features=first.core.intersection(*legal) - shared.features).filter(()).having
    if first.result.klass != CaseClass.VALID or not lost:
        return []
    return [lost, *sorted({(feature,) for call in failing for feature in breaches(call.features)})]


def _also(bug: Bug, first: Trail) -> tuple[str, ...]:
    """If two bugs were taken for one, the second is most likely one of these."""
    kinds: dict[object, Trail] = {}
    root = bug.trails[0] if first in bug.doubts else first
    for trail in (first, root, *sorted(bug.doubts, key=bug.doubts.__getitem__)):
        kinds.setdefault((trail.manner, trail.core, trail.case.shape), trail)
    return tuple(f"{trail.result.call}: {symptoms([trail.result])}" for trail in list(kinds.values())[1 : 1 + _ALSO])


def _other_dtypes(failing: frozenset[str], peers: list[Result]) -> tuple[str, ...]:
    """For a bug that no dtype was seen to escape. It cannot show in a dtype that fails in another way first."""
    if len(failing) < 3:
        return ()
    hidden = {result.dtype for result in peers if result.failed} - failing
    return (f"seen on {len(failing)} dtypes" if hidden else "any dtype",)


def _contexts(bug: Bug) -> tuple[str, ...]:
    """What its contexts have in common may be far wider than the bug."""
    names = list(dict.fromkeys("+".join(trail.case.context) for trail in bug.trails))
    more = [counted(len(names) - _NAMED, "other context")] if len(names) > _NAMED else []
    return (f"seen in {listed([*names[:_NAMED], *more])}",) if len(names) > 1 else ()


def _nearby(trail: Trail) -> str:
    """A call's words leave out its values, which may be all that sets it apart from the minimal one."""
    near = trail.border[0]
    call = call_in_words(near.notation, near.dtype, near.shape, near.context)
    if trail.of_value:
        return f"{call}, filled with {as_text(near.call().input.ravel()[:1])[0]}"
    return f"{call}, with other values" if call == trail.result.call else call

"""The signs by which two trails are one bug, and what each is worth."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

from slicecheck.corpus.case import DEFAULT_QUANTIZATION
from slicecheck.diagnosis.census import Census
from slicecheck.diagnosis.looks import COARSE, may_agree, starts_wrong
from slicecheck.diagnosis.terms import NO_TERMS
from slicecheck.diagnosis.trails import Trail
from slicecheck.diagnosis.traits import Needs, Traits, family
from slicecheck.diagnosis.twins import Twins
from slicecheck.results.outcome import Outcome
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import DTYPES

_EMPTY = frozenset({"empty-output", "empty-input"})
_ROOMY = _EMPTY | {"runtime-indices", "explicit-values", "negative-stride", "stride"}  # each has room for many bugs
_OPERANDS = frozenset({"negative-axis", "int64-indices"})  # a misread operand can end in any symptom
_FEW, _FEW_APART = 4, 16  # two bugs may well both need so few outputs or elements: in one operator, and in two


@dataclass(frozen=True, eq=False)
class Suspect:
    """A trail, with the run's failures that it explains."""

    trail: Trail
    cases: list[Traits]
    twins: Twins

    @cached_property
    def needs(self) -> Needs:
        """Without the terms: two bugs often share one, and the points would then join them."""
        shared = Needs.shared_by([*self.trail.failing.values(), *self.cases])
        return replace(shared, dtypes=frozenset(), max_rank=None, terms=NO_TERMS)


def may_be_one(a: Trail, b: Trail, linked: bool) -> bool:
    """Failures of two kinds are kept apart, whatever the points, unless they visibly need the same. `a` is simpler."""
    if a.case.op != b.case.op and not linked and _own_code(a, b):
        return False
    akin = _same_symptom(a, b) or _same_bytes(a, b) or _in_common(a, b)
    if not same_dtypes(a, b) and (a.of_value or b.of_value or not akin):
        return False
    one_check = any("breaks-" in feature or feature == "int64-indices" for feature in a.core & b.core)
    if a.result.klass == b.result.klass == CaseClass.INVALID and not one_check:
        return False  # each rule has its own, but they all see the indices as they were read
    if a.manner == b.manner or (_telling(a, b) and a.core <= b.core):
        return True
    if a.result.klass != b.result.klass:  # a misread operand makes an illegal call look legal
        return (a.case.op == b.case.op and bool(a.core) and a.core < b.core) or _same_overflow(a, b)
    if a.result.outcome == b.result.outcome != Outcome.WRONG:
        return False  # other words or another crash site mean another line of the kernel
    if _same_overflow(a, b) or a.traits.outputs == b.traits.outputs > _FEW:
        return True  # what is in the wrong place has wrong values or a wrong shape, or does not fit
    return a.case.op == b.case.op and bool(_in_common(a, b) - _EMPTY)


def keeps_to(root: Trail, a: Trail, b: Trail) -> bool:
    """Whether `b` is like `a` in what matters to their bug, whose `root` may do without some features of `a`."""
    return bool(root.families & b.families) if root.families else a.manner == b.manner


def signs(first: Suspect, second: Suspect, linked: bool, census: Census) -> dict[str, tuple[float, float]]:
    """Each has its points, and how often they count. The first suspect is the simpler.

    The sum is about the log of the odds that the two are one bug. docs/causes.md says how the points were chosen.
    """
    a, b = first.trail, second.trail
    alike, same_symptom = a.manner == b.manner and may_agree(a.look, b.look), _same_symptom(a, b)
    own, covered = b.families - a.families, first.needs.met_by(b.traits)
    low, high = sorted(max(2, *trail.traits.sizes) for trail in (a, b))
    doublings = math.log2(high / low) if a.result.klass == b.result.klass else 0  # an illegal index has any size
    seen = census.regions(a, b, first.needs, second.needs)
    rarity = math.log2((seen.everywhere.cases + 1) / (seen.common.cases + 1))
    twinned = first.twins.overlap(second.twins)
    lone_twin = a.manner == b.manner and not twinned and (_stands_alone(first, b) or _stands_alone(second, a))
    starts = {starts_wrong(a.result), starts_wrong(b.result)}
    return {
        "to begin with": (-1, 1),
        "a catalogued fault gives the answers of both": (2.5, twinned),
        "one gives the answers of only one": (-2.5, lone_twin),
        "the first element is wrong in only one": (-2, starts == {True, False}),
        "each needs a feature that the other lacks": (-1, bool(a.core - b.core and b.core - a.core)),
        "other operators": (-2.5, a.case.op != b.case.op),
        "the same answer when asked for the same elements": (6, linked),
        "the same symptom": (1, same_symptom),
        "the same rank": (1, a.traits.rank == b.traits.rank),
        "the same telling feature": (1.5, _telling(a, b)),
        "only one needs `offset`": (-3, ("offset" in a.core) != ("offset" in b.core)),
        "the same way to give an operand": (3.5, bool(a.core & b.core & _OPERANDS)),
        "the second has all that the first needs": (1.5, covered),
        "it lacks some of that, and has a feature of its own": (-2, bool(own) and not covered),
        "it fails in another way, and has a feature of its own": (-1.5, bool(own) and not alike),
        "emptiness is such a feature, and often just the far end of a wrong bound": (2.5, bool(own & _EMPTY)),
        "it has hardly any cases": (1, len(second.cases) <= 2),
        "both need the same dtype": (3, bool(a.reach.dtypes & b.reach.dtypes)),
        "dtypes apart": (-5.5, not same_dtypes(a, b)),
        "as many bytes in two dtypes": (4, alike and _same_bytes(a, b)),
        "only one is about a value": (-1, a.of_value != b.of_value),
        "each doubling of size between them": (-1, min(4, doublings)),
        "about the same large size": (1.5, _same_overflow(a, b)),
        "the same symptom in an output of the same size": (3, _same_output(a, b)),
        "each halving of the cases by what both need": (1, min(8, rarity)),
        "the first two halvings again, if the symptom is the same": (1, min(2, rarity) * same_symptom),
        "the share of failures that is lost as one": (-5, max(seen.first.share, seen.second.share) - seen.common.share),
        "the share of failures between them": (3, seen.between.share),
    }


def _stands_alone(suspect: Suspect, other: Trail) -> bool:
    """Whether its twins speak against the other trail. No twin can give what a stray read finds."""
    strays = other.result.detail.symptom == "foreign" and suspect.trail.families & other.families
    return suspect.twins.proven and not strays


def _same_symptom(a: Trail, b: Trail) -> bool:
    coarse = a.case.dtype in COARSE or b.case.dtype in COARSE
    return a.manner == b.manner and (coarse or a.result.detail.symptom == b.result.detail.symptom)


def _own_code(a: Trail, b: Trail) -> bool:
    """Whether each seems to fail in code that only its operator has."""
    common = _in_common(a, b) - _EMPTY
    if common == {"size-minus-one"}:
        return True  # SLICE takes the rest of an axis, and SPLIT_V infers a size: only the spelling is the same
    escapes = a.case.op in b.passing_ops or b.case.op in a.passing_ops
    if escapes:
        common -= {"runtime-indices"}  # each operator reads its own
    shapes = a.result.reason == b.result.reason == "shape"  # each operator works out its own
    return (escapes or shapes) and not common and not _same_output(a, b) and not _same_overflow(a, b)


def _telling(a: Trail, b: Trail) -> bool:
    return bool(_in_common(a, b) - _ROOMY)


def _in_common(a: Trail, b: Trail) -> frozenset[str]:
    """The very features that both need. A clamped begin and a clamped end are only akin."""
    return (a.core & b.core) - set(map(family, a.core)) | a.families & b.families & {"stride"}


def _same_output(a: Trail, b: Trail) -> bool:
    """A loop goes wrong at one count. Some shapes can only come near that."""
    low, high = sorted(trail.traits.elements[1] for trail in (a, b))
    few = _FEW if a.case.op == b.case.op else _FEW_APART
    return _same_symptom(a, b) and few < low and high <= low + low // 32


def _same_overflow(a: Trail, b: Trail) -> bool:
    """A narrow integer goes wrong in many ways, all at about its limit. 16 bits, even of bytes, span operators."""
    low, high = sorted(max(trail.traits.sizes) for trail in (a, b))
    least = 1 << 7 if a.case.op == b.case.op else 1 << 13
    return least <= low and high <= min(2 * low + 2, 1 << 25)


def same_dtypes(a: Trail, b: Trail) -> bool:
    if a.case.quantization == b.case.quantization != DEFAULT_QUANTIZATION.get(a.case.dtype) and a.case.quantization:
        return True  # it is about these parameters
    numbers = all((t.of_value or t.case.size == 1) and t.case.dtype not in ("string", "bool") for t in (a, b))
    if numbers and (a.of_value or b.of_value):
        narrow, wide = sorted(DTYPES[trail.case.dtype].bits for trail in (a, b))
        near, alike = wide <= 2 * narrow, _same_symptom(a, b)
        if ("int" in a.case.dtype) == ("int" in b.case.dtype):
            return near or alike
        return near and alike and "float32" not in (a.case.dtype, b.case.dtype)  # float32 has been asked
    if "bool" in (a.case.dtype, b.case.dtype) and {"int8", "uint8"} <= a.reach.dtypes | b.reach.dtypes:
        return True  # a wrong bool is often right by chance, so it may need a larger call
    return bool({a.case.dtype, *a.reach.dtypes} & {b.case.dtype, *b.reach.dtypes})


def _same_bytes(a: Trail, b: Trail) -> bool:
    """A loop over bytes goes wrong in each dtype at another number of elements."""
    narrow, wide = sorted((a, b), key=lambda trail: DTYPES[trail.case.dtype].bits)
    less, more = (DTYPES[trail.case.dtype].bits for trail in (narrow, wide))
    counts = zip(narrow.traits.elements, wide.traits.elements, strict=True)
    return less < more and any(few > 1 and abs(more * few - less * many) < more for many, few in counts)

"""What can become of a case."""

from enum import StrEnum


class Outcome(StrEnum):
    PASS = "pass"
    WRONG = "wrong"
    REFUSED = "refused"
    ACCEPTED = "accepted"
    CRASH = "crash"
    TIMEOUT = "timeout"
    ERROR = "error"
    SKIPPED = "skipped"
    DISPUTED = "disputed"
    INCONCLUSIVE = "inconclusive"
    COMPILED = "compiled"
    NOT_RUN = "not_run"


class Standing(StrEnum):
    """What a baseline says of a result."""

    UNLISTED = ""
    KNOWN = "known"  # it fails as its entry says
    CHANGED = "changed"  # it fails in another way
    FIXED = "fixed"  # it passes, so its entry is stale
    NEW = "new"  # the case is of a later edition than the baseline, and does not gate yet


FAILURES = frozenset((Outcome.WRONG, Outcome.REFUSED, Outcome.ACCEPTED, Outcome.CRASH, Outcome.TIMEOUT, Outcome.ERROR))
DEATHS = frozenset((Outcome.CRASH, Outcome.TIMEOUT))


def kind(outcome: Outcome) -> Outcome | None:
    """Outcomes of one kind stand for one another: a kernel that reads stray memory varies among the first four.

    None is for those that no baseline needs to list.
    """
    if outcome in (Outcome.WRONG, Outcome.CRASH, Outcome.TIMEOUT, Outcome.ACCEPTED):
        return Outcome.WRONG
    return outcome if outcome in (Outcome.REFUSED, Outcome.ERROR, Outcome.SKIPPED) else None


# From good to bad. Moving down this list is a regression.
_GRADES = (
    (Outcome.PASS, Outcome.DISPUTED),
    (Outcome.COMPILED,),
    (Outcome.SKIPPED, Outcome.INCONCLUSIVE),
    (Outcome.REFUSED,),
    (Outcome.ERROR,),
    (Outcome.WRONG, Outcome.ACCEPTED),
    (Outcome.CRASH, Outcome.TIMEOUT),
)
GRADE = {outcome: grade for grade, outcomes in enumerate(_GRADES) for outcome in outcomes}

"""A filter or a profile in words."""

from __future__ import annotations

from slicecheck.corpus.filters import Filter
from slicecheck.corpus.profiles import Profile
from slicecheck.support.text import counted, listed

_SHOWN_PATTERNS = 3


def profile_in_words(profile: Profile, *, with_edition: bool) -> str:
    words = "; ".join(map(filter_in_words, profile.include))
    if profile.exclude:
        words += "; except " + "; except ".join(map(filter_in_words, profile.exclude))
    return f"{words}; up to edition {profile.edition}" if with_edition and profile.edition else words


def filter_in_words(rule: Filter) -> str:
    """Such as "valid cases of SLICE in int8 or int16, up to rank 4, without runtime-indices"."""
    head = f"{listed(rule.klass)} cases" if rule.klass else "all cases"
    if rule.op:
        head += f" of {listed(op.upper() for op in rule.op)}"
    if rule.dtype:
        head += f" in {listed(rule.dtype, 'or')}"
    limits = []
    if rule.rank:
        limits.append(f"of rank {listed(rule.rank, 'or')}")
    if rule.min_rank is not None:
        limits.append(f"from rank {rule.min_rank}" + ("" if rule.max_rank is None else f" to {rule.max_rank}"))
    elif rule.max_rank is not None:
        limits.append(f"up to rank {rule.max_rank}")
    if rule.max_elements is not None:
        limits.append(f"up to {counted(rule.max_elements, 'element')}")
    if rule.having:
        limits.append(f"with {listed(rule.having)}")
    if rule.without:
        limits.append(f"without {listed(rule.without, 'or')}")
    if len(rule.match) > _SHOWN_PATTERNS:
        limits.append(f"whose ids match a list of {len(rule.match):,}")
    elif rule.match:
        limits.append(f"whose ids match {listed(rule.match, 'or')}")
    return f"{head} {', '.join(limits)}".strip()

"""The class of a case, which follows from what its two witnesses answer."""

from enum import StrEnum


class CaseClass(StrEnum):
    VALID = "valid"  # both give the same outputs
    INVALID = "invalid"  # both refuse
    DISPUTED = "disputed"  # they differ

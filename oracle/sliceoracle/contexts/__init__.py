"""Contexts: named templates that put neighbours around the operator under test, or vary the form of its model."""

# Importing these registers their contexts.
from sliceoracle.contexts import consumers, elementwise, forms, joins, partners, producers, siblings  # noqa: F401
from sliceoracle.contexts.assembly import Model, build
from sliceoracle.contexts.evaluation import evaluate, trace
from sliceoracle.contexts.registry import (
    CONTEXTS,
    WITHOUT_OPERATOR,
    Misfit,
    Situation,
    Stage,
    check,
    has_neighbours,
    where,
)

__all__ = [
    "CONTEXTS",
    "WITHOUT_OPERATOR",
    "Misfit",
    "Model",
    "Situation",
    "Stage",
    "build",
    "check",
    "evaluate",
    "has_neighbours",
    "trace",
    "where",
]

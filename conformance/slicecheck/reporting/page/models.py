"""The pictures that cases in a context share. A failure's own model is in its result."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from msgspec import to_builtins

from slicecheck.corpus import cache
from slicecheck.reporting.page.packing import column
from slicecheck.results import sketch
from slicecheck.results.result import Result
from sliceoracle.contexts import Misfit


def shared_models(results: Collection[Result]) -> dict[str, object]:
    """A column with one model for the slices in each context, and one for the splits."""
    forms = [(str(r.params["context"]), r.op.startswith("split")) if "context" in r.params else None for r in results]
    firsts: dict[object, Result] = {}
    for form, result in zip(forms, results, strict=True):
        firsts.setdefault(form, result)
    models = _models([result for form, result in firsts.items() if form])
    return column(forms) | {"distinct": [models[result.id] if form else None for form, result in firsts.items()]}


def _models(results: list[Result]) -> dict[str, object]:
    """By id. Building a model takes milliseconds, and the bundled cases need hundreds, so they are remembered."""
    if not results:
        return {}
    calls = ascii([(r.id, r.op, r.dtype, r.shape, r.params) for r in results])
    key = cache.key([calls.encode(), *(Path(file).read_bytes() for file in (__file__, sketch.__file__))])
    models: dict[str, object] | None = cache.recall(key)
    if models is None:
        models = {result.id: _model(result) for result in results}
        cache.remember(key, models)
    return models


def _model(result: Result) -> dict[str, object] | None:
    if not (case := result.case()):
        return None
    try:
        return {"of": result.id, "boxes": to_builtins(sketch.sketch(case.call().model.judged.graph))}
    except Misfit:  # the results are another release's
        return None

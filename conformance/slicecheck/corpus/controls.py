"""Controls: plain calls that an implementation must get right before its result on a case means anything."""

from __future__ import annotations

import functools
from dataclasses import replace

from slicecheck.corpus.case import DEFAULT_QUANTIZATION, Case
from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.goldens import Golden
from sliceoracle.call import legal_windows
from sliceoracle.classes import CaseClass
from sliceoracle.contexts import WITHOUT_OPERATOR
from sliceoracle.ops import OPS
from sliceoracle.ops.base import Surround
from sliceoracle.witness import ask_rules


def refusal_control(case: Case, klass: CaseClass) -> CorpusEntry:
    """A legal call with the case's operator, dtype, rank and kind of indices. Cases that share it get the same id.

    Without it, "there is no int8 kernel" would pass for a check of the bounds. Where the interpreter's own side of
    a dispute is that it lacks a type, no call of that type could be a control, so the default type stands in.
    An invalid case with an empty input gets a control with one, or "no empty tensors" would pass likewise.
    """
    op, dtype, index_dtype = OPS[case.op], case.dtype, case.index_dtype
    if klass == CaseClass.DISPUTED:
        dtype = dtype if dtype in op.DTYPES else "float32"
        index_dtype = index_dtype if index_dtype in op.INDEX_DTYPES else "int32"
    quantized, empty = case.quantization is not None, klass == CaseClass.INVALID and not case.size
    return _plain(case.op, dtype, len(case.shape), case.index_mode, index_dtype, quantized, empty)


def context_controls(case: Case) -> tuple[CorpusEntry, CorpusEntry | None]:
    """The operator alone, and its neighbours without it, if it has any. Cases that share one get the same id."""
    bare = Case("", case.shape, case.dtype, case.params, case.index_mode, case.index_dtype, case.quantization)
    neighbours = replace(bare, context=(*case.context, WITHOUT_OPERATOR))
    return _control(bare), _control(neighbours) if neighbours.call().model.graph().nodes else None


@functools.cache
def _plain(
    op: str, dtype: str, rank: int, index_mode: str, index_dtype: str, quantized: bool, empty: bool
) -> CorpusEntry:
    shape, params = OPS[op].plain(rank - empty)
    if empty:
        shape, params = (0, *shape), params.embed(shape, (Surround(0, range(0)),), ())
    if not legal_windows(params, shape, index_dtype):  # the type of the indices is what makes the case illegal
        index_dtype = "int32"
    quantization = DEFAULT_QUANTIZATION.get(dtype) if quantized else None
    return _control(Case("", shape, dtype, params, index_mode, index_dtype, quantization))


def _control(case: Case) -> CorpusEntry:
    """The witnesses agree on a control, so the rules alone give its golden."""
    case = replace(case, id=f"control/{case.op}-{case.dtype}-r{len(case.shape)}-{case.fingerprint}")
    outputs = ask_rules(case.call())
    return CorpusEntry(case, Golden.of(case, CaseClass.VALID, outputs, outputs))

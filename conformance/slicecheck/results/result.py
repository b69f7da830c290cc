"""The result of one case. It stands alone: views never go back to the case files."""

from __future__ import annotations

from dataclasses import MISSING, dataclass, field, fields
from typing import Any

from slicecheck.corpus.case import DEFAULT_QUANTIZATION, Case
from slicecheck.corpus.selection import CorpusEntry
from slicecheck.results.explain import explain
from slicecheck.results.judge import FAILURES, demanded, judge
from slicecheck.results.reply import Reply
from sliceoracle.dtypes import DTYPES, Shape
from sliceoracle.graph import Quantization
from sliceoracle.ops import OPS

_MESSAGE_LENGTH = 1000


@dataclass(slots=True)
class Result:
    id: str
    klass: str
    outcome: str
    op: str
    dtype: str
    shape: Shape
    params: dict[str, Any] = field(default_factory=dict)  # the case's other keys, but for `values`
    notation: str = ""
    features: tuple[str, ...] = ()
    side: str = ""
    reason: str = ""
    message: str = ""
    log: str = ""
    shapes_checked: bool = True
    undefined: bool = False  # the interpreter's answer is, so any result is allowed
    why: str = ""
    detail: dict[str, Any] = field(default_factory=dict)  # of a failure: its explanation and an excerpt
    confirmed: bool = False  # a failure that was seen on a worker that had run nothing else
    unstable: str = ""  # how it failed after other cases, if a fresh worker did not repeat that
    unprovoked: bool = False  # those other cases were all valid and passed, so the implementation is at fault
    baseline: str = ""  # `known`, `changed` or `fixed`, if an entry of the baseline covers the case
    entry: int | None = None  # that entry's place in the run's `baseline`

    @property
    def failed(self) -> bool:
        return self.outcome in FAILURES

    def case(self) -> Case | None:
        """The call again, if the result holds all of it."""
        if "explicit-values" in self.features:
            return None
        keys: dict[str, Any] = {key: tuple(v) if isinstance(v, list) else v for key, v in self.params.items()}
        try:
            given = keys.pop("quantization", None)
            quantization = Quantization(**given) if isinstance(given, dict) else None
            quantization = quantization if given else DEFAULT_QUANTIZATION.get(self.dtype)
            mode, index_dtype = keys.pop("index_mode", "constant"), keys.pop("index_dtype", "int32")
            case = Case(self.id, self.shape, self.dtype, OPS[self.op](**keys), mode, index_dtype, quantization)
            whole = case.features == set(self.features) and case.fingerprint and case.dtype in DTYPES
        except (KeyError, TypeError, ValueError, OverflowError):  # damaged, or from a release with other operators
            return None
        return case if whole and min(case.shape, default=0) >= 0 else None

    def to_json(self) -> dict[str, Any]:
        return {key: value for name, key, default in _FIELDS if (value := getattr(self, name)) != default}

    @staticmethod
    def from_json(data: dict[str, Any]) -> Result:
        given = {name: data[key] for name, key, _ in _FIELDS if key in data}
        given["shape"], given["features"] = tuple(data["shape"]), tuple(data.get("features", ()))
        return Result(**given)


_FIELDS = [
    (
        f.name,
        "class" if f.name == "klass" else f.name,
        f.default if f.default_factory is MISSING else f.default_factory(),
    )
    for f in fields(Result)
]


def result_of(entry: CorpusEntry, reply: Reply, *, like_interpreter: bool = False) -> Result:
    """Judges a reply, wherever it came from."""
    case, golden = entry
    outcome, message, reason, side = judge(golden, reply, like_interpreter=like_interpreter)
    params = case.keys(with_values=False)
    del params["op"], params["dtype"], params["shape"]
    return Result(
        case.id,
        golden.klass,
        outcome,
        case.op,
        case.dtype,
        case.shape,
        params,
        case.params.notation(),
        tuple(sorted(case.features)),
        side,
        reason,
        message[:_MESSAGE_LENGTH],
        reply.log,
        reply.shapes_checked,
        undefined=golden.interpreter == "undefined",
        why=case.why if outcome in FAILURES else "",
        detail=explain(case, demanded(golden, like_interpreter), reply, reason) if outcome in FAILURES else {},
    )

"""What a context is, and the checks that need no model."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, TypeVar

from sliceoracle.dtypes import Array, Shape
from sliceoracle.graph import Quantization, Tensor
from sliceoracle.ops.base import Invalid, Params, Window

F = TypeVar("F", bound=Callable[..., Any])
Earlier = Callable[["Situation", Tensor, Array], Array]  # from an input of the model and its values, those before

NUMBERS = ("float32", "int8", "int32")
FEATURE_MAPS = ("float32", "int8")
SLICES, SPLITS = ("slice", "strided_slice"), ("split", "split_v")
OPS_IN_CONTEXT = (*SLICES, *SPLITS)  # contexts read their fields, so another operator is tested only alone
SOME_AXES, MATRIX, NHWC = range(1, 6), range(2, 5), range(4, 5)
IMAGES: dict[str, Any] = {"dtypes": FEATURE_MAPS, "ranks": NHWC}
MOST_ELEMENTS = 1 << 20
MOST_PIECES = 64

# The last name in the context of a control. It is no context of its own, and case files do not take it.
WITHOUT_OPERATOR = "without-operator"


class Misfit(ValueError):
    """The context cannot be put around this call."""


class _Blamed(Misfit):
    """A misfit that already names its context."""


class Stage(Enum):
    """When a context has its turn, and so what its function takes and returns. `b` is the `Builder`."""

    PRODUCER = auto()  # (b, shape) -> the operator's input
    INDICES = auto()  # (b, its operands by name) -> those that it replaces
    SIBLING = auto()  # (b, pieces) -> pieces, with those that it adds
    PICK = auto()  # (b, pieces) -> those that are read
    PARTNER = auto()  # (b, pieces, other) -> the pairs that a binary consumer reads
    CONSUMER = auto()  # (b, pieces) -> its results, which the next consumer reads
    READER = auto()  # (b, pieces) -> further outputs
    FORM = auto()  # (graph) -> graph
    RESIZE = auto()  # (shape, fits) -> the shape of an earlier invocation
    SWITCH = auto()  # no function: other contexts ask whether it is there


@dataclass(frozen=True)
class Context:
    name: str
    stage: Stage
    where: str  # a few words that follow the operator's name: "before CONV_2D"
    apply: Callable[..., Any]
    dtypes: tuple[str, ...] | None = NUMBERS  # None for any, where the model has no other operator
    ops: tuple[str, ...] = OPS_IN_CONTEXT
    ranks: range | None = None  # of the tensor that it makes or reads
    pairs: bool = False  # whether it is a consumer that takes a partner
    takes_empty: bool = False  # whether it may read a piece without elements
    grain: int = 1  # inputs are multiples of this, so that a division leaves no remainder
    largest: int = 1000  # and no larger than this
    converted: bool = True  # whether TensorFlow's converter ever writes a model in this form
    earlier: Earlier | None = None  # if the model is invoked before, with other inputs of the same shapes


CONTEXTS: dict[str, Context] = {}


def context(name: str, stage: Stage, where: str, **limits: Any) -> Callable[[F], F]:
    def register(function: F) -> F:
        if name in CONTEXTS:
            raise ValueError(f"two contexts are named `{name}`")
        CONTEXTS[name] = Context(name, stage, where, function, **limits)
        return function

    return register


@contextlib.contextmanager
def blaming(context: Context) -> Iterator[None]:
    try:
        yield
    except _Blamed:
        raise
    except (ValueError, Invalid) as error:  # NumPy's word on shapes that do not go together is a misfit too
        raise _Blamed(f"the context `{context.name}` does not fit: {error}") from None


def need(condition: object, what: str) -> None:
    if not condition:
        raise Misfit(f"it needs {what}")


@dataclass(frozen=True)
class Situation:
    """A call in a context, without values. It decides the whole model, and the inputs too."""

    shape: Shape  # of the operator's own input
    dtype: str
    params: Params
    index_mode: str
    index_dtype: str
    quantization: Quantization | None
    context: tuple[str, ...]

    @cached_property
    def contexts(self) -> tuple[Context, ...]:
        return tuple(CONTEXTS[name] for name in self.context if name != WITHOUT_OPERATOR)

    def at(self, stage: Stage) -> list[Context]:
        return [context for context in self.contexts if context.stage == stage]

    @property
    def earlier(self) -> Earlier | None:
        return next((context.earlier for context in self.contexts if context.earlier), None)

    @cached_property
    def windows(self) -> tuple[Window, ...]:
        return self.params.resolve(self.shape, self.index_dtype)

    @cached_property
    def axis(self) -> int:
        """The axis that is cut: of several the last, and one that gets shorter before one that is reversed."""
        if hasattr(self.params, "axis"):
            return int(self.params.axis) % len(self.shape)
        axes = list(enumerate(zip(self.windows[0].axes, self.shape, strict=True)))
        shorter = [axis for axis, (kept, length) in axes if len(kept) < length]
        changed = [axis for axis, (kept, length) in axes if kept != range(length)]
        return (shorter or changed or [len(self.shape) - 1])[-1]


def has_neighbours(names: tuple[str, ...]) -> bool:
    """Whether other operators may compute in the model. If not, only the form of the model differs."""
    return any(CONTEXTS[name].dtypes for name in names if name != WITHOUT_OPERATOR)


def where(names: tuple[str, ...]) -> str:
    """Words that follow the operator's name: "after ADD, before CONV_2D"."""
    return ", ".join("taken out" if name == WITHOUT_OPERATOR else CONTEXTS[name].where for name in names)


def check(situation: Situation) -> None:
    """Raises Misfit for what shows without building the model. Building it may find more."""
    for name in situation.context:
        if name not in CONTEXTS and name != WITHOUT_OPERATOR:
            raise Misfit(f"the context `{name}` is unknown")
    try:
        windows = situation.windows
    except Invalid as invalid:
        raise Misfit(f"a context needs a legal call, but {invalid}") from None
    if has_neighbours(situation.context):
        _check_data(situation)
    # Only these touch the operator. What stands further off meets tensors that the others make.
    ranks = {context.name: len(situation.shape) for context in situation.at(Stage.PRODUCER)[-1:]}
    ranks |= {context.name: len(windows[0].shape) for context in situation.at(Stage.CONSUMER)[:1]}
    for context in situation.contexts:
        with blaming(context):
            _check_one(situation, context)
            if context.name in ranks:
                check_rank(context, ranks[context.name])


def check_rank(context: Context, rank: int) -> None:
    if (ranks := context.ranks) and rank not in ranks:
        wanted = ranks[0] if len(ranks) == 1 else f"{ranks[0]} to {ranks[-1]}"
        raise Misfit(f"it needs a tensor of rank {wanted}, not {rank}")


def _check_one(situation: Situation, context: Context) -> None:
    if context.dtypes and situation.dtype not in context.dtypes:
        raise Misfit(f"it needs {' or '.join(context.dtypes)}, not {situation.dtype}")
    if situation.params.OP not in context.ops:
        raise Misfit(f"it needs {' or '.join(context.ops)}, not {situation.params.OP}")
    if context.stage == Stage.PARTNER:
        need(any(other.pairs for other in situation.contexts), "a consumer with two operands, such as `before-add`")
    if context.stage in (Stage.PARTNER, Stage.PICK, Stage.RESIZE):
        need(len(situation.at(context.stage)) == 1, "to be the only one of its kind")
    elif context.stage not in (Stage.PRODUCER, Stage.CONSUMER):
        need(situation.context.count(context.name) == 1, "to be named only once")


def _check_data(situation: Situation) -> None:
    if not 0 < math.prod(situation.shape) <= MOST_ELEMENTS or len(situation.shape) not in SOME_AXES:
        raise Misfit(f"neighbours need an input of rank 1 to 5, with 1 to {MOST_ELEMENTS:,} elements")
    if all(0 in window.shape for window in situation.windows):
        raise Misfit("neighbours need a piece that is not empty")
    if len(situation.windows) > MOST_PIECES:
        raise Misfit(f"neighbours take up to {MOST_PIECES} pieces")
    q = situation.quantization
    if situation.dtype != "int8":
        if q and situation.dtype in NUMBERS:
            raise Misfit(f"neighbours take {situation.dtype} without quantization")
    elif not q or math.frexp(q.scale)[0] != 0.5 or not 2**-6 <= q.scale <= 1 or abs(q.zero_point) > 32:
        wanted = "a scale that is a power of two from 1/64 to 1, and a zero point from -32 to 32"
        raise Misfit(f"to be exact, neighbours in int8 need {wanted}; leave `quantization` at its default")

"""What to feed a model: the shapes and values that the user gave, and ours for the rest."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from slicecheck.support.errors import InputError
from slicecheck.support.text import listed
from slicecheck.tools.extract.model import Signature, StoredModel, StoredTensor
from sliceoracle.dtypes import Shape
from sliceoracle.ops.base import Ints


class Setting(NamedTuple):
    """One `--input-shape` or `--input-values`."""

    name: str  # empty for a shape that goes to every input that it fits
    numbers: Ints


class Feed(NamedTuple):
    name: str
    tensor: int
    shape: Shape | None  # None if not even its rank is known
    values: Ints  # repeated to fill it; empty if none were given
    given: bool  # whether a setting applies to it


@dataclass
class Inputs:
    unknown_length: int | None = None
    shapes: tuple[Setting, ...] = ()
    values: tuple[Setting, ...] = ()
    _seen: dict[str, None] = field(default_factory=dict)  # an ordered set of inputs, in words
    _used: set[Setting] = field(default_factory=set)

    def feeds(self, model: StoredModel, signature: Signature) -> list[Feed]:
        return [self._feed(name, x, model.lacks_rank(x)) for name, x in signature.inputs.items()]

    def check_used(self) -> None:
        """Raises InputError for a setting that went to no input of any model."""
        for flag, settings in (("--input-shape", self.shapes), ("--input-values", self.values)):
            for setting in (setting for setting in settings if setting not in self._used):
                problem = f"no input has open lengths that fit {list(setting.numbers)}"
                if setting.name:
                    problem = f"no input is named `{setting.name}`"
                raise InputError(f"{flag}: {problem}; the inputs are {listed(list(self._seen)[:20] or ['none'])}")

    def _feed(self, name: str, x: StoredTensor, unranked: bool) -> Feed:
        self._seen[f"{name!r} {'of unknown rank' if unranked else list(x.shape)}"] = None
        shapes = [s for s in self.shapes if not s.name and (unranked or _fits(s.numbers, x.shape))]
        shapes += [s for s in self.shapes if s.name and s.name in (name, x.name)]
        values = [s for s in self.values if s.name in (name, x.name)]
        self._used.update(shapes, values)
        shape: Shape | None = None
        if shapes:
            shape = shapes[-1].numbers
        elif not unranked:
            pairs = zip(x.shape, x.default_shape, strict=True)
            shape = tuple((self.unknown_length or default) if length < 0 else length for length, default in pairs)
        return Feed(name, x.index, shape, values[-1].numbers if values else (), bool(shapes or values))


def _fits(shape: Shape, declared: Shape) -> bool:
    if len(shape) != len(declared) or -1 not in declared:
        return False
    return all(fixed in (-1, length) for length, fixed in zip(shape, declared, strict=True))

"""REVERSE_V2, as a new operator would be written. Its `axis` is a list, where SPLIT's is a number."""

from dataclasses import dataclass
from typing import ClassVar

from sliceoracle.ops.base import Ints, Invalid, Params, Window, plain_shape, without


@dataclass(frozen=True)
class ReverseV2(Params):
    axis: Ints

    OP = "reverse_v2"
    CODE = 105
    OPTIONS = 81
    OPERANDS = ("input", "axis")
    RULES: ClassVar = {"reversed-axis": "there is one axis, and 0 <= axis < rank"}
    FEATURES = ()
    DTYPES = ("float32", "int32")

    @classmethod
    def plain(cls, rank):
        return plain_shape(max(1, rank)), cls((0,))

    def resolve(self, shape, index_dtype="int32"):
        if len(self.axis) != 1 or not 0 <= self.axis[0] < len(shape):
            raise Invalid("reversed-axis", f"there is no axis {self.axis}")
        return (Window(tuple(range(n)[:: -1 if i in self.axis else 1] for i, n in enumerate(shape)), shape),)

    def naive_shapes(self, shape):
        return [shape]

    def options(self):
        return ()

    def version(self, dtype, rank):
        return 1

    def notation(self):
        return f"np.flip(x, {self.axis})"

    def features(self, shape):
        return iter(())

    def decoys(self, shape):
        return (ReverseV2((axis,)) for axis in range(len(shape)))

    def embed(self, shape, before, after):
        return ReverseV2(tuple(axis + len(before) for axis in self.axis))

    def simpler(self, shape):
        return ((without(shape, axis), ReverseV2((0,))) for axis in range(len(shape)))

    def tensorflow(self, raw_ops, operands):
        return [raw_ops.ReverseV2(tensor=operands["input"], axis=operands["axis"])]

    @classmethod
    def draw(cls, rng, shape):
        return cls((rng.randrange(len(shape) or 1),))

    @classmethod
    def small_calls(cls, shape):
        return (cls((axis,)) for axis in range(len(shape)))

"""A model that is written in a context reads back in that context."""

from dataclasses import replace

import pytest

from slicecheck.corpus.case import DEFAULT_QUANTIZATION, Case
from slicecheck.tools.extract.neighbours import STEMS
from sliceoracle.call import lower
from sliceoracle.contexts import CONTEXTS
from sliceoracle.graph import Quantization
from sliceoracle.model import write_model
from sliceoracle.ops import Slice, Split

BOX = Case("box", (1, 6, 6, 8), "float32", Slice((0, 1, 0, 4), (1, 4, 6, 4)))
HALVES = Case("halves", (1, 6, 6, 8), "float32", Split(3, 2))


def contexts(survey, case):
    found = survey(case.call().tflite(), unknown_length=1).found.values()
    return {one.case.context for one in found if (one.case.params, one.case.shape) == (case.params, case.shape)}


@pytest.mark.parametrize(
    "names",
    [
        *(f"after-{stem}" for stem in ("add", "bias", "scale", "relu", "conv-1x1", "conv-same", "conv-strided", "pad")),
        *(f"before-conv-{kind}" for kind in ("1x1", "same", "valid", "strided", "dilated")),
        *(f"before-{stem}" for stem in dict.fromkeys(STEMS.values())),
        *(f"before-sub with-{partner}" for partner in ("constant", "vector", "scalar", "itself")),
        "before-sub swapped",
        "after-transpose before-transpose",
        "after-concat before-mul with-scalar swapped",
        "open-batch",
    ],
)
def test_around_a_slice(survey, names):
    case = replace(BOX, context=tuple(names.split()))
    assert contexts(survey, case) == {(), case.context}


@pytest.mark.parametrize(
    "names",
    ["before-rejoin", "before-rejoin-reversed", "before-rejoin-extended", "before-mul with-next", "vector-axis"],
)
def test_around_a_split(survey, names):
    case = replace(HALVES, context=tuple(names.split()))
    assert contexts(survey, case) == {(), case.context}


def test_every_stem_names_a_context():
    assert {f"before-{stem}" for stem in STEMS.values()} <= CONTEXTS.keys()


def test_neighbours_take_the_default_quantization_and_need_their_dtype(survey):
    graph = lower(replace(BOX, dtype="int8", quantization=Quantization(0.5, 0), context=("before-relu",)).call())

    def read(**changes):
        model = write_model(
            graph.with_tensors({t.name: t._replace(**changes) for t in graph.tensors if t.quantization})
        )
        return {one.case.context: one.case.quantization for one in survey(model).found.values()}

    own = Quantization(0.1, 100)
    assert read(quantization=own) == {(): own, ("before-relu",): DEFAULT_QUANTIZATION["int8"]}
    assert read(quantization=own, dtype="uint8") == {(): own}

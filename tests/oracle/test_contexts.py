"""Models in a context: both witnesses agree on them, their controls are sound, and their files have the form named."""

import re
from collections import Counter
from itertools import islice

import numpy as np
import pytest
from ai_edge_litert.schema_py_generated import ModelT

from slicecheck.adapters import reference
from slicecheck.adapters.driver import drive
from slicecheck.adapters.runtimes.litert import LiteRT
from slicecheck.corpus.case import Case
from slicecheck.corpus.controls import context_controls
from slicecheck.corpus.filters import Filter
from slicecheck.corpus.goldens import Golden
from slicecheck.corpus.locate import BUILTIN
from slicecheck.corpus.selection import Selection
from slicecheck.tools.sweep.plan import SweepPlan
from sliceoracle import witness
from sliceoracle.call import lower
from sliceoracle.contexts import CONTEXTS, Misfit
from sliceoracle.contexts.evaluation import CUTS
from sliceoracle.interpreter import Engine
from support import ROOT

HALVES = {"op": "split", "shape": [1, 2, 3, 4], "axis": 3, "num_splits": 2}
VECTOR = {"op": "slice", "shape": [6], "begin": [5], "size": [1]}
BOX = {"op": "slice", "shape": [4, 5], "begin": [1, 2], "size": [1, 2]}


def case_of(keys, *context, **more):
    return Case.from_keys("a", {"dtype": "float32", **keys, "context": context, **more})


@pytest.fixture(scope="module")
def sample():
    """A bundled case for each context in each of its dtypes."""
    entries = Selection((str(BUILTIN / "contexts"),), filter=Filter(max_elements=2000)).load().entries
    by_context = {(name, entry.case.dtype): entry for entry in entries for name in entry.case.context}
    assert {name for name, _ in by_context} == set(CONTEXTS)
    return list({entry.case.id: entry for entry in by_context.values()}.values())


def gives(entry, outputs):
    return Golden.of(entry.case, "valid", outputs, outputs) == entry.golden


@pytest.mark.slow
def test_the_optimised_kernels_and_the_reference_pass_each_context_and_its_controls(sample):
    litert = LiteRT()
    for own in sample:
        for entry in filter(None, (own, *context_controls(own.case))):
            call = entry.case.call()
            assert gives(entry, drive(litert, call).arrays), (own.case.id, call.context)
            assert gives(entry, reference.run(call)), (own.case.id, call.context)


def test_the_witnesses_agree_on_random_contexts():
    engine = Engine.load("litert")
    plan = SweepPlan(Filter(having=("in-context",), dtype=("float32", "int8", "int32")))
    for case in islice(plan.random(models=True), 150):
        rules = witness.ask_rules(call := case.call())
        assert witness.same(witness.ask_interpreter(engine, call, rules), rules), case.keys()


def test_in_a_control_no_cut_touches_another_operator(sample):
    for case, _ in sample:
        if control := context_controls(case)[1]:
            graph = lower(control.case.call())
            assert graph.subject is None and graph.outputs
            for node in (node for node in graph.nodes if node.code in CUTS):
                assert not any(map(graph.producer, node.inputs)) and not any(map(graph.consumers, node.outputs))


def test_a_control_has_every_neighbour_of_its_case(sample):
    """Or a runtime that lacks one would be blamed for the operator."""
    for case, _ in sample:
        graph, control = lower(case.call()), context_controls(case)[1]
        neighbours = Counter(node.name for place, node in enumerate(graph.nodes) if place != graph.subject)
        kept = Counter(node.name for node in lower(control.case.call()).nodes) if control else Counter()
        assert neighbours <= kept, case.id


def test_controls_are_shared_and_a_form_has_no_neighbours():
    alone, neighbours = context_controls(case_of(HALVES, "after-add", "before-relu"))
    assert [node.name for node in lower(neighbours.case.call()).nodes] == ["ADD", "RELU", "RELU"]
    assert context_controls(case_of(HALVES, "outputs-first")) == (alone, None)
    assert not alone.case.context


def test_a_piece_of_a_constant_is_a_constant_in_the_control():
    (add,) = lower(context_controls(case_of(BOX, "of-constant", "before-add"))[1].case.call()).nodes
    assert [x.data is not None for x in add.inputs] == [True, False]


def test_the_reference_cuts_with_its_own_kernels(monkeypatch):
    call, right = case_of(HALVES, "before-relu").call(), reference.copy_box
    monkeypatch.setattr(reference, "copy_box", lambda x, starts, *rest: right(x, [0] * x.ndim, *rest))
    first, second = reference.run(call)
    assert np.array_equal(first, second) and not np.array_equal(second, witness.ask_rules(call)[1])


def test_the_outputs_are_what_the_names_say():
    call = case_of(HALVES, "only-last", "before-sub", "swapped").call()
    (x, y), (result,) = call.model_inputs(), witness.ask_rules(call)
    assert np.array_equal(result, y - x[..., 2:]) and np.array_equal(call.input, x)


def parsed(case):
    (graph,) = ModelT.InitFromPackedBuf(bytearray(case.call().tflite()), 0).subgraphs
    return graph


def test_the_file_has_the_form_that_is_named():
    _, begin, size = parsed(case_of(BOX, "shared-constants")).operators[0].inputs
    assert begin == size
    graph = parsed(case_of(BOX, "shared-buffers"))
    begin, size = (graph.tensors[i] for i in graph.operators[0].inputs[1:])
    assert begin is not size and begin.buffer == size.buffer
    assert list(parsed(case_of(HALVES, "outputs-first")).operators[0].outputs) == [0, 1]
    graph = parsed(case_of(BOX, "constant-size", index_mode="runtime"))
    assert [graph.tensors[i].name for i in graph.inputs] == [b"input", b"begin"]
    graph = parsed(case_of(HALVES, "after-depthwise", dtype="int8"))
    weights = graph.tensors[graph.operators[0].inputs[1]].quantization
    assert (len(weights.scale), weights.quantizedDimension) == (4, 3)


@pytest.mark.parametrize("control", [False, True])
def test_repacked_indices_change_only_the_entry_that_is_fed(control):
    case = case_of(BOX, "repacked-indices", index_mode="runtime")
    earlier, judged = lower((context_controls(case)[1].case if control else case).call()).invocations
    pairs = zip(earlier.inputs, judged.inputs, strict=True)
    assert [(a.tolist(), b.tolist()) for a, b in pairs if not np.array_equal(a, b)] == [(1, 2)]


def test_a_resized_model_is_loaded_at_its_earlier_shape():
    call = case_of(BOX, "resized-down").call()
    graph = lower(call, reshape=True)
    assert [invocation.inputs[0].shape for invocation in graph.invocations] == [(5, 6), (4, 5)]
    assert (graph.inputs[0].shape, graph.inputs[0].signature) == ((5, 6), (-1, -1))
    assert [invocation.inputs[0].shape for invocation in lower(call).invocations] == [(4, 5)]


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (case_of(BOX, "before-conv-same"), "`before-conv-same` does not fit: it needs a tensor of rank 4, not 2"),
        (case_of(HALVES, "before-reshape", "before-max-pool"), "`before-max-pool` does not fit: it needs a tensor of"),
        (case_of(BOX, "before-relu", dtype="int16"), "it needs float32 or int8, not int16"),
        (case_of(BOX, "only-last"), "it needs 2 pieces or more"),
        (case_of(BOX, "with-vector"), "it needs a consumer with two operands"),
        (case_of(BOX, "swapped", "before-relu"), "it needs a neighbour that it applies to"),
        (case_of(BOX, "constant-size"), "it needs `index_mode: runtime`"),
        *(
            (case_of(VECTOR, name, "after-pack"), "a tensor that has an axis")
            for name in (
                "after-concat",
                "after-concat-unequal",
                "after-pad-wide",
                "after-tile-along",
                "after-broadcast",
            )
        ),
        (case_of(VECTOR, "after-shape", "after-gather", dtype="int32"), "to make a tensor of shape"),
        (case_of(VECTOR, "after-shape", "after-concat", dtype="int32"), "to make a tensor of shape"),
        (case_of(BOX, "repacked-indices", index_mode="runtime", size=[1, -1]), "a window that keeps its shape"),
        (case_of(BOX, "of-constant"), "a consumer that also reads an input"),
        (case_of(BOX, "before-add", size=[9, 9]), "a context needs a legal call"),
        (case_of(BOX, "before-add", size=[0, 1]), "a piece that is not empty"),
        (case_of(BOX, "before-add", dtype="int8", quantization={"scale": 0.3, "zero_point": 0}), "a power of two"),
        (case_of(HALVES, "after-relu", "before-neg"), "cannot be exact"),  # the sign of a zero
        (case_of(HALVES, "after-conv-same", "before-logistic"), "cannot be exact"),
    ],
)
def test_a_misfit_says_what_it_needs(case, message):
    with pytest.raises(Misfit, match=re.escape(message)):
        case.call()


def test_the_page_lists_every_context_and_shows_real_ones():
    page = (ROOT / "docs" / "contexts.md").read_text(encoding="utf-8")
    assert [name for name in CONTEXTS if f"`{name}`" not in page] == []
    source = "".join(path.read_text() for path in (ROOT / "oracle/sliceoracle/contexts").glob("*.py"))
    assert all(example in source for example in re.search(r"```python\n(.*?)```", page, re.DOTALL)[1].split("\n\n\n"))

"""In a context, the blame goes to the operator, to its neighbours, or to the two together."""

import numpy as np
import pytest

import slicecheck
from slicecheck.corpus.selection import Selection
from slicecheck.running.runner import Runner, Setup
from sliceoracle.contexts import evaluate
from support import make_corpus

CASES = """
op: split
shape: [1, 2, 2, 4]
axis: 3
num_splits: 2
cases:
  - {name: alone}
  - {name: before-relu, context: before-relu}
  - {name: before-add, context: before-add}
  - {name: unread, context: only-last}
"""


class Runtime:
    """Does `how` in a model that has all the operators of `when`."""

    def __init__(self, when, how):
        self.when, self.how = set(when.split("+")), how

    def prepare(self, model):
        self.graph = model.graph
        self.faulty = self.when <= {node.name for node in model.graph.nodes}
        if self.faulty and self.how != "wrong":
            raise getattr(slicecheck, self.how)("no such operator")
        return self

    def invoke(self, inputs):
        return [y + np.float32(self.faulty) for y in evaluate(self.graph, inputs)]


@pytest.fixture(scope="module")
def entries(tmp_path_factory):
    return Selection((str(make_corpus(tmp_path_factory.mktemp("contexts"), CASES)),)).load().entries


@pytest.mark.parametrize(
    ("when", "how", "expected"),
    [
        ("ADD", "wrong", {"before-add": ("inconclusive", "wrong")}),
        ("ADD", "Refused", {"before-add": ("inconclusive", "refused")}),
        ("ADD", "Unsupported", {"before-add": ("inconclusive", "skipped")}),
        ("ADD", "Crashed", {"before-add": ("inconclusive", "crash")}),
        ("SPLIT+ADD", "wrong", {"before-add": ("wrong", "pass")}),
        ("SPLIT+ADD", "Refused", {"before-add": ("refused", "pass")}),
        ("SPLIT+ADD", "Unsupported", {"before-add": ("skipped", "pass")}),
        (
            "SPLIT",
            "wrong",
            {"alone": ("wrong", None)} | dict.fromkeys(["before-relu", "before-add", "unread"], ("wrong", "wrong")),
        ),
    ],
)
@pytest.mark.slow
def test_the_blame(entries, when, how, expected):
    with Runner(Setup(f"{__file__}:Runtime", {"when": when, "how": how}, jobs=1)) as runner:
        results = list(runner.run(entries))
    told = {
        r.id.partition("/")[2]: (r.outcome, r.control and r.control.outcome) for r in results if r.outcome != "pass"
    }
    assert told == expected and not any(result.after for result in results)


class Scribbling:
    def prepare(self, model):
        self.graph = model.graph
        return self

    def invoke(self, inputs):
        outputs = [y.copy() for y in evaluate(self.graph, inputs)]
        if self.graph.subject is not None:
            inputs[-1][...] = 0
        return outputs


@pytest.mark.slow
def test_no_input_of_a_model_may_be_changed(entries):
    with Runner(Setup(f"{__file__}:Scribbling", jobs=1)) as runner:
        assert {result.reason for result in runner.run(entries)} == {"input-changed"}

"""A kernel that caches its run-time indices is caught by the decoy alone.

The tests of `run` adapters, C libraries, `process`, `command` and shaders show it for their routes.
"""

import pytest

from slicecheck.adapters.host import kernel_of
from slicecheck.corpus.selection import Selection
from slicecheck.strength.catalogue import find
from slicecheck.strength.score import Trial
from sliceoracle.contexts import evaluate
from support import make_corpus

CASES = """
index_mode: runtime
cases:
  - {name: runtime-begin-cached, op: slice, shape: [5], begin: [2], size: [2]}
  - {name: runtime-sizes-cached, op: split_v, shape: [5], axis: 0, size_splits: [2, 3]}
  - {name: runtime-axis-cached, op: split, shape: [4, 6], axis: 1, num_splits: 2}
"""


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    entries = Selection((str(make_corpus(tmp_path_factory.mktemp("cached"), CASES)),)).load().entries
    return [Trial(entry, True, ()) for entry in entries]


def test_the_faults_are_right_until_they_get_a_second_call(trials):
    for trial in trials:
        fault = find(trial.case.name)
        assert not trial.fails(fault.started(), fault.name)
        assert trial.catches(fault)


class Runtime:
    def __init__(self, caches):
        self.caches = caches

    def prepare(self, model):
        self.graph, self.indices = model.graph, None
        return self

    def invoke(self, inputs):
        if self.indices is None or not self.caches:
            self.indices = inputs[1:]
        return evaluate(self.graph, [inputs[0], *self.indices])


@pytest.mark.parametrize("caches", [False, True])
def test_a_model_adapter_that_caches_is_caught(trials, caches):
    assert [trial.fails(kernel_of(Runtime(caches)), "runtime") for trial in trials] == [caches] * 3

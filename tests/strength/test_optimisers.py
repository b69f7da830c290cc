import re

import pytest

from slicecheck.adapters.host import kernel_of
from slicecheck.corpus.selection import Selection
from slicecheck.strength.catalogue import FAULTS, PASSES, Faulty, FaultyOptimiser
from slicecheck.strength.optimisers.optimiser import FaultyPass, Optimiser
from slicecheck.strength.optimisers.score import score_optimisers
from slicecheck.strength.score import Trial
from slicecheck.support.errors import InputError
from support import ROOT, make_corpus, results

CASES = """
op: split
cases:
  - {name: channels, shape: [1, 2, 2, 4], axis: 3, num_splits: 2, context: before-conv-1x1}
  - {name: alone, shape: [1, 2, 2, 4], axis: 3, num_splits: 2}
"""
LOST = "later-pieces-not-transposed"


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    return make_corpus(tmp_path_factory.mktemp("own"), CASES)


@pytest.fixture(scope="module")
def in_context():
    return [entry for entry in Selection((str(ROOT / "cases/contexts"),)).load().entries if entry.case.context]


def test_the_passes_are_named_and_explained():
    assert len({fault.name for fault in FAULTS + PASSES}) == len(FAULTS + PASSES)
    for fault in PASSES:
        assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", fault.name) and fault.why.endswith(".")


@pytest.mark.slow
def test_the_bundled_cases_catch_every_unconfined_optimiser_and_most_others(in_context):
    result = score_optimisers(in_context, PASSES)
    assert [survivor for survivor in result.survivors if not survivor.confined] == []
    assert len(result.survivors) <= 128  # as docs/strength.md says


def test_a_pass_without_a_mistake_survives(in_context):
    """Else a catch could be the work of the tools that the passes share."""
    rules = {
        "taken": lambda p: p.gives(p.taken()),
        "moved": lambda p: p.gives(p.moved([r.start for r in p.axes])),
        "read": lambda p: p.read_by and p.read(p.y),
        "remade": lambda p: p.made_by and p.remade({}),
    }
    result = score_optimisers(in_context[::15], [FaultyPass(name, "", rule) for name, rule in rules.items()])
    assert result.survivors == result.variants
    idle = kernel_of(Optimiser(FaultyPass("idle", "", lambda p: None), result.variants))
    assert [entry.case.id for entry in in_context[::15] if Trial(entry, True, ()).fails(idle, "idle")] == []


def test_every_optimiser_is_right_on_an_operator_alone(small):
    entries = [entry for entry in Selection((str(small),)).load().entries if entry.golden.klass == "valid"]
    result = score_optimisers(entries, PASSES)
    assert result.survivors == result.variants


def test_a_broken_pass_is_not_counted_as_caught(in_context):
    with pytest.raises(ZeroDivisionError):
        score_optimisers(in_context[:50], [FaultyPass("broken", "", lambda p: 1 / 0)])


def test_optimisers_are_reported_apart_with_the_places_that_were_missed(cli, own):
    run = cli(
        "strength",
        "--cases",
        own,
        "--op",
        "split",
        "--dtype",
        "float32",
        "--fault",
        LOST,
        "--fault",
        "outputs-reversed",
    )
    kernels, optimisers = run.stdout.split("\n\n")
    assert run.returncode == 1
    assert kernels.endswith("faulty kernels from 1 fault, on 1 case: 4 survive")
    assert optimisers.splitlines() == [
        f"{LOST} (split) survives only on axis 0; on axis 1; on axis 2; "
        "before DEPTHWISE_CONV_2D; before MAX_POOL_2D; before AVERAGE_POOL_2D",
        "unconfined: caught 1 of 1",
        "confined to a dtype, an axis, a piece or a neighbour: caught 3 of 9",
        "10 faulty optimisers from 1 fault, on 1 case: 6 survive",
    ]


def test_a_run_fails_the_optimiser_on_the_same_case(cli, own, tmp_path):
    adapter = "slicecheck.strength.catalogue:FaultyOptimiser"
    assert cli("run", adapter, f"--option=fault={LOST}", "--cases", own, "--out", "out", "--jobs", 1).returncode == 1
    outcomes = {id: result["outcome"] for id, result in results(tmp_path / "out").items()}
    assert outcomes == {"small/channels": "wrong", "small/alone": "pass"}


def test_the_wrong_adapter_for_a_fault_names_the_right_one():
    with pytest.raises(InputError, match="catalogue:FaultyOptimiser"):
        Faulty(LOST)
    with pytest.raises(InputError, match=r"catalogue:Faulty$"):
        FaultyOptimiser("outputs-reversed")

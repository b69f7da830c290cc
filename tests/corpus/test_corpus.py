"""Lints the bundled corpus, and holds its profiles and docs/semantics.md to it."""

import json
import math
import re
from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pytest
import yaml

from slicecheck.corpus.case import FEATURES
from slicecheck.corpus.goldens import golden_path, read_goldens
from slicecheck.corpus.locate import BUILTIN, find_case_files
from slicecheck.corpus.notation import parse_index
from slicecheck.corpus.profiles import load_profile
from slicecheck.corpus.selection import Selection
from sliceoracle.dtypes import DTYPES
from sliceoracle.ops import OPS, StridedSlice
from support import ROOT

MAIN_DTYPES = {"float32", "int8", "uint8", "int16", "int32", "int64"}  # those that all four operators take
RANKS = range(1, 6)
PAGE = (ROOT / "docs" / "semantics.md").read_text(encoding="utf-8")

_SLICES = ("empty-output", "empty-input", "whole-input", "runtime-indices", "explicit-values", "large")
_SPLITS = (*_SLICES, "negative-axis", "one-output", "many-outputs")
BEHAVIOURS = {
    "slice": (*_SLICES, "size-minus-one", "nonzero-begin", "int64-indices"),
    "strided_slice": (*_SLICES, "scalar-output", *set(OPS["strided_slice"].FEATURES) - {"short-indices"}),
    "split": _SPLITS,
    "split_v": (*_SPLITS, "size-minus-one", "minus-one-not-last", "unequal-sizes", "int64-indices"),
}


@pytest.fixture(scope="module")
def entries():
    return Selection().load().entries


@pytest.fixture(scope="module")
def valid(entries):
    return [case for case, golden in entries if golden.klass == "valid"]


def output_size(golden):
    return 0 if isinstance(golden.rules, str) else sum(math.prod(output.shape) for output in golden.rules)


def documented_dtypes():
    """For each operator, the dtypes that the page's table marks with `yes`."""
    header, _, *rows = re.search(r"^\| dtype \|.*?\n\n", PAGE, re.MULTILINE | re.DOTALL)[0].strip().splitlines()
    ops = [cell.strip().lower() for cell in header.split("|")[2:-1]]
    table = {op: {} for op in ops}
    for row in rows:
        names, *cells = row.split("|")[1:-1]
        for name, (op, cell) in product(re.findall(r"`(\w+)`", names), zip(ops, cells, strict=True)):
            table[op][name] = cell.strip()
    assert all(set(column) == set(DTYPES) and set(column.values()) <= {"yes", "no"} for column in table.values())
    return {op: {name for name, cell in column.items() if cell == "yes"} for op, column in table.items()}


@pytest.mark.slow
def test_the_corpus_stays_small_enough_to_run_often(entries):
    # Of each edition: cases, and elements of outputs.
    limits = {1: (12_000, 15_000_000), 2: (3_000, 2_500_000), 3: (200, 300_000), 4: (200, 450_000), 5: (200, 5_000)}
    limits |= {6: (200, 5_000), 7: (200, 50_000), 8: (200, 5_000)}
    assert {case.edition for case, _ in entries} == set(limits)
    for edition, (cases, elements) in limits.items():
        sizes = [output_size(golden) for case, golden in entries if case.edition == edition]
        assert len(sizes) <= cases and sum(sizes) <= elements
    assert sum(path.stat().st_size for path in BUILTIN.rglob("*.golden.json")) <= 8_000_000
    assert sum(case.size for case, _ in entries) <= 66_000_000


def test_ids_are_unique_even_where_case_is_ignored(entries):
    counts = Counter(case.id.lower() for case, _ in entries)
    assert [id for id, count in counts.items() if count > 1] == []


def test_no_two_cases_are_the_same_call(entries):
    calls = defaultdict(list)
    for case, _ in entries:
        calls[case.fingerprint].append(case.id)
    assert [ids for ids in calls.values() if len(ids) > 1] == []


def test_every_family_says_why():
    for file in find_case_files(["builtin"]):
        assert yaml.load(file.path.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader)).get("why"), file.path


def test_a_case_in_an_operators_folder_calls_that_operator(entries):
    folders = ((case, case.id.partition("/")[0]) for case, _ in entries)
    assert [case.id for case, folder in folders if folder in OPS and folder != case.op] == []


def test_no_golden_is_without_its_case(entries):
    names = defaultdict(set)
    for case, _ in entries:
        names[golden_path(case.path)].add(case.name)
    assert set(BUILTIN.rglob("*.golden.json")) == set(names)
    for path, wanted in names.items():
        assert set(read_goldens(path)[1]) == wanted, path


def test_every_case_states_its_class(entries):
    assert [case.id for case, golden in entries if case.expect != golden.klass] == []


@pytest.mark.parametrize("op", OPS)
def test_every_rule_is_broken_by_a_case_and_documented(entries, op):
    broken = {feature for case, _ in entries if case.op == op for feature in case.features}
    section = re.search(rf"^## {op.upper()}\n.*?^## ", PAGE, re.MULTILINE | re.DOTALL)[0]
    for rule in OPS[op].RULES:
        assert f"breaks-{rule}" in broken
        assert f"| `{rule}` |" in section


def test_every_feature_has_a_case(entries):
    assert set().union(*(case.features for case, _ in entries)) == set(FEATURES)


def test_every_case_in_a_context_is_valid_and_later_than_the_first_edition(entries):
    assert {(case.edition, golden.klass) for case, golden in entries if case.context} == {(2, "valid"), (8, "valid")}


def test_the_commonest_neighbours_meet_every_operator_on_every_axis(valid):
    met = {(c.context, c.op, c.dtype, c.situation.axis) for c in valid if c.context and len(c.shape) == 4}
    names = ("after-concat", "after-add", "before-mul", "before-add", "before-logistic", "before-conv-same")
    assert set(product([(name,) for name in names], OPS, ("float32", "int8"), range(4))) - met == set()


def test_an_invalid_case_gives_no_other_reason_to_refuse(entries):
    invalid = [case for case, golden in entries if golden.klass == "invalid"]
    assert [c.id for c in invalid if c.dtype not in MAIN_DTYPES or len(c.shape) > 5] == []
    # Run-time indices are a reason to refuse. Only the family that is about them has them, and so do its controls.
    at_run_time = [case for case in invalid if case.index_mode != "constant"]
    assert {case.id.partition("[")[0] for case in at_run_time} == {"survivors/skipped-checks/runtime"}
    # A runtime that lacks one of the other dtypes still meets each broken call.
    in_float32 = {case.id.partition("[")[0] for case in invalid if case.dtype == "float32"}
    assert {case.id.partition("[")[0] for case in invalid} == in_float32


@pytest.mark.parametrize("op", OPS)
def test_the_dtype_table_is_what_the_interpreter_answered(entries, op):
    taken = {case.dtype for case, golden in entries if case.op == op and golden.klass == "valid"}
    refused = {
        case.dtype
        for case, golden in entries
        if case.op == op and golden.interpreter == "refuses" and case.name.startswith("unsupported-dtype")
    }
    assert documented_dtypes()[op] == taken == set(DTYPES) - refused


@pytest.mark.parametrize("op", OPS)
def test_every_dtype_is_cut_at_every_rank(valid, op):
    cut = {
        (case.dtype, len(case.shape))
        for case in valid
        if case.op == op and case.index_mode == "constant" and not case.features & {"empty-output", "whole-input"}
    }
    assert set(product(documented_dtypes()[op], [*RANKS, 6])) - cut == set()


@pytest.mark.parametrize("op", OPS)
def test_every_behaviour_meets_every_dtype_and_every_rank(valid, op):
    met = {(f, place) for c in valid if c.op == op for f in c.features for place in (c.dtype, len(c.shape))}
    assert set(product(BEHAVIOURS[op], [*documented_dtypes()[op], *RANKS])) - met == set()


def test_the_examples_on_the_page_are_right():
    examples = re.findall(r"^\| (\[\d+\]) \| `(.+?)` \| (.+?) \|", PAGE, re.MULTILINE)
    assert len(examples) >= 8
    for shape, index, result in examples:
        x = np.arange(1, json.loads(shape)[0] + 1)
        (window,) = StridedSlice.from_index(parse_index(index)).resolve(x.shape)
        assert window.take(x).tolist() == json.loads(result), index


def test_the_micro_profile_is_valid_cases_that_fit_in_384_kb(entries):
    profile = load_profile("micro")
    chosen = [(case, golden) for case, golden in entries if profile.accepts(case, golden.klass)]
    assert {case.op for case, _ in chosen} == set(OPS)
    assert {golden.klass for _, golden in chosen} == {"valid"}
    assert any("large" in case.features for case, _ in chosen)
    assert max((case.size + output_size(golden)) * DTYPES[case.dtype].bits // 8 for case, golden in chosen) <= 384 << 10


def test_the_gpu_profile_has_every_partial_group_and_negative_strides(entries):
    profile = load_profile("gpu")
    chosen = [case for case, golden in entries if profile.accepts(case, golden.klass)]
    assert {(case.dtype, case.index_mode, case.index_dtype) for case in chosen} == {("float32", "constant", "int32")}
    assert {(case.op, len(case.shape)) for case in chosen} == set(product(OPS, range(1, 5)))
    assert {(case.op, case.shape[3] % 4) for case in chosen if len(case.shape) == 4} == set(product(OPS, range(4)))
    assert {case.shape[-1] % 4 for case in chosen if "negative-stride" in case.features} == set(range(4))

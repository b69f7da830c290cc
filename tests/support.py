"""What several test files need."""

import importlib.util
import json
import os
import shutil
import textwrap
from pathlib import Path

import pytest
from hypothesis import strategies as st

from slicecheck.tools.regenerate import regenerate

ROOT = Path(__file__).resolve().parents[1]

SMALL = """
op: strided_slice
cases:
  - {name: reverse, shape: [7], index: "5:1:-2", matrix: {dtype: [float32, int8], embed: [r1a0, r3a1]}}
  - {name: columns, shape: [4, 7], index: "1:, ::2", matrix: {index_mode: [constant, runtime]}}
  - {name: row, shape: [3, 5], index: "-1"}
  - {name: nothing, shape: [6], index: "2:0"}
  - {name: box, op: slice, shape: [4, 7], begin: [1, 2], size: [2, -1], matrix: {dtype: [float32, int8, int32]}}
  - {name: halves, op: split, shape: [3, 6], axis: -1, num_splits: 2, matrix: {dtype: [float32, int16]}}
  - {name: thirds, op: split_v, shape: [2, 9], axis: 1, size_splits: [2, -1, 3], matrix: {dtype: [float32, int8]}}
  - {name: uneven, op: split, shape: [5], axis: 0, num_splits: 2, expect: invalid}
  - {name: past-end, op: slice, shape: [5], begin: [3], size: [3], expect: invalid}
  - {name: lost-entry, shape: [4], index: "..., 1:3", expect: disputed}
  - {name: shrink-past, shape: [4], index: "4", expect: disputed}
"""
_SHAPES = [[n] for n in range(3, 73)]
MANY = f"""
matrix: {{dtype: [float32, int8]}}
cases:
  - {{name: box, op: slice, begin: [1], size: [2], matrix: {{dtype: [float32, int8], shape: {_SHAPES}}}}}
  - {{name: halves, op: split, shape: [6], axis: 0, num_splits: 2}}
  - {{name: pieces, op: split_v, shape: [6], axis: 0, size_splits: [2, 4]}}
  - {{name: uneven, op: split, shape: [5], axis: 0, num_splits: 2, expect: invalid}}
"""


def require(found, how):
    """Skips the test without a dependency, and says how to get it. In CI that is a failure."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {how}")
    return found


def require_module(name, how):
    require(importlib.util.find_spec(name), how)


def require_program(name, package):
    return require(shutil.which(name), f"{name}: install Debian's {package}")


def make_corpus(folder, text, name="small"):
    """Writes one case file with its goldens. Its ids start with `name/`."""
    (folder / f"{name}.yaml").write_text(textwrap.dedent(text), encoding="utf-8")
    message, status = regenerate((str(folder),), "litert", 1, False, None)
    assert status == 0, message
    return folder


def results(out):
    """The results in a run's folder, by id."""
    return {result["id"]: result for result in json.loads((out / "results.json").read_text())["results"]}


@st.composite
def damaged(draw, data):
    """A copy of parsed JSON or YAML with one part, at any depth, removed or replaced."""
    if not isinstance(data, dict | list) or not data or not draw(st.integers(0, 7)):
        return draw(st.sampled_from([None, True, -1, 2**70, 1.5, "", "x", "refuses", [], [[]], [None], {}, {"a": 1}]))
    copy = data.copy()
    key = draw(st.sampled_from(list(data) if isinstance(data, dict) else range(len(data))))
    if draw(st.integers(0, 9)):
        copy[key] = draw(damaged(data[key]))
    else:
        del copy[key]
    return copy

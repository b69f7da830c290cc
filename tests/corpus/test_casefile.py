"""Case files as people write them."""

import json
import textwrap
from dataclasses import replace

import jsonschema
import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import calls
from slicecheck.corpus import values
from slicecheck.corpus.case import DEFAULT_QUANTIZATION
from slicecheck.corpus.casefile import dump_cases, read_cases
from slicecheck.corpus.keys import json_schema
from slicecheck.corpus.locate import find_case_files
from slicecheck.corpus.notation import parse_index
from slicecheck.support.errors import InputError
from sliceoracle.dtypes import DTYPES, from_bytes, strings, to_bytes
from sliceoracle.ops import StridedSlice
from support import ROOT

CLEAN = """\
op: strided_slice
dtype: float32
cases:
  - name: café
    shape: [2, 3, 4]
    begin: [0, 1, 0]
    end: [2, 3, 4]
    strides: [1, 1, 2]
    begin_mask: 5
  - name: "no"
    shape: [10]
    index: "1:3"
    matrix: {dtype: [int8, float32]}
  - name: special
    shape: [3]
    index: "::-1"
    values: [1000.0, .nan, -.inf]
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        path = tmp_path / "f.yaml"
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode(encoding))
        return read_cases(path, "f")

    return load


def essence(cases):
    return [(case.id, case.fingerprint) for case in cases]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_encodings_and_line_ends(load, encoding, newline):
    assert essence(load(CLEAN.replace("\n", newline).encode(encoding))) == essence(load(CLEAN))


@pytest.mark.parametrize(
    ("clean", "written"),
    [
        ("strided_slice", "STRIDED_SLICE"),
        ("strided_slice", "StridedSlice"),
        ("float32", "FLOAT32"),
        ("mask: 5", "mask: 0b101"),
        ("mask: 5", "mask: 0x5"),
        ('"1:3"', "1:3"),
        ('"1:3"', '"x[1:3]"'),
        ('"no"', "no"),
        ("[10]", "[010]"),
        ("1000.0, .nan, -.inf", "1e3, nan, -inf"),
        ("café", "cafe\u0301"),
        ("  - name: special", "---\nop: strided_slice\ncases:\n  - name: special"),
        ("    shape: [10]", "    <<: [&first {shape: [10]}, {shape: [9], index: '0:1'}]"),
    ],
)
def test_other_spellings_mean_the_same(load, clean, written):
    assert clean in CLEAN
    assert essence(load(CLEAN.replace(clean, written))) == essence(load(CLEAN))


def test_ids_come_from_path_name_and_matrix(write, tmp_path):
    write("mine/sub dir/rows.yml", CLEAN)
    (file,) = find_case_files([str(tmp_path / "mine")])
    ids = [case.id for case in read_cases(file.path, file.family)]
    assert ids == [f"sub-dir/rows/{name}" for name in ("café", "no[int8]", "no[float32]", "special")]
    write("mine/sub dir/rows.yaml", CLEAN)
    with pytest.raises(InputError, match="would both give ids"):
        find_case_files([str(tmp_path / "mine")])


def test_spread_uses_every_value_and_embed_keeps_the_behaviour(load):
    cases = load("""
        cases:
          - {name: a, op: strided_slice, shape: [7], index: "5:1:-2", matrix: {dtype: [int8, bool]},
             spread: {embed: [r1a0, r3a0, r3a1, r3a2, r5a4]}}
    """)
    assert len(cases) == 5
    assert {case.dtype for case in cases} == {"int8", "bool"}
    for case in cases:
        axis = int(case.id[-2])
        assert len(set(case.shape)) == len(case.shape) == int(case.id[-4])
        (window,) = case.params.resolve(case.shape)
        assert np.array_equal(window.take(case.call().input), np.take(case.call().input, [5, 3], axis))


def test_all_errors_come_at_once_with_line_and_remedy(cli, write):
    write(
        "bad.yaml",
        """\
        op: slice
        cases:
          - {name: a, shape: [2], begin: [0], size: [1], dtyp: int8}
          - {name: b, shape: 2, begin: [0], size: [1]}
          - {name: c, shape: [2], begin: [0], size: [1], dtype: int8, values: [1, 300]}
          - {name: d, shape: [2], begin: [0], size: [1], strides: [1]}
          - {name: a, shape: [2], begin: [0], size: [1]}
          - {name: e, shape: [2], begin: [0], size: [1], size: [2]}
          - {name: ../up, shape: [2], begin: [0], size: [1]}
          - {name: f, shape: [2], begin: [0]}
          - {name: g, shape: [2], begin: [4294967296], size: [1]}
          - {name: h, op: strided_slice, shape: [2], begin: [0], end: [1], strides: [1], end_mask: 010}
          - {name: i, op: strided_slice, shape: [2], index: "1;2"}
          - {name: j, shape: [1], begin: [0], size: [1], values: [1e40]}
          - {name: k, shape: [1], begin: [0], size: [1], quantization: {scale: 1, zero_point: 0}}
        """,
    )
    done = cli("list", "--cases", "bad.yaml")
    wanted = [
        "did you mean `dtype`",
        "write a list in brackets",
        "`300` does not fit int8; write an integer from -128 to 127",
        "`strides` is not a parameter of slice",
        "already used at line 3",
        "`size` is repeated",
        "write `up`",
        "slice needs `size`",
        "write `index_dtype: int64`",
        "could be binary, octal or decimal",
        "cannot read `1;2`",
        "does not fit float32",
        "float32 cannot be quantized",
    ]
    assert done.returncode == 2
    for number, (line, text) in enumerate(zip(done.stderr.splitlines(), wanted, strict=True), 3):
        assert line.startswith(f"error: bad.yaml:{number}: ") and text in line


ONE = "op: slice\ncases:\n- {name: a, begin: [0], size: [1], "
BOMB = "anchors:\n- &a0 [x, x]\n" + "".join(f"- &a{i + 1} [*a{i}, *a{i}, *a{i}]\n" for i in range(30))
WIDE = "[" + ", ".join(map(str, range(200))) + "]"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BOMB, "aliases expanded"),
        ("cases: " + "[" * 100_000, "nesting"),
        ("cases: &a [*a]", "no complete anchor"),
        (ONE + "shape: [100000, 100000]}", "pass the limit"),
        (f"op: split\ncases:\n- {{name: a, shape: [2], matrix: {{axis: {WIDE}, num_splits: {WIDE}}}}}", "40,000 cases"),
        ("op: split\ncases:\n- {name: a, shape: [2], axis: 0, num_splits: 2000000000}", "out of range"),
        ("cases: !!python/object/apply:os.getcwd []", "plain data"),
        ("format: 2\n" + ONE + "shape: [1]}", "upgrade slicecheck"),
        ("#" * (17 << 20), "larger than the limit"),
        (b"cases: caf\xe9", "save it as UTF-8"),
        ("", "no cases"),
        ("known: []", "this is a baseline"),
        (f"cases: [{{name: a, op: strided_slice, shape: [4], index: '{2**63}:', index_dtype: int64}}]", "fit int64"),
        (ONE + "shape: [1], matrix: {dtype: [int8]}, spread: {dtype: [int16]}}", "`dtype` is set twice"),
        (ONE + "shape: [1], dtype: float}", "did you mean `float32`"),
        ("cases:\n- index: 1:\n", "in quotes"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_limits_and_foreign_files(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text if isinstance(text, bytes) else text.encode())


@settings(max_examples=400)
@given(st.data())
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, data):
    text, path = CLEAN, tmp_path_factory.getbasetemp() / "fuzz.yaml"
    pieces = [
        "[",
        "]",
        "{}",
        "[]",
        ":",
        "-",
        "~",
        "\n",
        "*a",
        "&a ",
        "<<",
        "1e9",
        "spread",
        "embed: r2a1\n",
        "\0",
        "x",
        "",
    ]
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(text)))
        text = text[:at] + data.draw(st.sampled_from(pieces)) + text[at + data.draw(st.integers(0, 9)) :]
    path.write_text(text, encoding="utf-8")
    try:
        assert all(case.call().output_shapes and case.features is not None for case in read_cases(path, "f"))
    except InputError as error:
        assert all(str(path) in problem for problem in error.args)


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*"0123-:::,, ", "...", "None", "[", "x"]), max_size=10).map("".join))
def test_index_notation_means_what_numpy_means(text):
    x = np.arange(120).reshape(4, 5, 6)
    try:
        params = StridedSlice.from_index(parse_index(text))
    except ValueError as error:
        assert "write an integer" in str(error)
        return
    try:
        theirs = eval(f"x[{text}]")
    except (SyntaxError, IndexError, ValueError):  # leading zeros, or an illegal call
        return
    if all(stride for stride in params.strides):
        assert np.array_equal(params.resolve(x.shape)[0].take(x), theirs)


@given(st.sampled_from(list(DTYPES)), st.binary(min_size=32, max_size=32))
@settings(max_examples=400)
def test_values_survive_json_to_the_bit(dtype, raw):
    raw = bytes(byte & 1 for byte in raw) if dtype == "bool" else raw
    array = strings([raw[:3], b"hex(00)", b"", b"a\0"]) if dtype == "string" else from_bytes(raw, dtype)
    stored = json.loads(json.dumps(values.encode(array), allow_nan=False))
    assert to_bytes(values.decode(stored, dtype)) == to_bytes(array)


def test_written_cases_read_back(load):
    drawn = calls.draw_many(calls.cases(tuple(DTYPES), offset=True), 150)
    cases = [
        replace(
            case,
            id=f"f/{i:03}",
            quantization=DEFAULT_QUANTIZATION.get(case.dtype) if i % 3 else None,
            values=to_bytes(case.call().input) if case.size < 20 else None,
        )
        for i, case in enumerate(drawn)
    ]
    assert essence(load(dump_cases(cases).encode())) == essence(cases)


def test_the_published_schema_is_current_and_fits_the_corpus():
    schema = json.loads((ROOT / "docs" / "case.schema.json").read_text())
    assert schema == json_schema(), "run `slicecheck schema > docs/case.schema.json`"
    validator = jsonschema.Draft202012Validator(schema)
    validator.check_schema(schema)
    for file in find_case_files(["builtin"]):
        for document in yaml.load_all(file.path.read_text(encoding="utf-8"), yaml.CSafeLoader):
            assert [error.message[:200] for error in validator.iter_errors(document)] == [], file.path
    assert not validator.is_valid({"cases": [{"name": "a", "dtyp": "int8"}]})
    assert not validator.is_valid({"cases": [{"name": "a", "shape": 3}]})

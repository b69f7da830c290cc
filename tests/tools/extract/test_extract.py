"""`slicecheck extract`, on models from TensorFlow's converter and on crafted ones."""

import copy
import random
import struct
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from slicecheck.corpus.casefile import dump_cases, read_cases
from slicecheck.support.errors import InputError
from slicecheck.tools.extract.extraction import extract
from slicecheck.tools.extract.inputs import Inputs
from sliceoracle.call import Call, lower
from sliceoracle.graph import Quantization
from sliceoracle.model import write_model
from sliceoracle.ops import OPS, Slice, Split, SplitV, StridedSlice
from support import results

BOX = Slice((1, 2), (2, -1))


@pytest.fixture
def survey(survey):
    return lambda model, **inputs: survey(pack(model) if isinstance(model, schema.ModelT) else model, **inputs)


def craft(params=BOX, shape=(4, 7), dtype="float32", **more):
    """A model in the schema's own object form, to be edited."""
    return schema.ModelT.InitFromPackedBuf(bytearray(Call(np.zeros(shape, dtype), params, **more).tflite()), 0)


def pack(model, identifier=b"TFL3"):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), identifier)
    return bytes(builder.Output())


def tensors(model):
    return model.subgraphs[0].tensors


def cases(survey):
    return [found.case for found in survey.found.values() if not found.case.context]


def calls(survey):
    return {(case.shape, case.params.notation()) for case in cases(survey)}


@pytest.mark.slow
def test_converted_models_go_through_regenerate_and_run(converted, cli, tmp_path):
    done = cli("extract", *sorted(converted.glob("*.tflite")), "--out", "my model.yaml")
    assert done.returncode == 0, done.stderr
    assert "12 cases, for 19 of 23 operators" in done.stdout
    assert "slicecheck regenerate 'my model.yaml'\n  slicecheck run ADAPTER --cases 'my model.yaml'" in done.stdout
    text = (tmp_path / "my model.yaml").read_text()
    for reason in ("`begin` is computed at run time", "unknown shape [-1, 8]", "rank of its input is unknown"):
        assert reason in done.stdout and reason in text
    assert "values" not in text and str(converted) not in text
    assert cli("regenerate", "my model.yaml", "--jobs", 1).returncode == 0
    run = cli("run", "litert", "--cases", "my model.yaml", "--out", "out", "--jobs", 1)
    assert run.returncode == 0 and "4 operators" in run.stdout and "CONFORMS:" not in run.stdout
    assert [result["outcome"] for result in results(tmp_path / "out").values()] == ["pass"] * text.count("- name:")


@pytest.mark.slow
def test_cases_compute_what_the_converted_model_computes(converted, survey):
    model = (converted / "mixed.tflite").read_bytes()
    interpreter = Interpreter(model_content=model, experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    interpreter.allocate_tensors()
    x = np.arange(240, dtype=np.float32).reshape(1, 8, 6, 5)
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], x)
    interpreter.invoke()
    real = [interpreter.get_tensor(output["index"]).tolist() for output in interpreter.get_output_details()]
    found = survey(model)
    ours = [window.take(x).tolist() for case in cases(found) for window in case.params.resolve(case.shape)]
    assert {case.op for case in cases(found)} == set(OPS)
    # The ninth output is the same SLICE again, on other data.
    assert (len(ours), len(real)) == (8, 9) and all(output in real for output in ours)
    assert sorted(len(found.found[case.fingerprint].places) for case in cases(found)) == [1, 1, 1, 1, 2]


@pytest.mark.slow
def test_converted_loop_bodies_are_searched(converted, survey):
    found = survey((converted / "looping.tflite").read_bytes())
    assert calls(found) == {((3, 7), "x[:, 5:]"), ((3, 7), "x[:, 0:5]")}
    assert all("subgraph 0" not in place for one in found.found.values() for place in one.places)


@pytest.mark.slow
def test_converted_quantization_is_kept_exactly(converted, survey):
    data = (converted / "quantized.tflite").read_bytes()
    (case,) = cases(survey(data))
    interpreter = Interpreter(model_content=data)
    (operator,) = (op for op in interpreter._get_ops_details() if op["op_name"] == "STRIDED_SLICE")
    real = interpreter.get_tensor_details()[operator["inputs"][0]]["quantization"]
    assert (case.dtype, float(np.float32(case.quantization.scale)), case.quantization.zero_point) == ("int8", *real)


@pytest.mark.slow
def test_converted_buffers_outside_the_flatbuffer(converted, survey):
    outside = (converted / "outside.tflite").read_bytes()
    assert any(buffer.offset > 1 for buffer in schema.ModelT.InitFromPackedBuf(outside, 0).buffers)
    assert cases(survey(outside)) == cases(survey((converted / "mixed.tflite").read_bytes()))


@pytest.mark.slow
def test_an_unknown_length_can_be_assumed(converted, survey):
    found = survey((converted / "open.tflite").read_bytes(), unknown_length=3)
    assert calls(found) == {((3, 8), "x[:, 1:7:2]"), ((9,), "x[1:8:3]")}
    assert [note for one in found.found.values() for note in one.notes] == [
        "the model leaves the shape open, as [-1, 8]"
    ]
    model = craft()
    tensors(model)[0].shapeSignature = [-1, 7]
    assert survey(model, unknown_length=2).left_out[0].endswith("does not fit the assumed shape [2, 7]")


@pytest.mark.parametrize("circle", [False, True])
def test_a_written_model_reads_back_as_its_case(small, survey, circle):
    own = [replace(case, index_mode="constant") for case in read_cases(small / "small.yaml", "small")]
    more = [
        {"params": StridedSlice((0, 1, 0, 1, 1), (1, 2, 0, 3, 1), (1, 1, 1, -1, 1), 1, 2, 4, 8, 16, True)},
        {"params": BOX, "index_dtype": "int64"},
        {"params": SplitV(-1, (3, -1)), "index_dtype": "int64"},
        {"params": Slice((), ()), "shape": ()},
        {"params": BOX, "dtype": "int8", "quantization": None},
        {"params": BOX, "dtype": "uint8", "quantization": Quantization(1e-05, 255)},
        {"params": BOX, "dtype": "string"},
    ]
    own += [replace(own[0], **{"shape": (4, 7), **keys}) for keys in more]
    assert {case.op for case in own} == set(OPS)
    for case in own:
        assert [c.keys() for c in cases(survey(write_model(lower(case.call()), circle=circle)))] == [case.keys()]


@pytest.mark.parametrize("dropped", ["builtinCode", "deprecatedBuiltinCode"])
def test_either_operator_code_is_enough(survey, dropped):
    model = craft()
    setattr(model.operatorCodes[0], dropped, 0)
    assert calls(survey(model)) == {((4, 7), "x[1:3, 2:]")}


def test_circles_own_codes_and_fields(survey):
    model = craft()
    own = schema.OperatorCodeT()
    own.deprecatedBuiltinCode = own.builtinCode = -2  # INSTANCE_NORM
    model.operatorCodes.append(own)
    model.subgraphs += [copy.deepcopy(model.subgraphs[0]) for _ in range(3)]
    model.subgraphs[1].operators[0].opcodeIndex = 1
    model.subgraphs[2].tensors[0].type = -4  # GGML_Q8_0
    model.subgraphs[3].tensors[1].externalBuffer = 1  # the slot of circle's compression_type
    found = survey(pack(model, b"CIR0"))
    assert [list(one.places) for one in found.found.values()] == [["m.tflite, subgraph 0, operator 0, SLICE `output0`"]]
    assert found.left_out == [
        "m.tflite, subgraph 2, operator 0, SLICE `output0`: cases have no dtype for tensor type -4",
        "m.tflite, subgraph 3, operator 0, SLICE `output0`: `begin` is stored compressed",
    ]
    assert survey(model).left_out[-1].endswith("`begin` is stored in another file")


def with_begin_at(offset):
    """A flatbuffer that refers to weights after it, and then to `begin`."""
    model = craft()
    begin = model.buffers[tensors(model)[1].buffer]
    begin.data, begin.offset, begin.size = None, offset, 8
    weights = schema.BufferT()
    weights.offset, weights.size = 1000, offset - 1000
    model.buffers.append(weights)
    return pack(model)


@pytest.mark.skipif(sys.platform == "win32", reason="the file would not be sparse")
def test_a_model_of_five_gigabytes_is_not_read(tmp_path, survey):
    far = 5 << 30
    path = tmp_path / "large.tflite"
    with path.open("wb") as file:
        file.write(with_begin_at(far))
        file.seek(far)
        file.write(struct.pack("<2i", 0, 4))
    tracemalloc.start()
    try:
        found, peak = survey(path), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
        path.unlink()
    assert calls(found) == {((4, 7), "x[0:2, 4:]")} and peak < 10 << 20


def edit(index, params=BOX, **changes):
    model = craft(params)
    vars(tensors(model)[index]).update(changes)
    return model


def edit_operator(params, **changes):
    model = craft(params)
    operator = model.subgraphs[0].operators[0]
    for key, value in changes.items():
        setattr(operator.builtinOptions if key == "numSplits" else operator, key, value)
    return model


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (craft(index_mode="runtime"), "`begin`, `size` are computed at run time"),
        (edit(1, isVariable=True), "`begin` is computed at run time"),
        (edit(1, sparsity=schema.SparsityParametersT()), "`begin` is stored sparse"),
        (edit(1, type=schema.TensorType.FLOAT32), "`begin` is float32, not int32 or int64"),
        (edit(1, type=schema.TensorType.INT64), "`begin` has too few bytes for its shape"),
        (edit(1, type=schema.TensorType.INT64, shape=[1]), "cannot mix index types"),
        (edit(1, shape=[1, 2]), "`begin` has shape [1, 2], and should be a vector"),
        (edit(0, type=schema.TensorType.VARIANT), "no dtype for tensor type 14"),
        (edit(0, shape=[], hasRank=False), "the rank of its input is unknown"),
        (edit(0, shape=[4, -1]), "unknown shape [4, -1]"),
        (edit(0, shape=[1] * 40), "passes the limit of 16"),
        (edit(0, shape=[1 << 20, 1 << 20]), "`shape`: 1,099,511,627,776 elements pass the limit"),
        (edit_operator(BOX, inputs=[0, 1, -1]), "does not have the operands input, begin, size"),
        (edit_operator(SplitV(0, (1, 3)), numSplits=3), "its options contradict its operands"),
        (edit_operator(Split(0, 2), numSplits=4), "it has 2 outputs, and its parameters ask for 4"),
        (edit_operator(Split(0, 2), numSplits=1 << 30), "`num_splits`: 1073741824 is out of range"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_left_out_has_a_reason(survey, model, reason):
    found = survey(model)
    assert not found.found and len(found.left_out) == 1 and reason in found.left_out[0]


@pytest.mark.slow
def test_awkward_calls_still_regenerate_and_run(tmp_path, cli):
    def quantized(index, length, scale, zero_point):
        model = craft(shape=(4, length), dtype="int8", quantization=Quantization(0.25, 7))
        parameters = tensors(model)[index].quantization = schema.QuantizationParametersT()
        parameters.scale, parameters.zeroPoint = scale, zero_point
        return model

    named = edit(3, name="a\n# b: \x1b[0m \N{SNOWMAN}".encode() + b"\xff")
    models = {
        "disputed": craft(StridedSlice((0, 1), (0, 3), (1, 1), ellipsis_mask=1), (4,)),
        "aborts": craft(StridedSlice((1,), (2,), (1,), end_mask=1, offset=True), (4,)),
        "invalid": craft(Split(0, 2), (5,)),
        "per-axis": quantized(0, 3, [0.5, 1, 2], [1, 0, 0]),
        "requantized": quantized(3, 4, [2.0], [0]),
        "unusable": quantized(0, 5, [0.5], [300]),
        "named": named,
        "huge": edit(0, shape=[1 << 15, 1 << 15]),
    }
    for name, model in models.items():
        (tmp_path / f"{name}.tflite").write_bytes(pack(model))
    done = cli("extract", *(f"{name}.tflite" for name in models), "--out", "odd.yaml")
    assert done.returncode == 0 and "7 cases, for 7 of 8 operators" in done.stdout, done.stderr
    by_model = {case.why.split(" in ")[1].split(".")[0]: case for case in read_cases(tmp_path / "odd.yaml", "odd")}
    assert [case.expect for case in by_model.values()] == ["disputed", "disputed", "invalid", *["valid"] * 4]
    for name, quantization, note in (
        ("per-axis", Quantization(0.5, 1), "quantizes per axis"),
        ("requantized", Quantization(0.25, 7), "quantizes an output differently"),
        ("unusable", None, "zero point 300 is not usable"),
    ):
        assert by_model[name].quantization == quantization and note in by_model[name].why and note in done.stdout
    assert by_model["named"].why.isprintable()
    assert cli("regenerate", "odd.yaml", "--jobs", 1).returncode == 0
    assert cli("run", "reference", "--cases", "odd.yaml", "--out", "out", "--jobs", 1).returncode == 0


def test_a_users_file_is_not_replaced_by_surprise(tmp_path):
    model, out = tmp_path / "m.tflite", tmp_path / "cases.yaml"
    model.write_bytes(pack(craft()))
    out.write_text("mine")
    with pytest.raises(InputError, match="replace it with --force"):
        extract([model], out, Inputs())
    assert out.read_text() == "mine"
    with pytest.raises(InputError, match=r"ends in \.yaml"):
        extract([model], model, Inputs(), force=True)
    extract([model], out, Inputs(), force=True)
    first = out.read_text()
    extract([model, model], out, Inputs())  # the same result is no surprise
    assert out.read_text() == first


def test_with_nothing_to_write_nothing_is_written(tmp_path):
    model, out = tmp_path / "m.tflite", tmp_path / "cases.yaml"
    other = craft()
    other.operatorCodes[0].builtinCode = other.operatorCodes[0].deprecatedBuiltinCode = 0
    for content, message in ((other, "there is no SLICE"), (edit(0, type=14), "no dtype for tensor type 14")):
        model.write_bytes(pack(content))
        with pytest.raises(InputError, match=message):
            extract([model], out, Inputs())
    assert not out.exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a .tflite or .circle model"),
        (b"PK\3\4" + bytes(100), "truncated or damaged"),
        (pack(craft())[:200], "truncated or damaged"),
        (b"\x08\0\0\0TFL3" + bytes(100), "truncated or damaged"),
        (None, "cannot read it"),
    ],
    ids=["empty", "zip", "truncated", "zeros", "missing"],
)
def test_a_bad_file_gets_one_line(tmp_path, monkeypatch, content, message):
    monkeypatch.chdir(tmp_path)
    Path("good.tflite").write_bytes(pack(craft()))
    if content is not None:
        Path("bad.tflite").write_bytes(content)
    with pytest.raises(InputError, match=rf"^bad\.tflite: .*{message}.*$"):
        extract([Path("good.tflite"), Path("bad.tflite")], Path("cases.yaml"), Inputs())
    assert not Path("cases.yaml").exists()


def test_an_error_is_one_line_and_exit_2(cli):
    done = cli("extract", "missing.tflite", "--out", "cases.yaml")
    assert (done.returncode, done.stderr) == (2, "error: missing.tflite: cannot read it: No such file or directory\n")


@pytest.mark.parametrize(
    ("code", "custom", "name"),
    [
        (schema.BuiltinOperator.STABLEHLO_SLICE, None, "STABLEHLO_SLICE"),
        (schema.BuiltinOperator.STABLEHLO_DYNAMIC_SLICE, None, "STABLEHLO_DYNAMIC_SLICE"),
        (schema.BuiltinOperator.CUSTOM, "FlexStridedSlice", "FlexStridedSlice"),
    ],
)
def test_slices_of_other_kernels_are_left_out_by_name(survey, code, custom, name):
    model = craft()
    vars(model.operatorCodes[0]).update(builtinCode=code, deprecatedBuiltinCode=min(code, 127), customCode=custom)
    (line,) = survey(model).left_out
    assert f"operator 0, {name} `output0`: cases have no " in line


@pytest.mark.parametrize("name", ["mixed", "outside"])
@pytest.mark.slow
def test_a_cut_anywhere_is_noticed(converted, survey, name):
    data = (converted / f"{name}.tflite").read_bytes()
    end = len(data.rstrip(b"\0"))  # what follows is padding
    for length in (*range(0, end, 13), end - 1):
        with pytest.raises(InputError, match=r"truncated or damaged|not a \.tflite"):
            survey(data[:length])


def test_shared_lists_cannot_make_the_walk_endless(survey):
    builder = flatbuffers.Builder()

    def table(slot, children):
        builder.StartVector(4, len(children), 4)
        for child in children:
            builder.PrependUOffsetTRelative(child)
        vector = builder.EndVector()
        builder.StartObject(4)
        builder.PrependUOffsetTRelativeSlot(slot, vector, 0)
        return builder.EndObject()

    subgraph = table(0, [table(0, [])] * 3000)
    builder.Finish(table(2, [subgraph] * 3000), b"TFL3")
    with pytest.raises(InputError, match="more tables than it has room for"):
        survey(bytes(builder.Output()))


@pytest.mark.slow
def test_mutated_models_give_one_line_or_cases_that_load(converted, survey, tmp_path):
    rng, refused, written = random.Random(0), 0, set()
    # The converter lays out `outside` differently each time, so a seed would not fix what is done to it.
    originals = [(converted / f"{name}.tflite").read_bytes() for name in ("mixed", "quantized", "open")]
    originals.append(with_begin_at(1024).ljust(1024, b"\0") + struct.pack("<2i", 0, 4))
    words = [struct.pack("<i", value) for value in (0, 1, -1, 17, 1 << 30, -(1 << 31), (1 << 31) - 1)]
    for _ in range(600):
        data = bytearray(rng.choice(originals))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(8, len(data) - 4)
            new, at = (rng.choice(words), at & ~3) if rng.random() < 0.5 else (rng.randbytes(1), at)
            data[at : at + len(new)] = new
        try:
            written.update(one.case for one in survey(bytes(data)).found.values())
        except InputError as error:
            refused += 1
            assert "\n" not in str(error)
    assert 50 < refused < 550 and len(written) > 20
    ordered = sorted(written, key=lambda case: case.id)
    (tmp_path / "all.yaml").write_text(dump_cases(ordered))
    assert [c.fingerprint for c in read_cases(tmp_path / "all.yaml", "all")] == [c.fingerprint for c in ordered]

"""The C runner, compiled for the host, and the log that it prints."""

import re
import subprocess

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from boards_support import KERNEL, STRICT, C, build, exported, log_of, replay, unusual
from slicecheck.tools.boards.manifest import read_manifest
from sliceoracle.call import decoy
from sliceoracle.ops import OPS
from support import require_program

STRINGS = {"odd[string]": "skipped", "nul": "skipped"}
SLICES = ("box[float32]", "box[int8]", "box[int32]", "nibbles", "poison", "large", "wide")


@pytest.mark.parametrize("models", [False, True])
@pytest.mark.parametrize(("compiler", "language"), [("gcc", "-xc -std=c99"), ("g++", "-xc++ -std=c++11")])
def test_it_compiles_cleanly_and_needs_only_string_h(cases, tmp_path, models, compiler, language):
    out = exported(cases, tmp_path / "export", models=models, op="split")
    flags = [*language.split(), *STRICT, "-Wconversion", "-Wshadow", "-O2", "-fno-stack-protector", "-fno-pie"]
    command = [require_program(compiler, compiler), *flags, "-c", out / "slicecheck_runner.c", out / "image-1.c"]
    subprocess.run(command, check=True, cwd=tmp_path)
    needed = subprocess.check_output(["nm", "-uj", "slicecheck_runner.o"], cwd=tmp_path, text=True).split()
    assert {name for name in needed if not name.startswith("slicecheck_")} <= {"memcpy", "memset", "memcmp"}


@pytest.mark.parametrize("fault", ["", "spare-nibble", "silent-shapes", "like-interpreter"])
def test_a_right_kernel_passes(program, read, fault):
    results = read(log_of(program, fault))
    assert unusual(results) == STRINGS
    assert results["large"].shapes_checked == (fault != "silent-shapes")
    assert results["long-dispute"].side == ("interpreter" if fault == "like-interpreter" else "rules")


@pytest.mark.parametrize(
    ("fault", "outcome", "reason", "names"),
    [
        ("shifted", "wrong", "values", SLICES),
        ("last-bit", "wrong", "values", SLICES),
        ("needs-alignment", "wrong", "values", SLICES),
        ("overrun", "wrong", "out-of-bounds", SLICES),
        ("underrun", "wrong", "out-of-bounds", SLICES),
        ("scribbles", "wrong", "input-changed", SLICES),
        ("scribbles-index", "wrong", "input-changed", SLICES),
        ("huge", "wrong", "shape", SLICES),
        ("refuses", "refused", "", SLICES),
        ("unsupported", "skipped", "", SLICES),
        ("status", "error", "", SLICES),
        ("accepts", "accepted", "", ["past-end"]),
        ("third-answer", "wrong", "shape", ["lost-entry", "long-dispute"]),
    ],
)
def test_each_fault_is_named(program, read, fault, outcome, reason, names):
    results = read(log_of(program, fault))
    controlled = {"past-end": "inconclusive"} if names is SLICES and fault != "shifted" else {}  # it begins at 0
    assert unusual(results) == STRINGS | controlled | dict.fromkeys(names, outcome)
    assert {results[name].reason for name in names} == {reason}


def test_the_diagnosis_is_that_of_a_run(program, read):
    log = log_of(program, "shifted")
    results = read(log)
    assert "read input [0, 0], should have read [1, 2]" in results["box[float32]"].detail.text
    assert "read input [0, 0], should have read [1, 1]" in results["large"].detail.text
    assert "only the first 4,096 of 23,600 bytes" in results["large"].detail.text and len(log) < 60_000
    assert "at [58, 99]" in read(log_of(program, "last-bit"))["large"].detail.text
    assert read(log_of(program, "flat"))["box[int8]"].message == "output 0 has shape [10], not [2, 5]"
    assert read(log_of(program, "refuses"))["large"].message == "not today ?sc1?"


def test_an_unwritten_element_is_not_right_by_chance(program, read):
    results = read(log_of(program, "last-unwritten"))
    assert {results[name].outcome for name in SLICES} == {"wrong"}
    assert {results[name].reason for name in ("poison", "nibbles", "box[int8]")} == {"unwritten"}


def test_missing_operators_alignment_and_padding(cases, tmp_path, read):
    out = exported(cases, tmp_path / "export", match=["*/many", "*/row"])
    (kernel := tmp_path / "kernel.c").write_text(f"""
        #define slicecheck_strided_slice unused
        #define slicecheck_split right
        #define slicecheck_kernel other
        #include "{KERNEL}"
        #undef slicecheck_split
        #undef slicecheck_kernel
        const char *fault;
        const slicecheck_kernel_info slicecheck_kernel = {{SLICECHECK_VERSION, NULL, 256, 100}};
        int slicecheck_split(slicecheck_call *c, const slicecheck_split_params *p) {{
          uintptr_t bits = (uintptr_t)c->input.data | (uintptr_t)c->outputs[39].data | (uintptr_t)p->axis.data;
          return bits % 256 ? -1 : right(c, p);
        }}
    """)
    tight = read(log_of(build(out, tmp_path / "run", kernel)), export=out)
    assert tight["many"].outcome == "skipped" and "SLICECHECK_SPARE" in tight["many"].message
    roomy = read(log_of(build(out, tmp_path / "run", kernel, "-DSLICECHECK_SPARE=12000")), export=out)
    assert unusual(roomy) == {"row": "skipped"} and "does not define" in roomy["row"].message


def test_an_operator_that_the_header_lacks_is_skipped(cases, tmp_path, read, monkeypatch):
    monkeypatch.setattr(OPS["split"], "CODE", 105)  # REVERSE_V2
    out = exported(cases, tmp_path / "export", match=["*/many", "*/row"])
    results = read(log_of(build(out, tmp_path / "run", C / "faulty.c")), export=out)
    assert unusual(results) == {"many": "skipped"} and "no function" in results["many"].message


def test_a_damaged_table_blames_no_kernel(cases, tmp_path, read):
    out = exported(cases, tmp_path / "export", match=["*/poison", "*/row"])
    source = (out / "image-1.c").read_text()
    (out / "image-1.c").write_text(source.replace("0xa50201", "0xa50301"))
    assert unusual(read(log_of(build(out, tmp_path / "run", C / "faulty.c")), export=out)) == {"poison": "not_run"}


@pytest.mark.parametrize("stale", [False, True])
@pytest.mark.slow
def test_models_reach_a_real_interpreter_with_their_decoys(cases, tmp_path, read, stale):
    out = exported(cases, tmp_path / "export", models=True, dtype="float32,int8", klass="valid,invalid")
    run = build(out, tmp_path / "run", C / "replay.c", "-fsanitize=address,undefined")
    replay(run, tmp_path / "log", lambda model, inputs, decoy: interpret(model, decoy if stale and decoy else inputs))
    results = read((tmp_path / "log").read_bytes(), export=out)
    decoyed = [item.entry.case.name for item in read_manifest(out).items if decoy(item.entry.case.call())]
    assert decoyed and unusual(results) == dict.fromkeys(decoyed if stale else (), "wrong")
    assert not results["row"].shapes_checked


def interpret(model, inputs):
    try:
        model = Interpreter(model_content=model, experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
        model.allocate_tensors()
        for data, tensor in zip(inputs, model.get_input_details(), strict=True):
            model.set_tensor(tensor["index"], np.frombuffer(data, tensor["dtype"]).reshape(tensor["shape"]))
        model.invoke()
    except RuntimeError:
        return None
    return [model.get_tensor(y["index"]).tobytes() for y in model.get_output_details()]


@pytest.mark.parametrize(
    ("fault", "outcome", "said"),
    [
        ("", "pass", "size"),
        ("no-float", "inconclusive", "its control, the legal call .* is refused: no float32 kernel"),
        ("spoilt-by-refusal", "wrong", "after this call, the legal call .* is wrong"),
        ("wrong-on-first-control", "wrong", "before this call, the legal call .* is wrong"),
    ],
)
def test_a_refusal_is_held_to_its_control(program, read, fault, outcome, said):
    results = read(log_of(program, fault))
    assert results["past-end"].outcome == outcome and re.search(said, results["past-end"].message)
    assert results["uneven"].outcome == "pass" and not any(id.startswith("control/") for id in results)
    assert bool(results["past-end"].after) == (outcome == "wrong")


def test_a_kernel_that_keeps_its_first_indices_fails_on_one_case(cases, tmp_path, read):
    out = exported(cases, tmp_path / "export", match="*/naïve")
    program = build(out, tmp_path / "run", C / "faulty.c")
    found = [read(log_of(program, fault), export=out)["naïve"].outcome for fault in ("", "keeps-indices")]
    assert found == ["pass", "wrong"]

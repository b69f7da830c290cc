"""The C runner, compiled for the host, and the log that it prints."""

import random
import re
import subprocess
import zlib

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from hypothesis import given
from hypothesis import strategies as st

from boards_support import CASES, KERNEL, STRICT, C, build, exported, judged, log_of, unusual
from slicecheck.results.judge import judge
from slicecheck.support.errors import InputError
from slicecheck.tools.boards.images import Budget
from slicecheck.tools.boards.import_ import import_run, resume_hints
from slicecheck.tools.boards.log import read_log
from slicecheck.tools.boards.manifest import read_manifest
from slicecheck.tools.boards.text import decoded
from sliceoracle.call import decoy
from sliceoracle.ops import OPS
from support import make_corpus, require_program

STRINGS = {"odd[string]": "skipped", "nul": "skipped"}
SLICES = ("box[float32]", "box[int8]", "box[int32]", "nibbles", "poison", "large", "wide")


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return make_corpus(tmp_path_factory.mktemp("cases"), CASES)


@pytest.fixture(scope="module")
def folder(cases, tmp_path_factory):
    return exported(cases, tmp_path_factory.mktemp("export"))


@pytest.fixture(scope="module")
def program(folder, tmp_path_factory):
    checks = ("-O2", "-fsanitize=address,undefined", "-fno-sanitize-recover")
    return build(folder, tmp_path_factory.mktemp("build") / "run", C / "faulty.c", *checks)


@pytest.fixture
def read(folder, tmp_path):
    def read(*logs, export=folder, **options):
        paths = [tmp_path / f"{i}.log" for i in range(len(logs))]
        for path, log in zip(paths, logs, strict=True):
            path.write_bytes(log)
        return judged(export, *paths, **options)

    return read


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
    assert unusual(results) == STRINGS | dict.fromkeys(names, outcome)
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
def test_models_reach_a_real_interpreter_with_their_decoys(cases, tmp_path, read, stale):
    out = exported(cases, tmp_path / "export", models=True, dtype="float32,int8", klass="valid,invalid")
    run = build(out, tmp_path / "run", C / "replay.c", "-fsanitize=address,undefined")
    with (
        (tmp_path / "log").open("wb") as log,
        subprocess.Popen([run], stdin=subprocess.PIPE, stdout=log, stderr=subprocess.PIPE) as target,
    ):
        for line in target.stderr:
            count, *words = line.decode().rstrip("\n").split(" ")
            model, *buffers = map(bytes.fromhex, words)
            target.stdin.write(interpret(model, buffers[-int(count) :] if stale else buffers[: int(count)]))
            target.stdin.flush()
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
        return b"\1"
    return b"\0" + b"".join(model.get_tensor(y["index"]).tobytes() for y in model.get_output_details())


def test_a_crash_and_the_resumed_run(folder, program, read, tmp_path):
    log = log_of(program, "traps")
    first = read(log + b"HardFault @08001234\n")
    names = list(first)
    at = names.index("box[int8]")
    assert unusual(first) == {"box[int8]": "crash"} | dict.fromkeys(names[at + 1 :], "not_run") | STRINGS
    assert first["box[int8]"].log == "HardFault @08001234\n"
    manifest = read_manifest(folder)
    (hint,) = resume_hints(manifest, import_run(manifest, [tmp_path / "0.log"], "target", "either"))
    assert f"image 1 from case {at + 2}," in hint
    rest = log_of(program, "traps", at + 2)
    for logs in ([log, rest], [rest, log], [log + rest], [log, log_of(program)], [log + log_of(program)]):
        assert unusual(read(*logs)) == {"box[int8]": "crash"} | STRINGS


@pytest.mark.parametrize(
    "capture",
    [
        lambda log: b"\xff\xfe\x80\x81 boot v1.2 @ 64 MHz\r\n\0" + log.replace(b"\n", b"\r\n"),
        lambda log: log.replace(b"\n", b"\r"),
        lambda log: log.replace(b"\n", b""),
        lambda log: log.replace(b"@sc1", b"\x1b[0;32m[12:00:01.337] I (42) app: @sc1").replace(b"\n", b"\x1b[0m\n"),
        lambda log: log.decode().encode("utf-16"),
        lambda log: b"".join(line * 2 for line in log.splitlines(True)),
        lambda log: log.replace(b"\n", b"\nsensor: 21.5 C\n"),
    ],
)
def test_capture_tools_do_no_harm(program, read, capture):
    log = log_of(program, "last-bit")
    assert unusual(read(capture(log))) == unusual(read(log))


def test_boards_can_share_a_log(cases, tmp_path, read):
    out = exported(cases, tmp_path / "export", budget=Budget(flash=26 << 10), klass="valid")
    logs = [log_of(build(out, tmp_path / "run", C / "faulty.c", image=i), "traps").splitlines(True) for i in (1, 2)]
    apart = unusual(read(*map(b"".join, logs), export=out))
    assert apart["box[int8]"] == "crash" and apart["large"] == "skipped"
    turns = [iter(log) for log in logs]
    order = [turn for turn, log in zip(turns, logs, strict=True) for _ in log]
    random.Random(1).shuffle(order)
    assert unusual(read(b"".join(map(next, order)), export=out)) == apart


def test_foreign_logs_are_refused(cases, program, read, tmp_path):
    with pytest.raises(InputError, match="from another export"):
        read(log_of(program), export=exported(cases, tmp_path / "other", op="slice"))
    with pytest.raises(InputError, match="no intact line"):
        read(b"login: ")
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(257 << 20)
    with pytest.raises(InputError, match="limit of 256 MB"):
        judged(tmp_path / "other", tmp_path / "huge")


def outcomes(manifest, log):
    found = {}
    for number, reply in read_log(decoded(log), "log", manifest, set()):
        found.setdefault(number, set()).add(judge(manifest.items[number - 1].entry.golden, reply).outcome)
    return found


def damage(log, rng):
    """Harms a few lines, but not the last: a log that loses its end does look like a crash."""
    *lines, last = log.splitlines(True)
    for _ in range(rng.randint(1, 6)):
        i, j = rng.randrange(len(lines)), rng.randrange(len(lines))
        line, at = lines[i], rng.randrange(len(lines[i]) + 1)
        lines[i] = rng.choice(
            [
                b"",
                line[:at],
                line[:at] + line[at + 1 :],
                line[:at] + rng.randbytes(1) + line[at + 1 :],
                line[:at] + b"%d" % rng.randrange(10) + line[at + 1 :],
                line[:at] + b"irq 7\n" + line[at:],
                line[:at] + lines[j] + line[at:],
                line + lines[j],
            ]
        )
    return b"".join([*lines, last])


@pytest.mark.parametrize("fault", ["", "last-bit", "needs-alignment", "flat", "accepts", "like-interpreter"])
def test_damage_never_changes_a_verdict(folder, program, fault):
    manifest, log, rng = read_manifest(folder), log_of(program, fault), random.Random(fault)
    truth, lost = outcomes(manifest, log), 0
    for _ in range(60):
        for number, found in outcomes(manifest, damage(log, rng)).items():
            assert found - {"not_run"} in (truth[number], set())
            lost += found == {"not_run"}
    assert lost > 30


def test_a_log_cut_anywhere_blames_at_most_the_case_that_it_stops_in(folder, program):
    manifest, log = read_manifest(folder), log_of(program)
    for end in range(log.index(b"\n"), 500):
        *before, last = [found for _, found in sorted(outcomes(manifest, log[:end]).items())] or [None]
        assert all(found == {"pass"} for found in before)
        if re.search(rb"(begin|ran 0 [^@]*) ?@\w{8}\n?\Z", log[:end]):
            assert last == {"crash"}
        elif re.search(rb"@sc1[^@]* ran [^@]*\Z", log[:end]):
            assert last == {"not_run"}


NUMBERS = st.sampled_from([0, 1, 2, -1, 5, 32, 2**31 - 1, 9_999_999_999]).map(str)
FIELDS = st.one_of(
    st.just(("begin",)),
    st.tuples(st.sampled_from(["start", "done"]), NUMBERS),
    st.lists(NUMBERS | st.just("-"), min_size=2, max_size=5).map(lambda numbers: ("shape", *numbers)),
    st.tuples(st.just("data"), NUMBERS, NUMBERS, st.sampled_from(["00", "ff" * 32])),
    st.tuples(st.just("ran"), st.sampled_from("01"), st.sampled_from(["ok", "bad-shape", "new"]), *[NUMBERS] * 4),
)


@given(st.lists(st.tuples(st.sampled_from([1, 1, 1, 0, 999]), FIELDS), min_size=1))
def test_nonsense_with_right_checksums_is_no_pass(folder, lines):
    manifest = read_manifest(folder)
    bodies = [f"@sc1 {manifest.id} {number} {' '.join(fields)}".encode() for number, fields in [(1, ["begin"]), *lines]]
    found = outcomes(manifest, b"".join(b"%s @%08x\n" % (body, zlib.crc32(body)) for body in bodies))
    assert "pass" not in found.get(1, ())

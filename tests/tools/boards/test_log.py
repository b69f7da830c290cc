"""Serial logs as they really arrive: cut, damaged, resumed and shared."""

import random
import re
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boards_support import C, build, exported, judged, log_of, unusual
from slicecheck.results.judge import judge
from slicecheck.results.verdict import verdict
from slicecheck.support.errors import InputError
from slicecheck.tools.boards.images import Capacity
from slicecheck.tools.boards.import_ import import_run
from slicecheck.tools.boards.log import read_log
from slicecheck.tools.boards.manifest import read_manifest
from slicecheck.tools.boards.text import decoded

STRINGS = {"odd[string]": "skipped", "nul": "skipped"}


def test_a_crash_and_the_resumed_run(folder, program, read, tmp_path):
    log = log_of(program, "traps")
    first = read(log + b"HardFault @08001234\n")
    names = list(first)
    at = names.index("box[int8]")
    assert unusual(first) == {"box[int8]": "crash"} | dict.fromkeys(names[at + 1 :], "not_run") | STRINGS
    assert first["box[int8]"].log == "HardFault @08001234\n"
    manifest = read_manifest(folder)
    (hint,) = import_run(manifest, [tmp_path / "0.log"], "target", "either").hints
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
    out = exported(cases, tmp_path / "export", capacity=Capacity(flash=26 << 10), klass="valid")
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
@pytest.mark.slow
def test_damage_never_changes_a_verdict(folder, program, fault):
    manifest, log, rng = read_manifest(folder), log_of(program, fault), random.Random(fault)
    truth, lost = outcomes(manifest, log), 0
    for _ in range(60):
        for number, found in outcomes(manifest, damage(log, rng)).items():
            assert found - {"not_run"} <= truth[number]
            assert "not_run" in found or found == truth[number]
            lost += "not_run" in found
    assert lost > 30


def test_a_log_cut_anywhere_blames_at_most_the_case_that_it_stops_in(folder, program):
    manifest, log = read_manifest(folder), log_of(program)
    for end in range(log.index(b"\n"), 500):
        *before, last = [found for _, found in sorted(outcomes(manifest, log[:end]).items())] or [None]
        assert all(found == {"pass"} for found in before)
        if re.search(rb"(begin|ran 0 [^@]*) ?@\w{8}\n?\Z", log[:end]):
            assert last - {"pass"} == {"crash"}
        elif re.search(rb"@sc1[^@]* ran [^@]*\Z", log[:end]):
            assert last - {"pass"} == {"not_run"}


NUMBERS = st.sampled_from([0, 1, 2, -1, 5, 32, 2**31 - 1, 9_999_999_999]).map(str)
FIELDS = st.one_of(
    st.just(("begin",)),
    st.tuples(st.sampled_from(["start", "done"]), NUMBERS),
    st.lists(NUMBERS | st.just("-"), min_size=2, max_size=5).map(lambda numbers: ("shape", *numbers)),
    st.tuples(st.just("data"), NUMBERS, NUMBERS, st.sampled_from(["00", "ff" * 32])),
    st.tuples(st.just("ran"), st.sampled_from("01"), st.sampled_from(["ok", "bad-shape", "new"]), *[NUMBERS] * 4),
)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from([1, 1, 1, 0, 999]), FIELDS), min_size=1))
def test_nonsense_with_right_checksums_is_no_pass(folder, lines):
    manifest = read_manifest(folder)
    bodies = [f"@sc1 {manifest.id} {number} {' '.join(fields)}".encode() for number, fields in [(1, ["begin"]), *lines]]
    found = outcomes(manifest, b"".join(map(signed, bodies)))
    assert "pass" not in found.get(1, ())


def signed(body):
    return b"%s @%08x\n" % (body, zlib.crc32(body))


@pytest.fixture(scope="module")
def few(cases, tmp_path_factory):
    """A short export, and its program. The kernel's faults strike its second case."""
    out = exported(cases, tmp_path_factory.mktemp("few"), match=["*/box*", "*/past-end", "*/lost-entry"])
    return out, build(out, tmp_path_factory.mktemp("build") / "run", C / "faulty.c")


@pytest.fixture
def lines_of(few):
    """As release 0.1 printed them, which is the harder case: a `begin` line does not say where its boot started."""

    def lines_of(fault="", first=0):
        log = re.sub(rb"(@sc1 \w+ \d+ begin) .*\n", lambda found: signed(found[1]), log_of(few[1], fault, first))
        return log.splitlines(True)

    return lines_of


@pytest.fixture
def status(few, tmp_path):
    """The exit status of an import of these logs, each a list of lines."""
    manifest = read_manifest(few[0])

    def status(*logs):
        paths = [tmp_path / f"{i}.log" for i in range(len(logs))]
        for path, lines in zip(paths, logs, strict=True):
            path.write_bytes(b"".join(lines))
        try:
            return verdict(import_run(manifest, paths, "target", "either").run).status
        except InputError:
            return 2

    return status


def slips(lines):
    """The log with one line lost, cut, repeated or late. The last stays, since a log that stops is a crash."""
    for i, line in enumerate(lines[:-1]):
        before, after = lines[:i], lines[i + 1 :]
        yield [*before, *after]
        yield [*before, line[:25], *after]
        yield [*before, line, line, *after]
        yield [*before, after[0], line, *after[1:]]
        yield [*before, line, *after[:4], line, *after[4:]]


def test_a_crash_shows_without_the_start_line_after_it(few, lines_of, status, tmp_path):
    crash, again = lines_of("traps"), lines_of()
    assert status(crash + again) == 1
    assert status(crash + again[1:]) == status(crash + again[1:], again) == 3
    assert status(crash[:-1] + again[1:], again) == 3  # the `begin` of the case never left the UART either
    (hint,) = import_run(read_manifest(few[0]), [tmp_path / "0.log"], "target", "either").hints
    assert "may hide a failure" in hint


def test_a_resumed_run_says_so_in_every_case(few, status):
    crash, rest = (log_of(few[1], "traps", first).splitlines(True) for first in (0, 3))
    assert status(crash + rest[1:], log_of(few[1]).splitlines(True)) == 1


@pytest.mark.parametrize("story", ["restart", "resume", "restart in case 1", "wrong", "refused", "accepted"])
@pytest.mark.slow
def test_no_slip_hides_a_failure_that_does_not_happen_again(lines_of, status, story):
    right = lines_of()
    lines = {
        "restart": lambda: lines_of("traps") + right,
        "resume": lambda: lines_of("traps") + lines_of("", 3),
        "restart in case 1": lambda: right[:2] + right,
        "wrong": lambda: lines_of("wrong-on-int8") + right,
        "refused": lambda: lines_of("refuses-on-int8") + right,
        "accepted": lambda: lines_of("accepts") + right,
    }[story]()
    assert status(lines) == 1
    assert 0 not in {status(slipped) for slipped in slips(lines)}


@pytest.mark.slow
def test_no_slip_blames_a_right_kernel(lines_of, status):
    right = lines_of("like-interpreter")
    assert {status(slipped) for lines in (right, right * 2) for slipped in slips(lines)} == {0, 3}


def test_another_log_fills_a_gap_but_does_not_clear_a_suspect(lines_of, status):
    right, wrong = lines_of(), lines_of("wrong-on-int8")
    for lost in range(len(right)):
        assert status(right[:lost] + right[lost + 1 :], right) == 0
    assert status([line for line in wrong if b" data " not in line], right) == 3
    assert status([line for line in wrong if b" 2 ran " not in line], right) == 3


def mixed(rng, *logs):
    turns = [turn for turn, log in zip(map(iter, logs), logs, strict=True) for _ in log]
    rng.shuffle(turns)
    return list(map(next, turns))


def test_two_boards_with_one_image_are_judged_rightly_or_refused(lines_of, status):
    rng, right = random.Random(0), lines_of("like-interpreter")
    for other, allowed in ((right, {0}), (lines_of("wrong-on-int8"), {1}), (lines_of("traps"), {1, 2})):
        assert {status(mixed(rng, right, other)) for _ in range(40)} <= allowed
    in_step = [line for pair in zip(lines_of("traps"), right, strict=False) for line in pair]
    assert status(in_step + right[len(in_step) // 2 :]) == 2


def test_a_log_in_two_files_blames_no_kernel_and_hides_no_crash(program, read):
    lines = log_of(program).splitlines(True)
    for cut in range(2, 12):
        pieces = b"".join(lines[:cut]), b"".join(lines[cut:])
        assert not any(result.failed for result in read(*pieces).values())
    crashed = log_of(program, "traps")
    late = b"".join(lines[len(crashed.splitlines()) :])  # of another board
    assert read(crashed, late, log_of(program))["box[int8]"].outcome == "not_run"

"""What `slicecheck new cortex-m` writes, under qemu."""

import json
import re
import subprocess

import pytest

from boards_support import STRICT, C, exported, judged, unusual
from slicecheck.session import settings
from slicecheck.tools import scaffolding
from slicecheck.tools.boards.images import RUNNER_FLASH, RUNNER_RAM, Capacity, deal
from support import require_program, results


@pytest.fixture
def board(tmp_path):
    """Builds and runs the images of the folder `export`, and returns their logs."""
    for program, package in (("arm-none-eabi-gcc", "gcc-arm-none-eabi"), ("qemu-system-arm",) * 2, ("make",) * 2):
        require_program(program, package)
    scaffolding.write("cortex-m", tmp_path)

    def run(*variables):
        command = ["make", "-s", "-j2", *variables]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return sorted((tmp_path / "build").glob("*.log"))

    return run


def faulty(name, more=""):
    return f"KERNEL={C / 'faulty.c'}", f"""DEFINES=-DFAULT='"{name}"' {more}"""


@pytest.mark.slow
def test_the_micro_profile_fits_the_example_board_and_a_sample_passes(board, tmp_path):
    capacity = Capacity(1 << 20, 320 << 10)
    places, _ = deal(settings.selection(profile="micro").load().entries, capacity, models=False)
    assert len(places) > 3000 and not any(place.left_out for place in places)
    out = exported(None, tmp_path / "export", capacity=capacity, profile="micro", shard="1/6")
    logs = board("FLASH=1M", "RAM=320K")
    found = judged(out, *logs).values()
    assert len(logs) > 1 and len(found) > 500 and {result.outcome for result in found} == {"pass"}


def test_a_broken_kernel(board, cli, small, tmp_path):
    exported(small, tmp_path / "export")
    done = cli("import", "export", *board(*faulty("shifted")), "--out", "out")
    assert done.returncode == 1 and "should have read [1, 2]" in done.stdout
    wrong = {id for id, result in results(tmp_path / "out").items() if result["outcome"] == "wrong"}
    assert wrong == {f"small/box[{dtype}]" for dtype in ("float32", "int8", "int32")}


@pytest.mark.parametrize(
    ("fault", "outcome", "said"),
    [
        ("traps", "crash", "HardFault at pc 0x0000"),
        ("overflows-stack", "crash", "HardFault"),
        ("hangs", "crash", "watchdog"),
        ("runaway", "wrong", "far outside"),
    ],
)
@pytest.mark.slow
def test_the_run_resumes_after_a_fault(board, small, tmp_path, fault, outcome, said):
    out = exported(small, tmp_path / "export")
    found = judged(out, *board(*faulty(fault, "-DTIMEOUT_MS=300" if fault == "hangs" else "")))
    assert unusual(found) == {"box[int8]": outcome}
    assert said in found["box[int8]"].log + found["box[int8]"].message


def test_a_hard_fault_with_no_reset_is_resumed_by_hand(board, cli, small, tmp_path):
    out = exported(small, tmp_path / "export")
    text = board(*faulty("traps"))[0].read_text()
    (first := tmp_path / "first.log").write_text(text[: text.index("HardFault")])
    done = cli("import", out, first, "--out", "out")
    assert done.returncode == 1 and results(tmp_path / "out")["small/box[int32]"]["outcome"] == "not_run"
    number = re.search(r"run image 1 from case (\d+)", done.stdout)[1]
    assert unusual(judged(out, first, *board(*faulty("traps", f"-DFIRST={number}")))) == {"box[int8]": "crash"}


def test_images_link_and_run_in_exactly_their_budget(board, small, tmp_path):
    out = exported(small, tmp_path / "export", capacity=Capacity(25 << 10, 8500))
    images = json.loads((out / "manifest.json").read_text())["images"]
    assert len(images) > 1 and all(image["flash"] <= 25 << 10 and image["ram"] <= 8500 for image in images)
    assert not unusual(judged(out, *board("FLASH=25K", "RAM=8500", "CPU=cortex-m0", "CFLAGS=-O0")))
    with pytest.raises(AssertionError, match="overflowed"):
        board("FLASH=6K")


@pytest.mark.parametrize("models", [False, True])
@pytest.mark.usefixtures("board")
def test_the_stated_sizes_bound_the_worst_build(small, tmp_path, models):
    out = exported(small, tmp_path / "export", capacity=Capacity(None, None, 0, 0), models=models)
    flags = [*STRICT, "-mcpu=cortex-m0", "-mthumb", "-O0", "-fstack-usage", "-c"]
    subprocess.run(["arm-none-eabi-gcc", *flags, "slicecheck_runner.c", "image-1.c"], cwd=out, check=True)
    table = subprocess.check_output(["arm-none-eabi-size", "-t", *out.glob("*.o")], text=True)
    text, data, bss = map(int, table.splitlines()[-1].split()[:3])
    # No function recurses, so all the frames together bound the stack.
    stack = sum(int(line.split("\t")[1]) for line in (out / "slicecheck_runner.su").read_text().splitlines())
    (image,) = json.loads((out / "manifest.json").read_text())["images"]
    assert 0 <= image["flash"] - (text + data) < RUNNER_FLASH // 2
    assert 0 <= image["ram"] - (data + bss + stack) < RUNNER_RAM // 2

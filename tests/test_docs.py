"""Follows each page literally, in an empty folder.

A block fenced as `sh` is run, and one with a `title` is first written to that file. `console` blocks are not run.
A `text` block right after one that is run holds lines that it must print.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from slicecheck.corpus.case import FEATURES
from support import ROOT, require_module, require_program

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
NEEDS = {
    "c-kernels.md": [("cc", "gcc")],
    "debugging.md": [("cc", "gcc")],
    "shrink.md": [("cc", "gcc")],
    "start.md": [("cc", "gcc")],
    "gpu-and-delegates.md": [("chromium", "chromium, libvulkan1 and libegl1")],
    "export.md": [("arm-none-eabi-gcc", "gcc-arm-none-eabi"), ("qemu-system-arm", "qemu-system-arm")],
}


def shell(script, folder, **variables):
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("PYTEST_", "MAKE"))}
    environment |= {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{script}\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}"
    return done.stdout


def follow(page, folder):
    text, printed, end = page.read_text(encoding="utf-8"), "", 0
    for block in BLOCK.finditer(text):
        language, title, body = block.groups()
        if title:
            (folder / title).parent.mkdir(exist_ok=True)
            (folder / title).write_text(body, encoding="utf-8")
        elif language == "sh":
            printed, end = shell(body, folder), block.end()
        elif language == "text" and end and not text[end : block.start()].strip():
            assert [line for line in body.splitlines() if line.strip() != "..." and line not in printed] == [], printed


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if "```sh" in p.read_text(encoding="utf-8")], ids=lambda p: p.name)
def test_the_examples_work(page, tmp_path):
    for program, package in NEEDS.get(page.name, []):
        require_program(program, package)
    if page.name == "shaders.md":
        require_module("moderngl", 'pip install ".[gles]"')
    follow(page, tmp_path)


@pytest.mark.parametrize("service", ["github.yml", "gitlab.yml"])
@pytest.mark.slow
def test_the_ci_examples_commands_work(service, tmp_path, write, small):
    (body,) = (body for _, title, body in BLOCK.findall((ROOT / "docs/ci.md").read_text()) if title == service)
    assert yaml.safe_load(body)
    run, report = re.findall(r"(?:run:|-) (slicecheck .*)", body)
    write("kernel.py", "from slicecheck.adapters.reference import run")
    write("known.yaml", "known: []")
    for shard in "12":
        command = f"{run.replace('${{ matrix.shard }}', shard)} --cases '{small}'"
        shell(command, tmp_path, CI_NODE_INDEX=shard, CI_NODE_TOTAL="2")
    shell(report, tmp_path)
    assert "conforms" in (tmp_path / "report/summary.md").read_text()
    assert (tmp_path / "report/junit.xml").exists()


@pytest.mark.parametrize("page", [*PAGES, ROOT / "reports/README.md"], ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)\s]+)\)", BLOCK.sub("", page.read_text(encoding="utf-8"))):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], target


def test_every_page_and_feature_is_listed():
    readme = (ROOT / "README.md").read_text()
    running = (ROOT / "docs/running.md").read_text() + (ROOT / "docs/contexts.md").read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
    assert [name for name in FEATURES if f"`{name}`" not in running and not name.startswith("breaks-")] == []

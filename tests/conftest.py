import os
import subprocess
import sys
import textwrap

import pytest
from hypothesis import HealthCheck, settings

from launch import forked

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as `slicecheck` sets it before it imports NumPy
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """The tests' case files stay out of the user's cache."""
    os.environ["SLICECHECK_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def cli(tmp_path):
    """Runs `slicecheck ...` in a new process, in the test's own folder. Experiments take time, so ask for them."""

    def run(*args, env=None, cwd=tmp_path, experiments=False):
        words = list(map(str, args))
        if words[:1] == ["run"] and not experiments:
            words.insert(1, "--no-experiments")
        if env is None and words[:1] != ["debug"]:  # those two need an interpreter that has only just started
            return forked(words, cwd, timeout=600)
        return subprocess.run(
            [sys.executable, "-m", "slicecheck", *words],
            cwd=cwd,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=600,
        )

    return run


@pytest.fixture
def write(tmp_path):
    """Writes dedented text to a file in the test's own folder."""

    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """A folder with a few dozen cases of every operator and class, and their goldens."""
    from support import SMALL, make_corpus

    return make_corpus(tmp_path_factory.mktemp("small"), SMALL)


@pytest.fixture(scope="session")
def many(tmp_path_factory):
    """Enough cases for a fault that shows on every 50th call."""
    from support import MANY, make_corpus

    return make_corpus(tmp_path_factory.mktemp("many"), MANY, "many")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "cli" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI nothing may skip, for whatever reason."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report

import contextlib
import subprocess
import sys
from pathlib import Path

import pytest

from slicecheck.tools.extract.inputs import Inputs
from slicecheck.tools.extract.survey import Survey
from slicecheck.tools.extract.trial import TrialReport, Trials
from support import require_module


class NoTrials:
    def run(self, question):
        return TrialReport({}, "this test starts no interpreter")


@pytest.fixture(scope="session")
def converted(tmp_path_factory):
    require_module("tensorflow", 'pip install ".[tensorflow]"')
    folder = tmp_path_factory.mktemp("converted")
    script = Path(__file__).with_name("convert_models.py")
    done = subprocess.run([sys.executable, script, folder], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="module")
def trials():
    with contextlib.closing(Trials()) as trials:
        yield trials


@pytest.fixture
def survey(tmp_path):
    """Surveys a file, or its content. Without `trials`, it goes by what the file says."""

    def survey(model, trials=None, **inputs):
        if isinstance(model, bytes):
            (tmp_path / "m.tflite").write_bytes(model)
            model = tmp_path / "m.tflite"
        found = Survey(Inputs(**inputs), trials or NoTrials())
        found.add_file(model, "m.tflite")
        return found

    return survey

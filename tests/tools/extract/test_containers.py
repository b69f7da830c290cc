"""Models inside .task and .litertlm files."""

import io
import random
import struct
import zipfile

import flatbuffers
import numpy as np
import pytest

from slicecheck.support.errors import InputError
from sliceoracle.call import Call
from sliceoracle.ops import Slice, Split

X = np.zeros((4, 6), np.float32)
BOX, HALVES = Call(X, Slice((1, 2), (2, 3))).tflite(), Call(X, Split(1, 2), "runtime").tflite()


def zipped(members, compression=zipfile.ZIP_STORED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return file.getvalue()


def bundled(*contents, version=1):
    """As LiteRT-LM's builder lays it out, but for the size of a block."""
    builder, sections = flatbuffers.Builder(), []
    for i, content in enumerate(contents, 1):
        builder.StartObject(4)
        builder.PrependUint64Slot(1, 1024 * i, 0)
        builder.PrependUint64Slot(2, 1024 * i + len(content), 0)
        sections.append(builder.EndObject())
    builder.StartVector(4, len(sections), 4)
    for section in reversed(sections):
        builder.PrependUOffsetTRelative(section)
    child = builder.EndVector()
    for slot in (0, 1):
        builder.StartObject(2)
        builder.PrependUOffsetTRelativeSlot(slot, child, 0)
        child = builder.EndObject()
    builder.Finish(child)
    header = b"LITERTLM" + struct.pack("<4IQ", version, 0, 0, 0, 32 + len(builder.Output())) + builder.Output()
    return b"".join(part.ljust(1024, b"\0") for part in (header, *contents))


TASK = b"\0\0" + zipped({"a.tflite": BOX, "labels.txt": "cat", "inner.task": zipped({"TF_LITE_B\n": HALVES}, 8)})
BUNDLE = bundled(BOX, b"a tokenizer", HALVES)


@pytest.mark.parametrize(
    ("content", "members"),
    [(TASK, ["/a.tflite", "/inner.task/TF_LITE_B?"]), (BUNDLE, ["/section 0", "/section 2"])],
    ids=["task", "litertlm"],
)
def test_each_model_is_read_and_run(survey, trials, content, members):
    found = survey(content, trials)
    assert [one.case.params for one in found.found.values()] == [Slice((1, 2), (2, 3)), Split(1, 2)]
    places = [place.split(",")[0] for one in found.found.values() for place in one.places]
    assert places == [f"m.tflite{member}" for member in members]


def test_a_model_that_ends_in_a_zip_is_a_model(survey):
    assert len(survey(BOX + zipped({"labels.txt": "cat"})).found) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"labels.txt": "cat"}), "nor a .task or .litertlm file that holds one"),
        (zipped({"a.tflite": BOX[:200]}), "m.tflite/a.tflite: the model is truncated or damaged"),
        (TASK[:-40], "the file is truncated or damaged"),
        (BUNDLE[:3100], "the file is truncated or damaged"),
        (bundled(BOX, version=2), "a LiteRT-LM bundle of version 2"),
    ],
    ids=["no-model", "cut-model", "cut-task", "cut-litertlm", "newer-litertlm"],
)
def test_a_bad_one_is_named(survey, content, message):
    with pytest.raises(InputError, match=message):
        survey(content)


def test_a_zip_cannot_fill_the_disk(survey):
    with pytest.raises(InputError, match="unpacks to more than 20 times its size"):
        survey(zipped({"a.tflite": BOX + bytes(70 << 20)}, zipfile.ZIP_DEFLATED))


@pytest.mark.parametrize("content", [TASK, BUNDLE], ids=["task", "litertlm"])
def test_mutated_ones_give_cases_or_one_line(survey, content):
    rng, refused = random.Random(0), 0
    for _ in range(150):
        data = bytearray(content)
        data[rng.choice((rng.randrange(200), -rng.randrange(200)))] = rng.randrange(256)
        try:
            survey(bytes(data))
        except InputError as error:
            refused += 1
            assert "\n" not in str(error)
    assert 10 < refused < 140

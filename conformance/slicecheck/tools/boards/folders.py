"""The `npy` and `tflite` formats: one folder of files for each case."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from slicecheck.corpus.entries import CorpusEntry
from slicecheck.corpus.goldens import expected_arrays
from slicecheck.tools.boards.manifest import Destination, folder_of
from slicecheck.tools.boards.npy import to_npy
from sliceoracle.call import Call, lower
from sliceoracle.circle import write_circle
from sliceoracle.classes import CaseClass
from sliceoracle.dtypes import to_bytes
from sliceoracle.errors import Unsupported
from sliceoracle.model import write_model


def write_folders(entries: Iterable[CorpusEntry], out: Path, kind: str, circle: bool) -> list[Destination]:
    places = []
    for number, entry in enumerate(entries, 1):
        call, folder = entry.case.call(), folder_of(number, entry.case)
        try:
            files = _files(entry, call, kind, circle)
        except Unsupported as error:
            places.append(Destination(left_out=str(error)))
            continue
        (out / folder).mkdir(parents=True)
        for name, data in (pair for group in files.values() for pair in group.items()):
            (out / folder / name).write_bytes(data)
        names = {role: list(group) for role, group in files.items()}
        places.append(Destination(output_shapes=tuple(call.output_shapes), folder=folder, files=names))
    return places


def _files(entry: CorpusEntry, call: Call, kind: str, circle: bool) -> dict[str, dict[str, bytes]]:
    """By role, then by name."""
    case, golden = entry
    graph = lower(call) if kind == "tflite" else None
    tensors = {"input": graph.invocations[-1].inputs if graph else [call.input]}
    if graph and len(graph.invocations) > 1:
        tensors["decoy"] = graph.invocations[0].inputs
    sides = {"rules": golden.rules, "interpreter": golden.interpreter}
    for role, side in (sides if golden.klass == CaseClass.DISPUTED else {"expected": golden.interpreter}).items():
        if arrays := expected_arrays(case, side, call.input):
            tensors[role] = arrays
    suffix, encode = ("npy", to_npy) if kind == "npy" else ("bin", to_bytes)
    files = {role: {f"{role}{i}.{suffix}": encode(y) for i, y in enumerate(group)} for role, group in tensors.items()}
    if graph:
        files["model"] = {"model.circle": write_circle(graph)} if circle else {"model.tflite": write_model(graph)}
    return files

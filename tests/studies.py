"""Runs a kernel and its experiments in this process."""

import functools
import zlib

from slicecheck.adapters.host import answer
from slicecheck.adapters.reference import run as right
from slicecheck.corpus.filters import Filter
from slicecheck.corpus.selection import Selection
from slicecheck.diagnosis.experiments import investigate
from slicecheck.diagnosis.gaps import find_gaps
from slicecheck.diagnosis.grouping import find_causes
from slicecheck.results.controls import with_controls
from slicecheck.results.result import result_of
from slicecheck.strength.catalogue import FAULTS, find
from sliceoracle.errors import Refused

ALL_FAULTS = [fault.name for fault in FAULTS]


@functools.cache
def corpus():
    return Selection().load().entries


def chosen(every=1, klass=("valid",), max_elements=3000, **conditions):
    rule = Filter(klass=klass, max_elements=max_elements, **conditions)
    found = (e for e in corpus() if zlib.crc32(e.case.id.encode()) % every == 0 and not e.case.context)
    return [entry for entry in found if rule.accepts(entry.case, entry.golden.klass)]


@functools.cache
def smoke():
    return [entry for entry in Selection(profile="smoke").load().entries if entry.case.size < 100_000]


class Study:
    """A kernel's results, with its causes by experiment and by guess."""

    def __init__(self, kernel, entries, calls=600, without=()):
        self.kernel, self.asked = kernel, []
        self.results = [self.ask(entry) for entry in entries]
        self.asked.clear()
        self.findings = investigate(self.results, {e.case.id: e.case for e in entries}, self.ask, calls, without)
        self.gaps = find_gaps(self.results, self.findings)
        self.causes = find_causes(self.results, self.findings, self.gaps)
        members = sorted(result.id for cause in self.causes for result in cause.members)
        assert members == sorted(result.id for result in self.results if result.failed)

    def ask(self, entry):
        self.asked.append(entry)
        return with_controls(entry.case, result_of(entry, answer(self.kernel, entry.case)), self.ask)

    @property
    def titles(self):
        return [cause.title for cause in self.causes]

    @property
    def guessed(self):
        return [cause.title for cause in find_causes(self.results, (), find_gaps(self.results))]


def refusing(*conditions, words=("no",) * 9):
    def kernel(call):
        for condition, word in zip(conditions, words, strict=False):
            if condition(call):
                raise Refused(word)
        return right(call)

    return kernel


def both(first, second):
    """A kernel with two faults. Where both show, the first decides."""

    def kernel(call):
        fault, other = find(first), find(second)
        if call.op in fault.ops:
            outputs = fault.run(call)
            if [(y.shape, y.tobytes()) for y in outputs] != [(y.shape, y.tobytes()) for y in right(call)]:
                return outputs
        return other.run(call) if call.op in other.ops else right(call)

    return kernel

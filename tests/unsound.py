"""Kernels that are right on any single call, and wrong in a sequence."""

import os
import time
from dataclasses import replace
from pathlib import Path

import slicecheck
from broken import always_wrong
from slicecheck.adapters.reference import run as right
from sliceoracle.call import legal_windows


def legal(call):
    return legal_windows(call.params, call.input.shape, call.index_dtype) is not None


def misbehave(how, call):
    if how == "crash":
        os.abort()
    if how == "hang":
        time.sleep(600)
    if how == "refused":
        raise slicecheck.Refused("out of handles")
    if how == "error":
        raise KeyError("stale")
    return always_wrong(call)


class Limited:
    """`lacks` is a dtype that it refuses, `trusts` an operator whose illegal calls it accepts, `botches` one that it
    gets wrong."""

    def __init__(self, lacks="", trusts="", botches=""):
        self.lacks, self.trusts, self.botches = lacks, trusts, botches

    def run(self, call):
        if call.dtype == self.lacks:
            raise slicecheck.Refused(f"no {call.dtype} kernel")
        if call.op == self.trusts and not legal(call):
            return [call.input]
        return always_wrong(call) if call.op == self.botches else right(call)


class Periodic(Limited):
    """Misbehaves on every n-th call of its process, if that is one which it would get right."""

    def __init__(self, n=50, how="wrong", **limits):
        super().__init__(**limits)
        self.n, self.how, self.calls = n, how, 0

    def run(self, call):
        self.calls += 1
        outputs = super().run(call)
        return misbehave(self.how, call) if self.calls % self.n == 0 and legal(call) else outputs


class Sulky(Limited):
    """After a clean refusal, misbehaves on legal calls: on all, on the next one, or on those of the same operator."""

    def __init__(self, how="wrong", on="all", **limits):
        super().__init__(**limits)
        self.how, self.on, self.refused = how, on, None

    def run(self, call):
        try:
            outputs = super().run(call)
        except slicecheck.Refused:
            self.refused = call.op
            raise
        if not self.refused or not legal(call) or (self.on == "op" and call.op != self.refused):
            return outputs
        if self.on == "next":
            self.refused = None
        return misbehave(self.how, call)


class Corrupting(Limited):
    """A call that it gets wrong, or accepts although it is illegal, spoils every later one."""

    damaged = False

    def __init__(self, how="wrong", **limits):
        super().__init__(**limits)
        self.how = how

    def run(self, call):
        if self.damaged:
            return misbehave(self.how, call)
        outputs = super().run(call)
        self.damaged = call.op == self.botches or not legal(call)
        return outputs


class Caching:
    """Keeps each output under a key that leaves out the parameters."""

    def __init__(self):
        self.cache = {}

    def run(self, call):
        outputs = right(call)
        key = call.op, call.dtype, call.input.shape, tuple(y.shape for y in outputs), call.index_mode
        params = self.cache.setdefault(key, call.params)
        return right(type(call)(call.input, params)) if call.index_mode == "runtime" else outputs


class Tiring:
    """Stops checking its parameters after the first refusal."""

    tired = False

    def run(self, call):
        if self.tired and not legal(call):
            return [call.input]
        self.tired |= not legal(call)
        return right(call)


class Leaking:
    """Each refusal leaks a handle, and after `n` it is wrong. It takes the interpreter's side on an int64 axis."""

    def __init__(self, n=3):
        self.left = n

    def run(self, call):
        try:
            outputs = right(replace(call, index_dtype="int32"))
        except slicecheck.Refused:
            self.left -= 1
            raise
        return outputs if self.left > 0 else always_wrong(call)


def asserts_unit_strides(call):
    if any(abs(stride) != 1 for stride in call.params.strides):
        os.abort()
    return right(call)


class Hiccup:
    """Hangs on one call of a process, the first `times` times, as a busy machine might make it seem."""

    def __init__(self, notes, times=1, at=3):
        self.notes, self.times, self.at, self.calls = notes, times, at, 0

    def run(self, call):
        self.calls += 1
        if self.calls == self.at and len(list(Path(self.notes).iterdir())) < self.times:
            Path(self.notes, str(os.getpid())).touch()
            time.sleep(600)
        return right(call)


class HiccupInEachProcess(Hiccup):
    """Once under each of pytest's processes."""

    def __init__(self, notes):
        super().__init__(Path(notes, os.environ.get("PYTEST_XDIST_WORKER", "controller")), at=1)
        self.notes.mkdir(exist_ok=True)


def hangs(call):
    time.sleep(600)


def chatters(call):
    while True:
        os.write(1, b"x" * 65536)


class Starving(Limited):
    """Each refusal leaks one of its slots. Without one, every call misbehaves."""

    def __init__(self, how="hang", slots=5, **limits):
        super().__init__(**limits)
        self.how, self.slots = how, slots

    def run(self, call):
        if not self.slots:
            return misbehave(self.how, call)
        self.slots -= call.dtype == self.lacks
        return super().run(call)

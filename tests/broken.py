"""Tiny adapters, each broken in one way."""

import ctypes
import os
import sys
import time
from pathlib import Path

import numpy as np

import slicecheck
from slicecheck.adapters.reference import run as right
from sliceoracle.call import legal_windows


def always_wrong(call):
    return [y + 1 for y in right(call)]


def wrong_dtype(call):
    return [y.view(f"u{y.itemsize}") for y in right(call)]


def wrong_shape(call):
    return [y[None] for y in right(call)]


def echoed_shape(call):
    return slicecheck.Outputs(wrong_shape(call), shapes_checked=np.False_)


def extra_output(call):
    return [*right(call), call.input]


def empty(call):
    return [np.empty(shape, call.input.dtype) for shape in call.output_shapes]


def refuses(call):
    raise slicecheck.Refused("no")


def skips(call):
    raise slicecheck.Unsupported("not yet")


def changes_input(call):
    outputs = right(call)
    call.input[...] = 0
    return outputs


def raises(call):
    return 1 / 0


def returns_none(call):
    pass


def prints(call):
    print("from Python", call.op)
    ctypes.CDLL(None).puts(b"from C")
    assert sys.stdin.read() == ""
    return right(call)


class Once:
    """Misbehaves on SPLIT_V of int8, and notes its processes and their tear-down in a folder."""

    version = "1.2.3"

    def __init__(self, how, notes="", max_workers=0, delay=0.0):
        self.how, self.notes, self.delay, self.max_workers = how, notes, delay, max_workers or None
        self.note("start")

    def note(self, event):
        if self.notes:
            Path(self.notes, f"{event}-{os.getpid()}").touch()

    def close(self):
        self.note("close")

    def run(self, call):
        time.sleep(self.delay)
        if (call.op, call.dtype) == ("split_v", "int8"):
            self.note("reached")
            print("last words")
            if self.how == "lost":
                raise slicecheck.DeviceLost("the cable is out")
            {
                "segfault": lambda: ctypes.string_at(1),
                "abort": os.abort,
                "exit": lambda: os._exit(0),
                "hang": lambda: ctypes.PyDLL(None).sleep(600),  # holds the GIL
                "sys.exit": sys.exit,
                "nothing": lambda: None,
            }[self.how]()
        return right(call)


class Moody:
    """Fails as `plan` says: `op=outcome` pairs."""

    def __init__(self, plan=""):
        self.plan = dict(pair.split("=") for pair in plan.split(",") if pair)

    def run(self, call):
        ways = {"wrong": always_wrong, "refused": refuses, "skipped": skips, "crash": lambda call: os.abort()}
        way = self.plan.get(f"{call.op}.{call.dtype}", self.plan.get(call.op))
        return ways.get(way if legal_windows(call.params, call.input.shape) else None, right)(call)


HOSTILE = "</script><img src=x onerror=alert(1)> ]]> <b>*bold*</b> | [a](http://x) \x1b[2J \x00 \ud800 `"


def hostile(call):
    print(HOSTILE.encode(errors="replace").decode())
    raise slicecheck.Refused(HOSTILE)


def overwrites_a_string(call):
    """As native code can, when it is given the strings without a copy."""
    outputs = right(call)
    ctypes.memmove(call.input[-1], b"X", 1)
    return outputs

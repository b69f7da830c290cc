"""The outcome of a job, once there is one. The standard library's Future would cost as much as judging a case."""

from __future__ import annotations

import threading
from typing import Generic, TypeVar

T = TypeVar("T")


class Future(Generic[T]):
    __slots__ = ("_error", "_pending", "_value")
    _value: T

    def __init__(self) -> None:
        self._error: Exception | None = None
        self._pending = threading.Lock()
        self._pending.acquire()

    def set_result(self, value: T) -> None:
        self._value = value
        self._pending.release()

    def set_exception(self, error: Exception) -> None:
        self._error = error
        self._pending.release()

    def result(self) -> T:
        """Waits for it. It may be asked again, also after an interrupt."""
        with self._pending:
            if self._error:
                raise self._error
            return self._value

"""Asks what kind an adapter is without building it, since building one may open a device."""

from __future__ import annotations

from functools import partial

from slicecheck.adapters import host, loading
from slicecheck.workers.pool import Pool
from slicecheck.workers.worker import Handler


def takes_models(adapter: str, python: str | None) -> bool:
    """Raises InputError if the adapter cannot be imported."""
    pool = Pool(partial(_Probe, adapter), 1, python)
    pool.close()
    return bool(pool.info)


class _Probe(Handler):
    def __init__(self, name: str) -> None:
        self.info = host.takes_models(loading.find(name))

    def __call__(self, request: object) -> tuple[None, bool]:
        return None, True

"""Asks what kind an adapter is without building it, since building one may open a device."""

from __future__ import annotations

from functools import partial

from slicecheck.adapters import host, loading
from slicecheck.workers.pool import Pool


def takes_models(adapter: str, python: str | None) -> bool:
    """Raises InputError if the adapter cannot be imported."""
    pool = Pool(partial(_Probe, adapter), 1, python)
    pool.close()
    return bool(pool.info)


class _Probe:
    def __init__(self, name: str) -> None:
        self.info = host.takes_models(loading.find(name))
        self.max_workers: int | None = None
        self.preload: tuple[str, ...] = ()

    def __call__(self, request: object) -> tuple[None, bool]:
        return None, True

    def close(self) -> None:
        pass

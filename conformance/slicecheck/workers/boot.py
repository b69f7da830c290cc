"""Starts a worker or the fork server: `python boot.py MODULE PACKAGE_INIT...`.

The interpreter may be another environment's. So our packages are loaded by their paths, and nothing that was
installed beside them comes along.
"""

import importlib
import importlib.util
import os
import sys
from pathlib import Path


def _boot() -> None:
    module, *packages = sys.argv[1:]
    del sys.argv[1:]  # some runtimes parse it
    for init in map(Path, packages):
        spec = importlib.util.spec_from_file_location(init.parent.name, init)
        assert spec and spec.loader
        sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[spec.name])
    importlib.import_module(module).main()
    os._exit(0)  # skips the exit handlers of a runtime whose heap may be corrupt


if __name__ == "__main__":
    _boot()

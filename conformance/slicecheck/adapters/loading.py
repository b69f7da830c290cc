"""From an adapter's name and options to the adapter. This runs in the worker."""

from __future__ import annotations

import contextlib
import hashlib
import importlib
import importlib.util
import inspect
import re
import sys
import traceback
import typing
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from slicecheck.adapters import BUNDLED
from slicecheck.contract import DeviceLost
from slicecheck.support.errors import InputError, suggest
from slicecheck.support.text import parse_boolean
from slicecheck.workers.worker import Restart

ENTRY_POINTS = "slicecheck.adapters"
_INSTALLED = {"site-packages", "dist-packages"}
_PLUMBING = re.compile(r"importlib|contextlib")
SHARED_LIBRARY = re.compile(r"\.(so(\.\d+)*|dylib|dll)$", re.IGNORECASE)


class Loaded(NamedTuple):
    adapter: Any  # a function, or an object with `run` or `prepare`
    options: dict[str, Any]  # as it got them
    bundled: bool
    source: str  # a digest of the user's Python code


def load_adapter(name: str, options: Mapping[str, Any]) -> Any:
    return load(name, options).adapter


def load(name: str, options: Mapping[str, Any]) -> Loaded:
    """Raises InputError with one message, whatever went wrong."""
    with _explained(name):
        if SHARED_LIBRARY.search(name):
            return Loaded(*_build(_find("library"), {**options, "path": name}), True, "")
        built = _build(_find(name), options)
        return Loaded(*built, name in BUNDLED, "" if name in BUNDLED else _digest_of_own_code())


def _digest_of_own_code() -> str:
    """Of the modules that are loaded and not installed. Line ends do not count, since checkouts differ in them."""
    others = {"slicecheck", "sliceoracle", "__main__", "sitecustomize", *sys.stdlib_module_names}
    modules = (module for name, module in list(sys.modules.items()) if name.split(".")[0] not in others)
    paths = {Path(str(vars(module).get("__file__"))) for module in modules if inspect.ismodule(module)}
    own = (path for path in paths if path.suffix == ".py" and _INSTALLED.isdisjoint(path.parts) and path.is_file())
    texts = sorted(path.read_text("latin-1") for path in own if not path.name.startswith("_sysconfigdata"))
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:12]


def find(name: str) -> Any:
    """The function, object or class that the name stands for. No adapter is built, so no device is opened."""
    with _explained(name):
        return _find("library" if SHARED_LIBRARY.search(name) else name)


def source_and_attribute(name: str) -> tuple[str, str]:
    """The file or module that an adapter's name gives, and the name within it. An entry point's name gives none."""
    if name in BUNDLED:
        name = f"slicecheck.adapters.{BUNDLED[name].target}"
    if name.endswith(".py"):
        return name, "run"
    source, _, attribute = name.rpartition(":")
    return source, attribute


@contextlib.contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Restart:
        raise
    except (InputError, DeviceLost) as error:
        raise InputError(f"cannot load adapter `{name}`: {error}") from None
    except (Exception, SystemExit) as error:
        how = BUNDLED[name].how if name in BUNDLED and isinstance(error, ImportError) else ""
        advice = f"; get it with {how}" if how else _place(error)
        raise InputError(f"cannot load adapter `{name}`: {type(error).__name__}: {error}{advice}") from None


def _place(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    outside = [frame for frame in frames if frame.filename != __file__ and not _PLUMBING.search(frame.filename)]
    return f" ({outside[-1].filename}, line {outside[-1].lineno})" if outside else ""


def _find(name: str) -> Any:
    source, attribute = source_and_attribute(name)
    if not source:
        from importlib.metadata import entry_points

        points = entry_points(group=ENTRY_POINTS)
        if name in points.names:
            return points[name].load()
        hint = suggest(name, [*BUNDLED, *sorted(points.names)])
        raise InputError(f"there is none of that name; {hint}, or give file.py:name or package.module:name")
    if source.endswith(".py"):
        found = _import_file(Path(source))
    else:
        sys.path.append(str(Path.cwd()))
        found = importlib.import_module(source)
    for part in attribute.split("."):
        if not hasattr(found, part):
            own = [key for key, value in vars(found).items() if callable(value) and not key.startswith("_")]
            raise InputError(f"{source} has no `{attribute}`" + (f"; {suggest(part, own)}" if own else ""))
        found = getattr(found, part)
    return found


def _import_file(path: Path) -> Any:
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    sys.path.insert(0, str(path.resolve().parent))  # as `python file.py` would
    # The prefix lets onert.py wrap the package onert.
    spec = importlib.util.spec_from_file_location(f"_adapter_{path.stem}", path.resolve())
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _build(target: Any, options: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    if not inspect.isclass(target):
        if not callable(getattr(target, "run", getattr(target, "prepare", target))):
            raise InputError(f"it is a {type(target).__name__}; write a function, or a class with `run` or `prepare`")
        if options:
            raise InputError(f"it takes no options, but got {', '.join(options)}; only a class can take them")
        return target, {}
    if not hasattr(target, "run") and not hasattr(target, "prepare"):
        raise InputError(f"the class {target.__name__} has no method `run` or `prepare`")
    parameters = inspect.signature(target).parameters
    open_ended = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    given = {}
    for key, value in options.items():
        key = key.replace("-", "_") if key.replace("-", "_") in parameters else key
        if key not in parameters and not open_ended:
            raise InputError(f"unknown option `{key}`; {suggest(key, parameters) if parameters else 'it takes none'}")
        given[key] = _convert(key, value, parameters[key]) if key in parameters else value
    for key, parameter in parameters.items():
        variadic = parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        if parameter.default is parameter.empty and not variadic and key not in given:
            raise InputError(f"it needs an option: add `--option {key}=...`")
    return target(**given), given


def _convert(key: str, value: Any, parameter: inspect.Parameter) -> Any:
    """Text from the command line becomes a bool, int or float where the annotation or the default is one."""
    annotation = type(parameter.default) if parameter.annotation is parameter.empty else parameter.annotation
    if not isinstance(annotation, str):
        annotation = "|".join(getattr(t, "__name__", "") for t in typing.get_args(annotation) or [annotation])
    kind = annotation.replace(" ", "").removesuffix("|None").removesuffix("|NoneType")
    if not isinstance(value, str) or kind not in ("bool", "int", "float"):
        return value
    with contextlib.suppress(ValueError):
        converted = parse_boolean(value) if kind == "bool" else int(value, 0) if kind == "int" else float(value)
        if converted is not None:
            return converted
    wanted = {"bool": "true or false", "int": "an integer", "float": "a number"}[kind]
    raise InputError(f"option `{key}` is `{value}`; write {wanted}")

"""Profiles: named claims about what an implementation handles."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from slicecheck.corpus import fields as f
from slicecheck.corpus.filters import FILTER_KEYS, Filter, Subject
from slicecheck.corpus.locate import BUILTIN
from slicecheck.corpus.yamltree import Node, Problems, read_documents
from slicecheck.support.errors import InputError, suggest


def _edition(node: Node) -> int | None:
    return None if node.value == "latest" else int(f.EDITION.read(node))


_KEYS = {
    "include": f.list_of(f.ANYTHING),
    "exclude": f.list_of(f.ANYTHING),
    "why": f.TEXT,
    "format": f.FORMAT,
    "edition": f.Field(_edition, {}),
}


@dataclass(frozen=True)
class Profile:
    """Takes a case that any `include` filter accepts and no `exclude` filter does."""

    include: tuple[Filter, ...] = (Filter(),)
    exclude: tuple[Filter, ...] = ()
    edition: int | None = None  # the latest that it claims, or None for any

    def accepts(self, subject: Subject, klass: str) -> bool:
        return any(rule.accepts(subject, klass) for rule in self.include) and not any(
            rule.accepts(subject, klass) for rule in self.exclude
        )


def bundled_profiles() -> dict[str, Path]:
    return {path.stem: path for path in sorted((BUILTIN / "profiles").glob("*.yaml"))}


def load_profile(name: str) -> Profile:
    """`name` is a bundled profile or a file."""
    bundled = bundled_profiles()
    path = bundled.get(name, Path(name))
    if not path.is_file():
        raise InputError(f"no profile or file is named `{name}`; {suggest(name, bundled)}")
    problems = Problems(path)
    documents = read_documents(problems)
    if len(documents) != 1:
        problems.add(1, "a profile is one YAML document, with `include` and `exclude` lists")
    keys = f.read_mapping(documents[0], _KEYS, problems) if documents else {}
    rules = {
        key: tuple(Filter.from_keys(f.read_mapping(node, FILTER_KEYS | {"why": f.TEXT}, problems)) for node in nodes)
        for key in ("include", "exclude")
        if (nodes := keys.get(key)) is not None
    }
    problems.check()
    return Profile(rules.get("include", (Filter(),)), rules.get("exclude", ()), keys.get("edition", 1))

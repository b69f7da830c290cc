"""The HTML report: one offline file. The page builds itself from compressed JSON, as text nodes only."""

from __future__ import annotations

import base64
import hashlib
import html
from collections.abc import Sequence
from importlib import resources
from string import Template

from slicecheck import __version__
from slicecheck.reporting import terminal
from slicecheck.reporting.page.details import pack_details
from slicecheck.reporting.page.index import pack_index
from slicecheck.reporting.summary import Summary

_BYTES = 4_500_000  # for the data of the whole page
_LEAST_DETAILS = 500_000  # bytes, however many cases there are
# They become one script, so each sees the names of the others.
_SCRIPTS = ("dom", "data", "address", "overview", "support", "causes", "list", "tensor", "model", "case", "main")


def render(summaries: Sequence[Summary]) -> str:
    cases = {result.id: result for summary in summaries for result in summary.run.results}
    index = pack_index(summaries, cases)
    assets = resources.files(__package__) / "page"
    script = "\n".join(['"use strict";', *((assets / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)])
    names = ", ".join(summary.run.adapter.name for summary in summaries)
    return Template((assets / "report.html").read_text("utf-8")).substitute(
        title=html.escape(f"{names}: {summaries[0].verdict.word}" if len(summaries) == 1 else names),
        text=html.escape("\n\n".join(map(terminal.render, summaries))),
        version=__version__,
        style=(assets / "report.css").read_text("utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        index=index,
        details=pack_details(summaries, list(cases), max(_BYTES - len(index), _LEAST_DETAILS)),
    )

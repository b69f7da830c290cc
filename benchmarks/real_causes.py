"""How the causes of real runtimes compare with the bugs that their baselines list.

It reads the results of `make scoreboard`, whose experiments had the usual time.
"""

from __future__ import annotations

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from slicecheck.gating.baseline import Baseline, load_baseline
from slicecheck.reporting.summary import summarize
from slicecheck.results.run import FILE, Run
from sliceoracle.classes import CaseClass

REPORTS = Path(__file__).resolve().parents[1] / "reports"
COLUMNS = ("bugs", "with a minimal call", "joined", "causes", "guessed")


def counts(run: Run, baseline: Baseline) -> tuple[int, ...]:
    """A bug is a reason of the baseline. Its main cause has most of its valid failures, and is no gap."""
    causes = summarize(run).causes
    homes: dict[str, Counter[int]] = defaultdict(Counter)
    for number, cause in enumerate(causes):
        for result in cause.members:
            if result.klass == CaseClass.VALID and (entry := baseline.mark(result).entry) is not None:
                homes[baseline.entries[entry].reason][number] += 1
    used = {number for home in homes.values() for number in home if not causes[number].not_implemented}
    mains = [number for home in homes.values() if (number := home.most_common(1)[0][0]) in used]
    shrunk = {number for number in used if causes[number].finding}
    joined = len(mains) - len(set(mains))
    return len(mains), sum(number in shrunk for number in mains), joined, len(used), len(used - shrunk)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=REPORTS / "runs")
    folder = parser.parse_args().folder
    rows = {}
    for path in sorted(REPORTS.glob("baselines/*.yaml")):
        if (folder / path.stem / FILE).exists():
            run, baseline = Run.load(folder / path.stem), load_baseline(path)
            if max(result.edition for result in run.results) <= (baseline.edition or 1):  # or it lacks some bugs
                rows[path.stem] = counts(run, baseline)
    if not rows:
        parser.error(f"there are no results in {folder}; run `make scoreboard`")
    print("runtime", *COLUMNS, sep=" | ")
    for name, row in (*rows.items(), ("all", map(sum, zip(*rows.values(), strict=True)))):
        print(name, *row, sep=" | ")


if __name__ == "__main__":
    main()

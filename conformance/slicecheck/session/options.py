"""The options that the command line and the pytest plugin share. Importing this costs nothing."""

from typing import NamedTuple


class Option(NamedTuple):
    flag: str
    metavar: str  # empty for a switch
    help: str
    repeats: bool = False

    @property
    def key(self) -> str:
        return {"class": "klass", "with": "having"}.get(self.flag, self.flag.replace("-", "_"))


SELECTION = (
    Option("cases", "PATH", "A case file or folder. `builtin`, the default, is the bundled corpus. Repeats.", True),
    Option("profile", "NAME|FILE", "Only the cases of this profile. It is a claim: a skip then fails the run.", True),
    Option("op", "OP", "Only this operator. Repeats.", True),
    Option("dtype", "DTYPE", "Only this dtype. Repeats.", True),
    Option("max-rank", "N", "Only inputs up to this rank."),
    Option("class", "CLASS", "Only valid, invalid or disputed cases. Repeats.", True),
    Option("with", "FEATURE", "Only cases that have this feature. Repeats: they must have all.", True),
    Option("without", "FEATURE", "Only cases that lack this feature. Repeats.", True),
    Option("match", "PATTERN", "Only ids that match as a whole; * stands for any text. Repeats.", True),
    Option("edition", "N", "Only the cases up to this edition of the corpus."),
    Option("budget", "N", "Only the N cases of the selection that catch the most; the same ones every time."),
    Option("failed", "RESULTS", "Only what failed in that earlier run. The report then goes to reports/ADAPTER-rerun."),
    Option("cause", "N", "With --failed: only the cases of that run's N-th cause."),
    Option("shard", "I/N", "Only the I-th of N equal parts, counted from 1."),
)
SETUP = (
    Option("option", "K=V", "An option for the adapter. Repeats.", True),
    Option("jobs", "N", "Worker processes. The default is one per core."),
    Option("timeout", "S", "Seconds that one case may take. The default is 30."),
    Option("max-timeouts", "N", "Stop after this many new timeouts. The default is 20, and 0 is no limit."),
    Option("no-experiments", "", "Do not call the adapter again to find the causes of failures."),
    Option("fail-fast", "", "Stop at the first failure that the baseline does not know."),
    Option("python", "PATH", "Run the adapter in this interpreter, which needs only NumPy and the runtime."),
    Option("disputed", "either|interpreter", "With `interpreter`, disputed cases demand its defined answers."),
)
GATE = (
    Option("baseline", "FILE", "Known failures and skips. Anything else, and an entry that now passes, fails."),
    Option("update-baseline", "", "Write and prune the baseline, keeping its reasons."),
    Option("allow-skips", "", "Let skips pass under --profile."),
    Option("write-profile", "FILE", "Write a profile that leaves out only what is not implemented."),
    Option("out", "DIR", "Where to write the results and the report. The default is reports/ADAPTER."),
)

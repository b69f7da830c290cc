import pytest

from boards_support import CASES, C, build, exported, judged
from support import make_corpus


@pytest.fixture(scope="session")
def cases(tmp_path_factory):
    return make_corpus(tmp_path_factory.mktemp("cases"), CASES)


@pytest.fixture(scope="session")
def folder(cases, tmp_path_factory):
    """A `c` export of all the cases."""
    return exported(cases, tmp_path_factory.mktemp("export"))


@pytest.fixture(scope="session")
def program(folder, tmp_path_factory):
    checks = ("-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover")
    return build(folder, tmp_path_factory.mktemp("build") / "run", C / "faulty.c", *checks)


@pytest.fixture
def read(folder, tmp_path):
    def read(*logs, export=folder, **options):
        paths = [tmp_path / f"{i}.log" for i in range(len(logs))]
        for path, log in zip(paths, logs, strict=True):
            path.write_bytes(log)
        return judged(export, *paths, **options)

    return read
